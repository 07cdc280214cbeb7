package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.calcite.rel.RelNode;

/** A query that can also answer itself from raw events, with none of the product's code. */
interface NaiveQuery {
  String text();

  RelNode lower();

  /** Returns how many leading columns of an answer are its key. */
  int keyCount();

  /** Returns the measures of each key, from events in time order. */
  Map<List<Object>, List<Expected>> evaluate(List<StreamEvent> events, long time);

  default void assertAnswer(List<Object[]> rows, List<StreamEvent> events, long time) {
    Map<List<Object>, List<Expected>> expected = evaluate(events, time);
    assertThat(rows.stream().map(row -> Arrays.asList(row).subList(0, keyCount())).toList())
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
    for (Object[] row : rows) {
      List<Expected> measures = expected.get(Arrays.asList(row).subList(0, keyCount()));
      for (int i = 0; i < measures.size(); i++) {
        assertThat(measures.get(i).matches(row[keyCount() + i]))
            .as("%s should have %s", Arrays.asList(row), measures)
            .isTrue();
      }
    }
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
