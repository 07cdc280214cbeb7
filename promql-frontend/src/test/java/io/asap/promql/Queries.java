package io.asap.promql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.workload.InputException;
import org.apache.calcite.plan.RelOptUtil;

/** Shorthand for the tests. */
final class Queries {
  static final PromqlFrontend FRONTEND = new PromqlFrontend();

  private Queries() {}

  static String plan(String query) {
    return plan(FRONTEND, query);
  }

  /** Returns a query's algebra, without the words that every line would repeat. */
  static String plan(PromqlFrontend frontend, String query) {
    return RelOptUtil.toString(frontend.lower(query))
        .replace("Logical", "")
        .replace(":DOUBLE", "")
        .replace(System.lineSeparator(), "\n");
  }

  static void assertRefused(String query, String message) {
    assertThatThrownBy(() -> FRONTEND.lower(query))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
