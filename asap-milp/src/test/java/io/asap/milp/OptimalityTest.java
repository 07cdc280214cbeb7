package io.asap.milp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.selection.Audit;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
      List<Reduction> all = List.of(Reduction.values());
      Set<Reduction> one = Set.of(all.get(seed % all.size()));
      for (Set<Reduction> on : List.of(EnumSet.allOf(Reduction.class), one, Set.<Reduction>of())) {
        MilpSelector selector = new MilpSelector(Duration.ofMinutes(1), on);
        String name = "seed " + seed + " with " + on;
        if (best.isEmpty()) {
          assertThatThrownBy(() -> selector.select(problem), "%s", name)
              .isInstanceOf(InfeasibleException.class)
              .hasMessageNotContaining(" time");
          continue;
        }
        Selection selection = selector.select(problem);
        assertThat(Audit.of(problem, selection).cost())
            .as(name)
            .isCloseTo(Audit.of(problem, best.get()).cost(), withinPercentage(1e-7));
        assertThat(selection.gap()).as(name).isZero();
      }
    }
    assertThat(feasible).isBetween(SEEDS / 3, SEEDS * 9 / 10);
  }

  @Test
  void withNoTimeTheGapBoundsTheLoss() {
    int gaps = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Problem problem = RandomProblems.tangled(seed);
      Optional<Selection> best = new ReferenceEnumerator(problem).cheapest();
      if (best.isPresent()) {
        Selection selection = new MilpSelector(Duration.ZERO).select(problem);
        assertThat(Audit.of(problem, selection).cost() * (1 - selection.gap()))
            .as("seed %s", seed)
            .isLessThanOrEqualTo(Audit.of(problem, best.get()).cost() * (1 + 1e-6));
        gaps += selection.gap() > 0 ? 1 : 0;
      }
    }
    assertThat(gaps).isPositive();
  }
}
