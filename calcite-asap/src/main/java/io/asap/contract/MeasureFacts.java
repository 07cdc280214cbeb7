package io.asap.contract;

import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ColumnFacts;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Premise;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.UpperBounds;
import io.asap.accuracy.ValueRange;
import io.asap.function.Statistic;
import org.apache.calcite.util.ImmutableBitSet;

/** Derives the facts of a statistic from those of its argument. */
public final class MeasureFacts {
  private MeasureFacts() {}

  /** Returns the facts of a statistic that is read from some states. */
  public static ColumnFacts of(Statistic statistic, Summarized data) {
    return of(
        statistic instanceof Statistic.DistinctEstimate
            ? Statistic.Plain.COUNT_DISTINCT
            : statistic,
        data.argument(0),
        data.rows().rowsPer(ImmutableBitSet.range(data.keyCount())));
  }

  /**
   * Returns the facts of a statistic, less the number of its distinct values.
   *
   * @param count a bound on the rows of one key
   */
  static ColumnFacts of(Statistic statistic, ColumnFacts argument, Claim<Double> count) {
    if (statistic instanceof Statistic.Plain plain) {
      return switch (plain) {
        case COUNT -> counted(argument, count);
        case COUNT_DISTINCT -> counted(argument, UpperBounds.tighter(argument.distinct(), count));
        case SUM -> argument.derive(argument.range().summed(count), argument.finite());
        case AVG, MIN, MAX -> argument.derive(argument.range(), argument.finite());
        case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
            argument.derive(ValueRange.NON_NEGATIVE, argument.finite());
      };
    } else if (statistic instanceof Statistic.Sequential sequential) {
      return switch (sequential) {
        case FIRST, LAST, CURRENT -> argument;
        case CHANGES, RESETS -> counted(argument, count);
        case IRATE -> ofCounter(argument);
        case CURRENT_TIME, IDELTA, DERIV -> argument.derive(ValueRange.ANY, argument.finite());
      };
    } else if (statistic instanceof Statistic.Change change
        && change.kind() != Statistic.Change.Kind.DELTA) {
      return ofCounter(argument);
    } else if (statistic instanceof Statistic.Quantile quantile
        && quantile.fraction() >= 0
        && quantile.fraction() <= 1) {
      return argument.derive(argument.range(), argument.finite());
    }
    return argument.derive(ValueRange.ANY, ColumnFacts.MAYBE_NOT_FINITE);
  }

  private static ColumnFacts counted(ColumnFacts argument, Claim<Double> most) {
    return argument.derive(new ValueRange(Claim.of(0.0), most), Basis.NONE);
  }

  /**
   * A rate is never negative unless a sample is. To take the rate of a metric is to say that it is
   * a counter, so its least value is a premise that need not be declared, and is still checked.
   */
  private static ColumnFacts ofCounter(ColumnFacts samples) {
    Basis sign = samples.range().nonNegative();
    if (sign.isOpen() && samples.verbatim()) {
      sign = Basis.on(new Premise(samples.subject().orElseThrow(), Evidence.Fact.MIN), 0);
    }
    return samples.derive(
        new ValueRange(new Claim<>(0.0, sign), UpperBounds.NONE), samples.finite());
  }
}
