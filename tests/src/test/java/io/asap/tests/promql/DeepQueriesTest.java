package io.asap.tests.promql;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.promql.PromqlFrontend;
import io.asap.workload.Query;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The deepest queries that the front end lets through must not exhaust any later stage's stack. */
class DeepQueriesTest {
  private static final int DEPTH = 127;

  @ParameterizedTest
  @CsvSource({
    "'', ' + on (a) x', 256",
    "'', ' or x', 2",
    "'', ' * 1', 2",
    "'abs(', ')', 2",
    "'topk(1, ', ')', 2"
  })
  void deepestQueryIsPlannedAndAnswered(String open, String close, double value) {
    String text = open.repeat(DEPTH) + "x" + close.repeat(DEPTH);
    Script.Case test =
        new Script.Case("", 1, text, new Script.Steps(0, 0, 0), List.of(), List.of());
    List<Query> queries = List.of(ScriptRun.query(test, new PromqlFrontend().lower(text)));
    List<Script.Load> loads =
        List.of(new Script.Load(1, false, List.of(ScriptSeries.parse("x 2"))));
    for (ScriptRun trial :
        List.of(ScriptRun.baseline(loads, queries), ScriptRun.optimized(loads, queries))) {
      assertThat(trial.evaluate(test, 0)).extracting(row -> row[1]).containsExactly(value);
    }
  }
}
