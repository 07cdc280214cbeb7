package io.asap.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A ratio of two reads of one estimate of one chain. Each test changes one thing. */
class AuditTest {
  private static final double INFINITY = Double.POSITIVE_INFINITY;
  private static final int CHAIN = 0;
  private static final int ESTIMATE = 1;
  private static final int RATIO = 2;
  private static final int SPARE = 3;

  private final Map<Integer, List<Integer>> producers =
      new HashMap<>(
          Map.of(CHAIN, List.of(), ESTIMATE, List.of(CHAIN), RATIO, List.of(ESTIMATE, ESTIMATE)));
  private List<Integer> answers = List.of(RATIO);
  private Guarantee sketch = new Guarantee(ErrorMetric.RELATIVE, 0.1, 0.001);
  private Term divisor = new Term(1, 0, 2, 0.1, 4);
  private Goal goal = new Goal("q", List.of(RATIO), 0.3, 0.005);
  private int holder = CHAIN;
  private boolean singleReader;
  private double memoryBytes = 160;

  private Audit audit() {
    List<Feed> states =
        List.of(
            new Feed(CHAIN, 7, new Hold(holder, 10), Map.of(0, sketch)),
            new Feed(RATIO, 0, null, Map.of()));
    List<List<Feed>> operands =
        List.of(
            List.of(new Feed(ESTIMATE, 0, new Hold(CHAIN, 30), Map.of())),
            List.of(new Feed(ESTIMATE, 0, null, Map.of())));
    Map<Integer, List<Term>> contracts =
        Map.of(0, List.of(Term.copy(0, 0), divisor), 1, List.of(Term.copy(0, 1)));
    List<Option> options =
        List.of(
            new Option("chain", new Price(1, 100), new Price(0.5, 2), false, List.of(), Map.of()),
            new Option(
                "estimate", new Price(2, 0), Price.FREE, singleReader, List.of(states), Map.of()),
            new Option("ratio", new Price(3, 0), Price.FREE, false, operands, contracts),
            new Option("spare", Price.FREE, Price.FREE, true, List.of(), Map.of()));
    List<Goal> goals = Collections.nCopies(answers.size(), goal);
    return Audit.of(new Problem(options, goals, memoryBytes), new Selection(producers, answers, 0));
  }

  private void assertFault(String message) {
    assertThatThrownBy(this::audit)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining(message);
  }

  @Test
  void pricesEachOptionOnceWithItsLongestNeed() {
    Audit audit = audit();
    assertThat(audit.prices().get(CHAIN)).isEqualTo(new Price(16, 160));
    assertThat(audit.prices().get(ESTIMATE)).isEqualTo(new Price(9, 0));
    assertThat(audit.cost()).isEqualTo(28);
    assertThat(audit.bytes()).isEqualTo(160);
  }

  @Test
  void composesErrorsAndForgivesRounding() {
    assertThat(audit().errors(CHAIN)).isEmpty();
    assertThat(audit().errors(RATIO))
        .isEqualTo(Map.of(0, new Guarantee(ErrorMetric.RELATIVE, 0.1 + 0.2, 0.005)));
  }

  @Test
  void anInputThatNeverFailsMayBeReadWithoutBound() {
    divisor = new Term(1, 0, 2, 0.1, INFINITY);
    assertFault("ratio reads an unknown number of values from input 1");
    sketch = new Guarantee(ErrorMetric.RELATIVE, 0.1, 0);
    assertThat(audit().errors(RATIO).get(0).failureProbability()).isZero();
  }

  @Test
  void rejectsAnAnswerThatTheQueryDoesNotList() {
    answers = List.of(ESTIMATE);
    assertFault("estimate cannot answer query q");
  }

  @Test
  void rejectsAnInadmissibleFeed() {
    producers.put(RATIO, List.of(ESTIMATE, CHAIN));
    assertFault("chain is not an admissible feed of input 1 of ratio");
  }

  @Test
  void rejectsAnInputWithNoProducer() {
    producers.put(RATIO, List.of(ESTIMATE));
    assertFault("ratio has 2 inputs but 1 producers");
  }

  @Test
  void rejectsAProducerThatIsNotSelected() {
    producers.remove(CHAIN);
    assertFault("chain is read but not selected");
  }

  @Test
  void rejectsAHolderThatIsNotSelected() {
    holder = SPARE;
    assertFault("spare must hold data but is not selected");
  }

  @Test
  void rejectsACycle() {
    producers.put(ESTIMATE, List.of(RATIO));
    assertFault("ratio is on a cycle");
  }

  @Test
  void rejectsAnUnreadOption() {
    producers.put(SPARE, List.of());
    assertFault("spare is selected but has no reader");
  }

  @Test
  void rejectsASecondReader() {
    singleReader = true;
    assertFault("estimate may have only one reader");
  }

  @Test
  void countsAQueryAsAReader() {
    producers.put(SPARE, List.of());
    goal = new Goal("q", List.of(SPARE), 0, 0);
    answers = List.of(SPARE, SPARE);
    assertFault("spare may have only one reader");
  }

  @Test
  void rejectsAnErrorOverACap() {
    divisor = new Term(1, 0, 2, 0.09, 4);
    assertFault("ratio caps the error of column 0 of input 1 at 0.09");
  }

  @Test
  void rejectsAnUnboundedError() {
    divisor = new Term(1, 0, INFINITY, 0.1, 4);
    assertFault("column 0 of ratio has an unbounded error");
  }

  @Test
  void rejectsAnErrorOverTheTarget() {
    goal = new Goal("q", List.of(RATIO), 0.2999999999, 0.005);
    assertFault("query q allows an error of 0.2999999999");
  }

  @Test
  void rejectsAFailureProbabilityOverTheTarget() {
    goal = new Goal("q", List.of(RATIO), 0.3, 0.004);
    assertFault("query q allows a failure probability of 0.004");
  }

  @Test
  void rejectsMemoryOverTheBudget() {
    memoryBytes = 159;
    assertFault("160.0 bytes exceed the memory budget of 159.0");
  }
}
