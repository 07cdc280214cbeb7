package io.asap.export.prometheus.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import com.google.common.primitives.Doubles;
import io.asap.importer.PrometheusApi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The answer to a range query: values by series and time. */
record AnsweredSteps(String query, Table<String, Long, Double> values, Optional<String> refusal) {
  /** Sums in another order differ by less, also after a subtraction. */
  static final double ROUNDING = 1e-6;

  private static final double NEAR_ZERO = 1e-9;

  static AnsweredSteps of(String query, PrometheusApi.Outcome outcome) {
    Table<String, Long, Double> values = HashBasedTable.create();
    for (JsonNode series : outcome.data().path("result")) {
      Map<String, String> labels = new TreeMap<>();
      series
          .path("metric")
          .properties()
          .forEach(it -> labels.put(it.getKey(), it.getValue().toString()));
      String key = labels.toString();
      for (JsonNode point : series.path("values")) {
        values.put(key, time(point), number(point.path(1)));
      }
      // A native histogram stands as a series for its count, its sum and each of its buckets.
      for (JsonNode point : series.path("histograms")) {
        JsonNode histogram = point.path(1);
        values.put(key + " count", time(point), number(histogram.path("count")));
        values.put(key + " sum", time(point), number(histogram.path("sum")));
        for (JsonNode bucket : histogram.path("buckets")) {
          values.put(key + bucket.path(1) + bucket.path(2), time(point), number(bucket.path(3)));
        }
      }
    }
    return new AnsweredSteps(query, values, outcome.refusal());
  }

  private static long time(JsonNode point) {
    return Math.round(point.path(0).asDouble() * 1000);
  }

  private static double number(JsonNode text) {
    Double value = Doubles.tryParse(text.asText().replace("Inf", "Infinity"));
    return value == null ? Double.NaN : value;
  }

  boolean isAllZero() {
    return values.values().stream().allMatch(value -> value == 0 || !Double.isFinite(value));
  }

  /** Returns the same values, each with its rank at its time in the place of its labels. */
  AnsweredSteps byRank() {
    Table<String, Long, Double> ranked = HashBasedTable.create();
    for (long time : values.columnKeySet()) {
      List<Double> sorted = values.column(time).values().stream().sorted().toList();
      IntStream.range(0, sorted.size()).forEach(i -> ranked.put("#" + i, time, sorted.get(i)));
    }
    return new AnsweredSteps(query, ranked, refusal);
  }

  /** Returns the largest relative error of any value. One that either side lacks has no limit. */
  double errorOf(AnsweredSteps other) {
    if (values.size() != other.values.size() || refusal.isPresent() != other.refusal.isPresent()) {
      return Double.POSITIVE_INFINITY;
    }
    return values.cellSet().stream()
        .mapToDouble(
            cell ->
                error(cell.getValue(), other.values.get(cell.getRowKey(), cell.getColumnKey()), 0))
        .max()
        .orElse(0);
  }

  /**
   * Does the same for what a rule recorded. A scrape that was under way at a tick is in the
   * original but not in the rule's result, so a value may be off by as much as its series moves in
   * a step, and a series may start or end a step late.
   */
  double errorOfRecorded(AnsweredSteps other, long stepMillis, Range<Long> judged) {
    double worst = refusal.isPresent() == other.refusal.isPresent() ? 0 : Double.POSITIVE_INFINITY;
    for (String series : Sets.union(values.rowKeySet(), other.values.rowKeySet())) {
      Map<Long, Double> wanted = values.row(series);
      Map<Long, Double> given = other.values.row(series);
      double movement =
          wanted.entrySet().stream()
              .mapToDouble(
                  it ->
                      Math.abs(
                          it.getValue()
                              - wanted.getOrDefault(it.getKey() - stepMillis, it.getValue())))
              .filter(Double::isFinite)
              .max()
              .orElse(0);
      for (long time : Sets.union(wanted.keySet(), given.keySet())) {
        if (judged.contains(time)
            && wanted.containsKey(time) == wanted.containsKey(time - stepMillis)) {
          worst = Math.max(worst, error(wanted.get(time), given.get(time), movement));
        }
      }
    }
    return worst;
  }

  private static double error(@Nullable Double wanted, @Nullable Double given, double excused) {
    if (wanted == null || given == null) {
      return Double.POSITIVE_INFINITY;
    }
    double difference = Math.abs(wanted - given) - excused;
    if (wanted.equals(given) || difference <= NEAR_ZERO) {
      return 0;
    }
    return Double.isFinite(difference) ? difference / Math.abs(wanted) : Double.POSITIVE_INFINITY;
  }
}
