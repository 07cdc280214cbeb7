package io.asap.cost;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * The size of one table or metric.
 *
 * @param series how many series a metric has at a time; unused for a table
 * @param distinct per column or label, its number of values; ten if absent
 * @param skew per column of a table, its {@linkplain Cardinality#skew skew}; none if absent
 */
public record SourceStatistics(
    Origin origin,
    double rowsPerSecond,
    double series,
    Map<String, Double> distinct,
    Map<String, Double> skew) {
  public static final double DEFAULT_SERIES = 100;
  public static final long DEFAULT_SCRAPE_INTERVAL_MILLIS = 15_000;
  public static final double DEFAULT_DISTINCT = 10;

  public static final SourceStatistics DEFAULT =
      ofMetric(Origin.DEFAULT, DEFAULT_SERIES, DEFAULT_SCRAPE_INTERVAL_MILLIS, Map.of());

  /** A metric with no samples. Sizes are divided by a count of series, so that stays 1. */
  public static final SourceStatistics ABSENT = new SourceStatistics(Origin.ABSENT, 0, 1, Map.of());

  /** Where the figures come from. */
  public enum Origin {
    DECLARED,
    PROFILED,
    /** Read from a running server. */
    FETCHED,
    /** A running server has no series of the metric. */
    ABSENT,
    /** Predicted from the rules that record the metric. */
    RECORDED,
    DEFAULT
  }

  public SourceStatistics {
    checkArgument(
        rowsPerSecond >= 0 && Double.isFinite(rowsPerSecond), "a rate cannot be negative");
    checkArgument(series >= 1, "there must be at least one series");
    distinct = ImmutableMap.copyOf(distinct);
    skew = ImmutableMap.copyOf(skew);
  }

  /** Creates those of a source without skew. */
  public SourceStatistics(
      Origin origin, double rowsPerSecond, double series, Map<String, Double> distinct) {
    this(origin, rowsPerSecond, series, distinct, Map.of());
  }

  public static SourceStatistics ofMetric(
      Origin origin, double series, double scrapeIntervalMillis, Map<String, Double> distinct) {
    return new SourceStatistics(origin, series * 1000 / scrapeIntervalMillis, series, distinct);
  }

  public static SourceStatistics ofTable(
      Origin origin, double rowsPerSecond, Map<String, Double> distinct, Map<String, Double> skew) {
    return new SourceStatistics(origin, rowsPerSecond, 1, distinct, skew);
  }

  Cardinality values(String column) {
    return new Cardinality(distinctValues(column), skew.getOrDefault(column, 0.0));
  }

  double distinctValues(String column) {
    return Math.max(1, distinct.getOrDefault(column, DEFAULT_DISTINCT));
  }
}
