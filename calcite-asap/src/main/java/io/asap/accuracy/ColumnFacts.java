package io.asap.accuracy;

import java.util.Optional;

/**
 * What can be proved of the true values of a column, in one evaluation.
 *
 * @param finite the basis for saying that no value is NaN or infinite
 * @param distinct a bound on the number of different values, of which NULL is one
 * @param subject the metric or {@code table.column} that the values are computed from, if it is one
 * @param verbatim whether they are that subject's own values
 */
public record ColumnFacts(
    ValueRange range,
    Basis finite,
    Claim<Double> distinct,
    Optional<String> subject,
    boolean verbatim) {
  public static final Basis MAYBE_NOT_FINITE = Basis.NONE.failsToShow("every value is finite");

  public static final ColumnFacts UNKNOWN =
      new ColumnFacts(ValueRange.ANY, MAYBE_NOT_FINITE, UpperBounds.NONE, Optional.empty(), false);

  /** Returns the facts of values that are computed from these. */
  public ColumnFacts derive(ValueRange range, Basis finite) {
    return new ColumnFacts(range, finite, UpperBounds.NONE, subject, false);
  }

  public ColumnFacts withRange(ValueRange range) {
    return new ColumnFacts(range, finite, distinct, subject, verbatim);
  }

  public ColumnFacts withDistinct(Claim<Double> distinct) {
    return new ColumnFacts(range, finite, distinct, subject, verbatim);
  }

  /** Returns the facts of values that may come from either column. */
  public ColumnFacts or(ColumnFacts other) {
    boolean alike = subject.equals(other.subject);
    return new ColumnFacts(
        range.or(other.range),
        finite.and(other.finite),
        UpperBounds.sum(distinct, other.distinct),
        alike ? subject : Optional.empty(),
        alike && verbatim && other.verbatim);
  }
}
