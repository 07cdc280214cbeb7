package io.asap.milp;

import static io.asap.milp.Draw.feed;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Term;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import io.asap.selection.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MilpSelectorTest {
  private final Draw draw = new Draw();

  /** Solves with and without the presolve, which must agree. */
  private static Selection select(Problem problem) {
    Selection selection = new MilpSelector().select(problem);
    assertThat(new WithoutPresolve().select(problem).producers()).isEqualTo(selection.producers());
    assertThat(selection.gap()).isZero();
    return selection;
  }

  @Test
  void twoReadersOfOneGroupPickDifferentSizes() {
    int small = draw.leaf("small", 1, 0);
    int large = draw.leaf("large", 2, 0);
    Feed dearToRead = new Feed(large, 5, null, feed(large, 0.001, 0).errors());
    int loose = draw.unary(1, feed(small, 0.05, 0), dearToRead);
    int tight = draw.unary(1, feed(small, 0.05, 0), dearToRead);
    draw.query("loose", 0.1, loose);
    draw.query("tight", 0.01, tight);
    assertThat(select(draw.problem()).producers())
        .containsEntry(loose, List.of(small))
        .containsEntry(tight, List.of(large));
  }

  @Test
  void splitsAnErrorUnevenly() {
    int dear = sizes(100);
    int cheap = sizes(1);
    draw.query("ratio", 0.04, draw.operator(0, List.of(List.of(feed(dear)), List.of(feed(cheap)))));
    Audit audit = Audit.of(draw.problem(), select(draw.problem()));
    assertThat(audit.errors(dear).get(0).error()).isEqualTo(0.03);
    assertThat(audit.errors(cheap).get(0).error()).isEqualTo(0.01);
  }

  private int sizes(double cost) {
    return draw.unary(
        0,
        feed(draw.leaf("small", cost, 0), 0.03, 0),
        feed(draw.leaf("medium", 2 * cost, 0), 0.02, 0),
        feed(draw.leaf("large", 3 * cost, 0), 0.01, 0));
  }

  @Test
  void aCyclicProblemGivesAnAcyclicSelection() {
    int source = draw.leaf("source", 100, 0);
    int first = draw.unary(1, feed(source), feed(2));
    int second = draw.unary(1, feed(first), new Feed(source, 1, null, Map.of()));
    draw.query("a", 0, first);
    draw.query("b", 0, second);
    assertThat(select(draw.problem()).producers())
        .containsEntry(first, List.of(source))
        .containsEntry(second, List.of(first));
  }

  /** Three queries that each read one of two of three states. The relaxation takes half of each. */
  private List<Integer> triangle(double cost) {
    List<Integer> states =
        List.of(
            draw.leaf("a", 4 * cost, 0), draw.leaf("b", 5 * cost, 0), draw.leaf("c", 6 * cost, 0));
    for (int i = 0; i < 3; i++) {
      draw.query("q" + i, 0, states.get(i), states.get((i + 1) % 3));
    }
    return states;
  }

  @Test
  void cheapComponentsBesideDearOnesAreOptimal() {
    List<Integer> expected = new ArrayList<>();
    for (double cost : new double[] {1e-12, 1e6, 1e-6, 1, 1e12}) {
      expected.addAll(triangle(cost).subList(0, 2));
    }
    assertThat(select(draw.problem()).producers()).containsOnlyKeys(expected);
  }

  @Test
  void aCheapChoiceAboveADearSharedOptionIsOptimal() {
    int scan = draw.leaf("scan", 1e3, 0);
    List<Integer> states =
        Stream.of(6e-7, 5e-7, 4e-7).map(cost -> draw.unary(cost, feed(scan))).toList();
    for (int i = 0; i < 3; i++) {
      draw.query("q" + i, 0, states.get(i), states.get((i + 1) % 3));
    }
    assertThat(select(draw.problem()).producers())
        .containsOnlyKeys(scan, states.get(1), states.get(2));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-7, 1.00000001e-9})
  void refusesAnErrorThatTheSolversToleranceWouldAccept(double error) {
    int coarse = draw.leaf("coarse", 1, 0);
    int close = draw.leaf("close", 2, 0);
    int fine = draw.leaf("fine", 3, 0);
    int estimate = draw.unary(0, feed(coarse, 0.5, 0), feed(close, error, 0), feed(fine, 1e-9, 0));
    draw.query("q", 1e-9, estimate);
    assertThat(select(draw.problem()).producers()).containsOnlyKeys(estimate, fine);
  }

  @Test
  void refusesOneByteOverAHugeBudget() {
    int over = draw.leaf("over", 1, 1e10 + 1);
    int fits = draw.leaf("fits", 2, 1e10);
    draw.query("q", 0, over, fits);
    assertThat(select(draw.problem(1e10)).answers()).containsExactly(fits);
  }

  @Test
  void aLongNeedThatIsPaidForServesAShorterOne() {
    int chain =
        draw.add(new Option("chain", Price.FREE, new Price(1, 0), false, List.of(), Map.of()));
    int raw = draw.leaf("raw", 5, 0);
    draw.query("day", 0, draw.unary(0, new Feed(chain, 0, new Hold(chain, 24), Map.of())));
    draw.query(
        "half", 0, draw.unary(0, feed(raw), new Feed(chain, 0, new Hold(chain, 12), Map.of())));
    assertThat(Audit.of(draw.problem(), select(draw.problem())).cost()).isEqualTo(24);
  }

  /** A set cover with equal costs: many ties, and a relaxation far below the optimum. */
  private Problem cover(int states, int queries) {
    Random random = new Random(1);
    for (int state = 0; state < states; state++) {
      assertThat(draw.leaf("state", 1, 0)).isEqualTo(state);
    }
    for (int query = 0; query < queries; query++) {
      draw.query("q" + query, 0, random.ints(3, 0, states).boxed().toArray(Integer[]::new));
    }
    return draw.problem();
  }

  @Test
  void theTimeLimitGivesAValidSelectionNoWorseThanGreedy() {
    Problem problem = cover(300, 2_000);
    Selection greedy = new MilpSelector(Duration.ZERO).select(problem);
    Selection limited = new MilpSelector(Duration.ofSeconds(1)).select(problem);
    assertThat(Audit.of(problem, limited).cost())
        .isLessThanOrEqualTo(Audit.of(problem, greedy).cost());
    assertThat(limited.gap()).isPositive().isLessThanOrEqualTo(greedy.gap());
  }

  @Test
  void breaksTiesTheSameWayEachTime() {
    Problem problem = cover(12, 25);
    Selection first = new MilpSelector().select(problem);
    for (int run = 0; run < 3; run++) {
      assertThat(new MilpSelector().select(problem)).isEqualTo(first);
    }
  }

  @Test
  void noQueriesSelectNothing() {
    assertThat(select(draw.problem(0)).producers()).isEmpty();
  }

  @Test
  void manyIncomparableRoutesKeepTheOptimum() {
    // Each level trades error for cost at the same rate, so no route dominates another.
    List<Integer> below = List.of(draw.leaf("scan", 0, 0));
    for (int level = 0; level < 8; level++) {
      double weight = 1 << level;
      Feed[] approximate = below.stream().map(id -> feed(id, weight, 0)).toArray(Feed[]::new);
      Feed[] exact = below.stream().map(Draw::feed).toArray(Feed[]::new);
      below = List.of(draw.unary(0, approximate), draw.unary(weight, exact));
    }
    draw.query("q", 170, below.toArray(Integer[]::new));
    assertThat(Audit.of(draw.problem(), select(draw.problem())).cost()).isEqualTo(255 - 170);
  }

  /** Returns the cost of a selection that is proven optimal with no time for the solver. */
  private double costByBoundAlone() {
    Selection selection = new MilpSelector(Duration.ZERO).select(draw.problem());
    assertThat(selection.gap()).isZero();
    return Audit.of(draw.problem(), selection).cost();
  }

  @Test
  void variantsOfASharedOperatorDoNotDiluteWhatTheyRead() {
    int chain = draw.leaf("chain", 100, 0);
    Feed[] variants =
        Stream.of(1, 2, 3, 4).map(cost -> feed(draw.unary(cost, feed(chain)))).toArray(Feed[]::new);
    draw.query("a", 0, draw.unary(0, variants), draw.leaf("raw", 60, 0));
    draw.query("b", 0, draw.unary(0, variants), draw.leaf("raw", 60, 0));
    assertThat(costByBoundAlone()).isEqualTo(101);
  }

  @Test
  void theBoundKnowsThatTheColumnsOfARatioShareOneTarget() {
    List<List<Feed>> sides = List.of(List.of(feed(sizes(100))), List.of(feed(sizes(1))));
    double any = Double.POSITIVE_INFINITY;
    Map<Integer, List<Term>> beside =
        Map.of(0, List.of(new Term(0, 0, 1, any, 1)), 1, List.of(new Term(1, 0, 1, any, 1)));
    int join = draw.add(new Option("join", Price.FREE, Price.FREE, false, sides, beside));
    Map<Integer, List<Term>> added =
        Map.of(0, List.of(new Term(0, 0, 1, any, 1), new Term(0, 1, 1, any, 1)));
    List<List<Feed>> input = List.of(List.of(feed(join)));
    draw.query(
        "ratio", 0.04, draw.add(new Option("divide", Price.FREE, Price.FREE, false, input, added)));
    assertThat(costByBoundAlone()).isEqualTo(103);
  }

  @Test
  void sharesWhereThatTiesWithReadingASingleReaderOptionTwice() {
    int scan = draw.leaf("scan", 1, 0);
    List<Integer> below = List.of(scan);
    for (int level = 0; level < 3; level++) {
      List<List<Feed>> input = List.of(below.stream().map(Draw::feed).toList());
      below =
          List.of(
              draw.add(new Option("once", new Price(1, 0), Price.FREE, true, input, Map.of())),
              draw.add(new Option("kept", new Price(2, 0), Price.FREE, false, input, Map.of())));
    }
    draw.query("a", 0, below.toArray(Integer[]::new));
    draw.query("b", 0, below.toArray(Integer[]::new));
    assertThat(new MilpSelector().search(draw.problem()).components())
        .singleElement()
        .returns(5.0, Component::value)
        .returns(0.0, Component::excess)
        .returns(false, Component::usedSolver);
  }

  @Test
  void readersLeaveADearOptionTogether() {
    // The first three gain nothing by moving, one at a time, to what the last must have anyway.
    int shared = draw.leaf("shared", 10, 0);
    int wider = draw.leaf("wider", 11, 0);
    draw.query("a", 0, shared, wider);
    draw.query("b", 0, shared, wider);
    draw.query("c", 0, draw.unary(1, feed(shared)), draw.unary(1, feed(wider)));
    draw.query("d", 0, wider);
    assertThat(costByBoundAlone()).isEqualTo(12);
  }

  /** As in {@code a or b or c ...}, where each term is read again by every later one. */
  @Test
  void aQueryThatReadsItsPartsManyTimesIsOptimal() {
    int terms = 40;
    List<List<Feed>> earlier = new ArrayList<>();
    for (int term = 0; term < terms; term++) {
      List<List<Feed>> inputs = List.copyOf(earlier);
      earlier.add(
          List.of(
              feed(
                  draw.add(
                      new Option("once", new Price(2, 0), Price.FREE, true, inputs, Map.of()))),
              feed(
                  draw.add(
                      new Option("kept", new Price(3, 0), Price.FREE, false, inputs, Map.of())))));
    }
    draw.query("q", 0, draw.operator(0, earlier));

    Selection selection = new MilpSelector(Duration.ZERO).select(draw.problem());
    assertThat(Audit.of(draw.problem(), selection).cost()).isEqualTo(3 * (terms - 1) + 2);
  }

  /** The gain of a chain grows faster than its length, so at any price it is all or nothing. */
  @Test
  void aBudgetIsFilledThoughNoPriceOfMemoryFillsIt() {
    int chain =
        draw.add(new Option("chain", Price.FREE, new Price(0, 10), false, List.of(), Map.of()));
    for (int range = 1; range <= 10; range++) {
      int merge = draw.unary(0, new Feed(chain, 0, new Hold(chain, range), Map.of()));
      draw.query("q" + range, 0, merge, draw.leaf("raw", range, 0));
    }

    assertThat(Audit.of(draw.problem(65), select(draw.problem(65))).cost())
        .isEqualTo(7 + 8 + 9 + 10);
  }
}
