package io.asap.contract;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ColumnFacts;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.UpperBounds;

/** Turns a readout's bound into an absolute one, which only evidence can do. */
public final class Conversion {
  private Conversion() {}

  /** Returns whether some evidence turns one metric into another. */
  public static boolean exists(ErrorMetric from, ErrorMetric to) {
    return to == ErrorMetric.ABSOLUTE && (from == ErrorMetric.RELATIVE || from == ErrorMetric.RANK);
  }

  /**
   * Returns a bound in another metric.
   *
   * @param result the facts of the value that is estimated
   */
  public static Claim<Guarantee> of(
      Claim<Guarantee> bound, ErrorMetric metric, Summarized data, ColumnFacts result) {
    ErrorMetric own = bound.value().metric();
    if (own == metric) {
      return bound;
    }
    checkArgument(exists(own, metric), "nothing converts %s error to %s", own, metric);
    Claim<Double> scale =
        own == ErrorMetric.RELATIVE
            ? UpperBounds.finite(result.range().magnitude(), "the value's magnitude")
            : widthPerRank(data);
    return bound.and(
        scale, (from, by) -> new Guarantee(metric, from.error() * by, from.failureProbability()));
  }

  /**
   * A density is declared of a subject's own values, and says nothing of those computed from them.
   */
  private static Claim<Double> widthPerRank(Summarized data) {
    ColumnFacts values = data.argument(0);
    return values
        .subject()
        .filter(subject -> values.verbatim())
        .map(subject -> data.evidence().claim(subject, Evidence.Fact.MIN_DENSITY))
        .map(density -> density.map(perUnit -> 1 / perUnit))
        .orElseGet(() -> UpperBounds.finite(UpperBounds.NONE, "the gap between computed values"));
  }
}
