package io.asap.bench.promql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.DoubleMath;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares the replies of two servers. */
public final class Replies {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Point(JsonNode labels, double seconds) {}

  private Replies() {}

  /**
   * Returns the largest relative difference of any value.
   *
   * @throws IllegalStateException unless both have the same series at the same times
   */
  static double difference(List<byte[]> actual, List<byte[]> expected) throws IOException {
    double worst = 0;
    for (int i = 0; i < expected.size(); i++) {
      Map<Point, Double> given = points(actual.get(i), false);
      Map<Point, Double> wanted = points(expected.get(i), false);
      checkState(
          !wanted.isEmpty() && given.keySet().equals(wanted.keySet()),
          "reply %s has other points: %s, not %s",
          i,
          given.size(),
          wanted.size());
      for (Map.Entry<Point, Double> point : wanted.entrySet()) {
        double value = requireNonNull(given.get(point.getKey()));
        worst = Math.max(worst, Math.abs(value / point.getValue() - 1));
      }
    }
    return worst;
  }

  /** Returns whether two replies have the same series, times and values, but for rounding. */
  public static boolean agree(byte[] actual, byte[] expected) throws IOException {
    Map<Point, Double> given = points(actual, true);
    Map<Point, Double> wanted = points(expected, true);
    return given.keySet().equals(wanted.keySet())
        && wanted.entrySet().stream()
            .allMatch(
                point -> isClose(requireNonNull(given.get(point.getKey())), point.getValue()));
  }

  /** A difference of two sums keeps their rounding errors, however small it is itself. */
  private static boolean isClose(double given, double wanted) {
    return DoubleMath.fuzzyEquals(
        given, wanted, Double.isFinite(wanted) ? 1e-9 * Math.max(1, Math.abs(wanted)) : 0);
  }

  public static boolean isEmpty(byte[] reply) throws IOException {
    return JSON.readTree(reply).at("/data/result").isEmpty();
  }

  /** VictoriaMetrics keeps the name through some functions, so it is judged without names. */
  private static Map<Point, Double> points(byte[] reply, boolean withNames) throws IOException {
    JsonNode data = JSON.readTree(reply).path("data");
    Map<Point, Double> points = new HashMap<>();
    if (data.path("resultType").asText().equals("scalar")) {
      add(data.path("resultType"), data.path("result"), points);
      return points;
    }
    for (JsonNode series : data.path("result")) {
      ObjectNode labels = (ObjectNode) series.get("metric");
      if (!withNames) {
        labels.remove("__name__");
      }
      for (JsonNode pair :
          series.has("value") ? List.of(series.get("value")) : series.get("values")) {
        add(labels, pair, points);
      }
    }
    return points;
  }

  private static void add(JsonNode labels, JsonNode pair, Map<Point, Double> points) {
    Double earlier =
        points.put(
            new Point(labels, pair.get(0).asDouble()),
            Double.parseDouble(pair.get(1).asText().replace("Inf", "Infinity")));
    checkState(earlier == null, "a reply has two values for %s at one time", labels);
  }
}
