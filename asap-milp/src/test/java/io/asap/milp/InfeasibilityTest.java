package io.asap.milp;

import static io.asap.milp.Draw.feed;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.Term;
import io.asap.selection.InfeasibleException;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InfeasibilityTest {
  private final Draw draw = new Draw();
  private final int scan = draw.leaf("scan", 1, 100);

  @BeforeEach
  void addAnInnocentQuery() {
    draw.query("fine", 0, scan);
  }

  private static void assertRefused(Problem problem, String message) {
    assertThatThrownBy(() -> new MilpSelector().select(problem))
        .isInstanceOf(InfeasibleException.class)
        .hasMessage(message);
  }

  @Test
  void errorTarget() {
    draw.query("p99", 0.001, draw.unary(1, feed(scan, 0.01, 0)));
    assertRefused(
        draw.problem(),
        "query p99 has no plan that meets its error target of 0.001; loosen the target");
  }

  @Test
  void failureProbability() {
    draw.query("p99", 0.1, draw.unary(1, feed(scan, 0.01, 0.05)));
    assertRefused(
        draw.problem(),
        "query p99 has no plan that meets its failure probability of 0.01; loosen the target");
  }

  @Test
  void cap() {
    int estimate = draw.unary(1, feed(scan, 0.5, 0));
    Map<Integer, List<Term>> capped = Map.of(0, List.of(new Term(0, 0, 1, 0.1, 1)));
    List<List<Problem.Feed>> inputs = List.of(List.of(feed(estimate)));
    draw.query(
        "q", 1, draw.add(new Option("divide", Price.FREE, Price.FREE, false, inputs, capped)));
    assertRefused(
        draw.problem(),
        "query q has no plan: an operator caps the error of an input that cannot meet the cap");
  }

  @Test
  void inputWithNoFeed() {
    draw.query("q", 0, draw.unary(1, feed(draw.unary(1))));
    assertRefused(
        draw.problem(), "query q has no plan: nothing admissible feeds input 0 of operator 1");
  }

  @Test
  void twoQueriesForOneReader() {
    List<List<Problem.Feed>> inputs = List.of(List.of(feed(scan)));
    int stream = draw.add(new Option("stream", Price.FREE, Price.FREE, true, inputs, Map.of()));
    draw.query("a", 0, stream);
    draw.query("b", 0, stream);
    assertRefused(
        draw.problem(),
        "queries a, b have no plan together: they compete for an operator that may have only one"
            + " reader");
  }

  @Test
  void memoryBudget() {
    draw.query("p99", 0, draw.leaf("rows", 1, 9_000), draw.leaf("sketch", 2, 2_000));
    assertRefused(
        draw.problem(1_000),
        "the memory budget of 1,000 bytes is too small: any plan needs at least 2,100 bytes. The"
            + " largest parts are: sketch (2,000 bytes) for query p99; scan (100 bytes) for query"
            + " fine. Raise the budget, or shorten or loosen those queries");
  }
}
