package io.asap.milp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.selection.Audit;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.selection.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class OptimalityTest {
  private static final int SEEDS = Integer.getInteger("asap.seeds", 200);

  @Test
  void matchesTheEnumeratorOnTangledProblems() {
    check(RandomProblems::tangled);
  }

  @Test
  void matchesTheEnumeratorOnLayeredProblems() {
    check(RandomProblems::layered);
  }

  private static void check(LongFunction<Problem> problems) {
    int feasible = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Problem problem = problems.apply(seed);
      Optional<Selection> best = new ReferenceEnumerator(problem).cheapest();
      feasible += best.isPresent() ? 1 : 0;
      for (boolean presolves : List.of(true, false)) {
        Selector selector = presolves ? new MilpSelector() : new WithoutPresolve();
        String name = "seed " + seed + (presolves ? "" : " without the presolve");
        if (best.isEmpty()) {
          assertThatThrownBy(() -> selector.select(problem), "%s", name)
              .isInstanceOf(InfeasibleException.class)
              .hasMessageNotContaining(" time");
          continue;
        }
        Selection selection = selector.select(problem);
        assertThat(new ReferenceEnumerator(problem).cost(selection).orElseThrow())
            .as(name)
            .isCloseTo(
                new ReferenceEnumerator(problem).cost(best.get()).orElseThrow(),
                withinPercentage(1e-7));
        assertThat(selection.gap()).as(name).isZero();
      }
    }
    assertThat(feasible).isBetween(SEEDS / 3, SEEDS * 9 / 10);
  }

  @Test
  void theAuditAgreesWithTheEnumerator() {
    int valid = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Problem problem = RandomProblems.tangled(seed);
      ReferenceEnumerator reference = new ReferenceEnumerator(problem);
      for (Selection selection : reference.choices().limit(50).toList()) {
        OptionalDouble cost = reference.cost(selection);
        assertThat(Audit.passes(problem, selection))
            .as("seed %s", seed)
            .isEqualTo(cost.isPresent());
        if (cost.isPresent()) {
          assertThat(Audit.of(problem, selection).cost())
              .isCloseTo(cost.getAsDouble(), withinPercentage(1e-7));
          valid++;
        }
      }
    }
    assertThat(valid).isGreaterThan(SEEDS);
  }

  @Test
  void withNoTimeTheGapBoundsTheLoss() {
    int gaps = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Problem problem = RandomProblems.tangled(seed);
      Optional<Selection> best = new ReferenceEnumerator(problem).cheapest();
      if (best.isPresent()) {
        Selection selection = new MilpSelector(Duration.ZERO).select(problem);
        assertThat(
                new ReferenceEnumerator(problem).cost(selection).orElseThrow()
                    * (1 - selection.gap()))
            .as("seed %s", seed)
            .isLessThanOrEqualTo(
                new ReferenceEnumerator(problem).cost(best.get()).orElseThrow() * (1 + 1e-6));
        gaps += selection.gap() > 0 ? 1 : 0;
      }
    }
    assertThat(gaps).isPositive();
  }
}
