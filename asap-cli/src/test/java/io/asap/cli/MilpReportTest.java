package io.asap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.selection.Problem;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MilpReportTest {
  /** Three queries each read one of two of three states, and the relaxation takes half of each. */
  @Test
  void describesEachComponent() {
    List<Option> states =
        Stream.of(4, 5, 6, 2, 1)
            .map(
                cost ->
                    new Option("state", new Price(cost, 0), Price.FREE, false, List.of(), Map.of()))
            .toList();
    List<Goal> goals =
        List.of(
            new Goal("q0", List.of(0, 1), 0, 0),
            new Goal("q1", List.of(1, 2), 0, 0),
            new Goal("q2", List.of(2, 0), 0, 0),
            new Goal("alone", List.of(3, 4), 0, 0));
    StringWriter text = new StringWriter();

    MilpReport.of(new Problem(states, goals, Double.POSITIVE_INFINITY))
        .print(new PrintWriter(text));

    assertThat(text.toString())
        .isEqualToNormalizingNewlines(
            """
            component 1: q0, q1, q2
              presolve removed 0 of 3 options and 0 of 6 edges
              variables: 16
              rows C (one answer per query): 3
              rows D (an answer runs): 6
              rows F (what runs has a reader): 3
              rows L (each branch of a query pays in full): 9
              solved by SCIP: cost 9, optimal
            component 2: alone
              presolve removed 1 of 2 options and 1 of 2 edges
              variables: 3
              rows C (one answer per query): 1
              rows D (an answer runs): 1
              rows F (what runs has a reader): 1
              rows L (each branch of a query pays in full): 1
              solved by greedy search that met the lower bound: cost 1, optimal
            selected P0
            selected P1
            selected P4
            """);
  }
}
