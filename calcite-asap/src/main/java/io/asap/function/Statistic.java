package io.asap.function;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Span;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apiguardian.api.API;

/**
 * What an aggregate computes from the rows of one key. NULL values are ignored unless a statistic
 * says otherwise, and a statistic that has too few values is NULL.
 */
@API(status = API.Status.STABLE)
public sealed interface Statistic {
  /**
   * Returns whether rows must be seen in time order. Such a statistic takes the arguments {@code
   * (value, time)}, and each key must be one series.
   */
  default boolean isOrdered() {
    return false;
  }

  /** Returns the statistic that a call computes, or nothing if only Calcite can compute it. */
  @API(status = API.Status.INTERNAL)
  static Optional<Statistic> of(AggregateCall call) {
    if (call.hasFilter() || call.distinctKeys != null || call.getArgList().size() > 2) {
      return Optional.empty();
    }
    if (call.getAggregation() instanceof StatisticFunction function) {
      return call.isDistinct() ? Optional.empty() : Optional.of(function.statistic());
    }
    SqlKind kind = call.getAggregation().getKind();
    if (call.isDistinct()) {
      boolean counts = kind == SqlKind.COUNT && call.getArgList().size() < 2;
      return counts ? Optional.of(Plain.COUNT_DISTINCT) : Optional.empty();
    }
    return call.getArgList().size() < 2
        ? named(kind, Plain.values())
        : named(kind, Paired.values()).or(() -> named(kind, Outermost.values()));
  }

  /** A statistic that Calcite knows has the name of its kind. */
  private static Optional<Statistic> named(SqlKind kind, Statistic[] statistics) {
    return Stream.of(statistics).filter(it -> it.toString().equals(kind.name())).findAny();
  }

  /** SQL's standard aggregates. MIN and MAX are NaN only if every value is. */
  enum Plain implements Statistic {
    COUNT,
    COUNT_DISTINCT,
    SUM,
    AVG,
    MIN,
    MAX,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP
  }

  /** Statistics of the pairs {@code (y, x)} in which neither is NULL, as SQL defines them. */
  enum Paired implements Statistic {
    COVAR_POP,
    COVAR_SAMP,
    CORR,
    REGR_COUNT,
    REGR_AVGX,
    REGR_AVGY,
    REGR_SXX,
    REGR_SYY,
    REGR_SXY,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2
  }

  /** Statistics of the row that is first or last in {@link SqlOrder}. */
  enum Outermost implements Statistic {
    /** PostgreSQL's {@code max} of floating-point numbers, which is NaN if any of them is. */
    GREATEST,
    /** The first argument of the row with the least second one, among those that have both. */
    ARG_MIN,
    ARG_MAX
  }

  /** Statistics of one series that take no parameter, as PromQL defines them. */
  @API(status = API.Status.INTERNAL)
  enum Sequential implements Statistic {
    FIRST,
    LAST,
    /** The value of the newest row, NULL included: an instant selector's stale-aware sample. */
    CURRENT,
    /** The time in seconds of the newest row, or NULL if its value is. */
    CURRENT_TIME,
    CHANGES,
    RESETS,
    IRATE,
    IDELTA,
    DERIV;

    @Override
    public boolean isOrdered() {
      return true;
    }
  }

  /**
   * A quantile. NaN sorts first, as in PromQL. A fraction below 0 gives -Inf, and one above 1 +Inf.
   *
   * @param interpolated whether it is PERCENTILE_CONT, which is PromQL's too, or PERCENTILE_DISC
   * @param stopsAtRank whether a position that is a whole rank gives that value, as in SQL. PromQL
   *     still interpolates, and so gives NaN if the next value is infinite.
   */
  record Quantile(double fraction, boolean interpolated, boolean stopsAtRank) implements Statistic {
    public Quantile(double fraction, boolean interpolated) {
      this(fraction, interpolated, false);
    }

    @Override
    public String toString() {
      // The memo tells functions apart by their names.
      String kind = !interpolated ? "_DISC" : stopsAtRank ? "_CONT" : "";
      return "QUANTILE" + kind + "[" + fraction + "]";
    }
  }

  /** COUNT(DISTINCT) from a sketch, with the bound that fails no more often than stated. */
  record DistinctEstimate(double failureProbability) implements Statistic {
    @Override
    public String toString() {
      return "COUNT_DISTINCT[δ="
          + BigDecimal.valueOf(failureProbability).stripTrailingZeros().toPlainString()
          + "]";
    }
  }

  /** The change of a series, extrapolated to the ends of a span as Prometheus 3 does. */
  @API(status = API.Status.INTERNAL)
  record Change(Kind kind, Span span) implements Statistic {
    /** A gap of this many mean steps at an end of the span means that the series ends there. */
    private static final double LONGEST_GAP = 1.1;

    /**
     * Returns the statistic of at least two samples.
     *
     * @param firstMillis how long after the span's start the first sample lies
     * @param sampledMillis the time from the first sample to the last
     * @param rise the last value less the first, plus for a counter what its resets took away
     */
    public double extrapolate(
        long firstMillis, long sampledMillis, long count, double first, double rise) {
      double sampled = sampledMillis / 1000.0;
      double step = sampled / (count - 1);
      double before = reach(firstMillis / 1000.0, step);
      double after = reach((span.rangeMillis() - firstMillis - sampledMillis) / 1000.0, step);
      if (kind != Kind.DELTA && rise > 0 && first >= 0) {
        // A counter is not extrapolated back to below zero.
        double sinceZero = sampled * (first / rise);
        if (kind.isZeroFirst()) {
          before = sinceZero < firstMillis / 1000.0 ? reach(sinceZero, step) : before;
        } else {
          before = sinceZero < before ? sinceZero : before;
        }
      }
      double factor = (sampled + before + after) / sampled;
      boolean perSecond = kind == Kind.RATE || kind == Kind.RATE_ZERO_FIRST;
      return rise * (perSecond ? factor / (span.rangeMillis() / 1000.0) : factor);
    }

    /** Returns for how long a series is taken to go on into a gap at one end of the span. */
    private static double reach(double gap, double stepSeconds) {
      return gap >= stepSeconds * LONGEST_GAP ? stepSeconds / 2 : gap;
    }

    /** The PromQL function. */
    public enum Kind {
      RATE,
      INCREASE,
      DELTA,
      RATE_ZERO_FIRST,
      INCREASE_ZERO_FIRST;

      /** Returns it as before Prometheus 2.51, which judged a gap after cutting it off at zero. */
      public Kind zeroFirst() {
        return this == RATE ? RATE_ZERO_FIRST : this == INCREASE ? INCREASE_ZERO_FIRST : this;
      }

      boolean isZeroFirst() {
        return this == RATE_ZERO_FIRST || this == INCREASE_ZERO_FIRST;
      }
    }

    @Override
    public boolean isOrdered() {
      return true;
    }

    @Override
    public String toString() {
      return kind.toString() + span;
    }
  }

  /** The value that a series' least-squares line takes at the evaluation time. */
  @API(status = API.Status.INTERNAL)
  record Intercept() implements Statistic {
    @Override
    public boolean isOrdered() {
      return true;
    }

    @Override
    public String toString() {
      return "INTERCEPT";
    }
  }

  /**
   * The k items of a key with the most weight, each with its score. The arguments are an item's
   * columns and then a weight. NULL is an item like any other, and an item whose weights are all
   * NULL has a NULL score and ranks last. Only sketches compute it.
   *
   * <p>With frequency error ε, where W is the total weight of the key, this holds except with the
   * failure probability:
   *
   * <ul>
   *   <li>k items are returned, or all if there are fewer, and each occurs in the rows;
   *   <li>a returned score is at least the item's true score, and at most εW more;
   *   <li>no item that is left out has a true score above the least score returned, so none
   *       outweighs a returned item by more than εW.
   * </ul>
   *
   * <p>Items that are within εW of each other may thus swap places, also across rank k.
   *
   * @param counted whether every weight is a whole number of rows
   * @param exactMembership whether the items must be the true top k, which takes evidence of a gap
   *     after rank k
   */
  @API(status = API.Status.INTERNAL)
  record TopK(int k, boolean counted, boolean exactMembership) implements Statistic {
    public TopK {
      checkArgument(k >= 1, "a top-k returns at least one item");
    }

    @Override
    public String toString() {
      return (counted ? "TOP_COUNTS[" : "TOP_SUMS[") + k + (exactMembership ? ", exact]" : "]");
    }
  }

  /**
   * Every row of a key as a {@code List} of {@code List}s of its arguments, in the order seen, for
   * a scalar function that needs them all. Rows whose first argument is NULL are left out.
   */
  @API(status = API.Status.INTERNAL)
  record Collect() implements Statistic {
    @Override
    public String toString() {
      return "COLLECT_ROWS";
    }
  }
}
