package io.asap.milp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On problems too large for the enumerator, the oracle is SCIP with nothing pruned. */
class SmoothedAscentTest {
  private static final int SEEDS = 12;
  private static final int CHAINS = 12;
  private static final int QUERIES = 40;

  @Test
  void provesTheOptimumWhereTheFirstBoundLeavesAGap() {
    int proven = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Problem problem = chains(new SplittableRandom(seed));
      double optimum = Audit.of(problem, new WithoutPresolve().select(problem)).cost();
      Search search = new MilpSelector().search(problem);
      assertThat(search.selection().gap()).as("seed %s", seed).isZero();
      assertThat(Audit.of(problem, search.selection()).cost())
          .as("seed %s", seed)
          .isCloseTo(optimum, withinPercentage(1e-7));
      if (new MilpSelector(Duration.ZERO).select(problem).gap() > 0
          && search.components().stream().noneMatch(Component::usedSolver)) {
        proven++;
      }
    }
    assertThat(proven).isGreaterThanOrEqualTo(SEEDS / 2);
  }

  /** Queries with two sides, each of which reads one of three chains to some depth. */
  private static Problem chains(SplittableRandom random) {
    Draw draw = new Draw();
    for (int chain = 0; chain < CHAINS; chain++) {
      Price perMilli = new Price(random.nextDouble(0.5), 0);
      Price own = new Price(random.nextDouble(10), 0);
      assertThat(draw.add(new Option("chain", own, perMilli, false, List.of(), Map.of())))
          .isEqualTo(chain);
    }
    for (int query = 0; query < QUERIES; query++) {
      draw.query("q" + query, 0, draw.operator(0, List.of(side(random), side(random))));
    }
    return draw.problem();
  }

  private static List<Feed> side(SplittableRandom random) {
    long millis = 1L << random.nextInt(6);
    return Stream.generate(() -> random.nextInt(CHAINS))
        .distinct()
        .limit(3)
        .map(chain -> new Feed(chain, random.nextDouble(8), new Hold(chain, millis), Map.of()))
        .toList();
  }
}
