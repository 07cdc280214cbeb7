package io.asap.jdbc;

import io.asap.accuracy.Guarantee;
import org.apiguardian.api.API;

/**
 * How the last result of a statement came about. Get it with {@code unwrap(AnswerSource.class)}
 * from the statement or its result set.
 */
@API(status = API.Status.STABLE)
public record AnswerSource(Kind kind, Guarantee guarantee) {
  static final AnswerSource CALCITE = new AnswerSource(Kind.CALCITE, Guarantee.EXACT);

  /** What an answer was read from. */
  public enum Kind {
    /** The statement is a query of the workload, and its plan answered. */
    PLAN,
    /** The states that the workload keeps were enough. */
    STATES,
    /** The raw rows that the workload's plan holds. */
    RAW,
    /** The tables, by a plan for this statement alone. */
    TABLES,
    /** Calcite ran the statement, or its outermost part. */
    CALCITE
  }
}
