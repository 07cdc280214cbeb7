package io.asap.server.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.asap.accuracy.Guarantee;
import io.asap.server.api.ApiException;
import io.asap.server.api.LabelsJson;
import io.asap.server.api.Reply;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Compares two replies to a query, each value within the guarantee that came with one of them. */
final class AnswerComparison {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Sums that are added up in another order differ by far less than this share. */
  private static final double ROUNDING = 1e-7;

  /** A difference of two such sums may be all rounding, so it is also allowed this much. */
  private static final double NEAR_ZERO = 1e-9;

  /** Which of several equal series a top-k returns is left open. */
  private static final Pattern RANKING = Pattern.compile("(?i)\\b(?:topk|bottomk)\\b");

  private record Point(String series, long time) {}

  private AnswerComparison() {}

  /** Describes a way in which an answer differs from the upstream's, if it does. */
  static Optional<String> difference(
      String query, Reply ours, Reply theirs, Set<Guarantee> guarantees) {
    boolean byRank = RANKING.matcher(query).find();
    Map<Point, Double> given = points(ours, byRank);
    Map<Point, Double> expected = points(theirs, byRank);
    List<String> misses = new ArrayList<>();
    for (Point point : Sets.union(expected.keySet(), given.keySet())) {
      Double value = given.get(point);
      Double truth = expected.get(point);
      if (value == null
          || truth == null
          || guarantees.stream().noneMatch(bound -> isWithin(value, truth, bound))) {
        misses.add(
            "%.200s at %s is %s here, and %s upstream"
                .formatted(
                    point.series,
                    Instant.ofEpochMilli(point.time),
                    Objects.toString(value, "absent"),
                    Objects.toString(truth, "absent")));
      }
    }
    // A sketch may miss its bound now and then, and the values of one series tend to miss together.
    double chance = guarantees.stream().mapToDouble(Guarantee::failureProbability).max().orElse(0);
    long series = expected.keySet().stream().map(Point::series).distinct().count();
    double allowed = Math.ceil(3 * chance * series) * expected.size() / Math.max(1, series);
    return misses.size() > allowed ? Optional.of(misses.get(0)) : Optional.empty();
  }

  private static boolean isWithin(double value, double truth, Guarantee guarantee) {
    double allowed =
        switch (guarantee.metric()) {
          case EXACT -> 0;
          case ABSOLUTE -> guarantee.error();
          case RELATIVE -> guarantee.error() * Math.abs(truth);
          // The true value alone does not say how far off a rank or a share is.
          case RANK, FREQUENCY -> Double.POSITIVE_INFINITY;
        };
    return Double.compare(value, truth) == 0
        || (Double.isFinite(truth)
            && Math.abs(value - truth) <= allowed + ROUNDING * Math.abs(truth) + NEAR_ZERO);
  }

  /**
   * Returns the values of a reply, by their series or else by their place among those of a step.
   */
  private static Map<Point, Double> points(Reply reply, boolean byRank) {
    JsonNode result;
    try {
      result = JSON.readTree(reply.body()).at("/data/result");
    } catch (IOException e) {
      throw ApiException.unavailable("the upstream's reply is not JSON");
    }
    Map<Point, Double> points = new LinkedHashMap<>();
    if (result.path(0).isNumber()) {
      add(points, "the scalar", result);
    }
    for (JsonNode series : result) {
      String labels = LabelsJson.read(series.path("metric")).toString();
      if (series.has("value")) {
        add(points, labels, series.get("value"));
      }
      series.path("values").forEach(point -> add(points, labels, point));
      if (series.has("histogram") || series.has("histograms")) {
        points.put(new Point("the histogram " + labels, 0), Double.NaN);
      }
    }
    if (!byRank) {
      return points;
    }
    Map<Point, Double> ranked = new LinkedHashMap<>();
    Multiset<Long> places = HashMultiset.create();
    points.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .forEach(
            point -> {
              long time = point.getKey().time;
              ranked.put(new Point("value " + (places.add(time, 1) + 1), time), point.getValue());
            });
    return ranked;
  }

  private static void add(Map<Point, Double> points, String series, JsonNode point) {
    points.put(
        new Point(series, Math.round(1000 * point.path(0).asDouble())),
        Double.parseDouble(point.path(1).asText().replace("Inf", "Infinity")));
  }
}
