package io.asap.promql;

import static com.google.common.base.Preconditions.checkArgument;

import org.jspecify.annotations.Nullable;

/**
 * What a query's meaning depends on besides its text.
 *
 * @param lookbackMillis how far back an instant selector looks for a sample
 * @param subqueryStepMillis the step of a subquery that names none
 * @param release whose meaning of a range and a rate applies
 * @param range the range query that is being asked, or null for an instant query. Then {@code @
 *     start()} and {@code @ end()} mean the evaluation time and are refused inside a subquery.
 */
public record PromqlOptions(
    long lookbackMillis, long subqueryStepMillis, Release release, @Nullable Range range) {
  public static final PromqlOptions DEFAULT = new PromqlOptions(300_000, 60_000, Release.V3, null);

  /** The releases of Prometheus that changed the meaning of a query. */
  public enum Release {
    /** A range includes its start. A rate is held above zero before a long gap is cut short. */
    V2_0,
    /** A range includes its start. */
    V2_51,
    V3
  }

  /** What {@code start()}, {@code end()} and {@code step()} stand for. */
  public record Range(long startMillis, long endMillis, long stepMillis) {
    public Range {
      checkArgument(startMillis <= endMillis, "a range cannot end before it starts");
      checkArgument(stepMillis >= 0, "a step cannot be negative");
    }
  }

  public PromqlOptions {
    checkArgument(lookbackMillis > 0, "the lookback must be at least 1ms");
    checkArgument(subqueryStepMillis > 0, "a subquery's step must be at least 1ms");
  }

  public PromqlOptions withLookbackMillis(long lookbackMillis) {
    return new PromqlOptions(lookbackMillis, subqueryStepMillis, release, range);
  }

  public PromqlOptions withRange(long startMillis, long endMillis, long stepMillis) {
    return new PromqlOptions(
        lookbackMillis, subqueryStepMillis, release, new Range(startMillis, endMillis, stepMillis));
  }

  public PromqlOptions withSubqueryStepMillis(long subqueryStepMillis) {
    return new PromqlOptions(lookbackMillis, subqueryStepMillis, release, range);
  }

  public PromqlOptions withRelease(Release release) {
    return new PromqlOptions(lookbackMillis, subqueryStepMillis, release, range);
  }
}
