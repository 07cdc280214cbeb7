package io.asap.bench.promql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares the replies of two servers. */
final class Replies {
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
      Map<Point, Double> given = points(actual.get(i));
      Map<Point, Double> wanted = points(expected.get(i));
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

  private static Map<Point, Double> points(byte[] reply) throws IOException {
    Map<Point, Double> points = new HashMap<>();
    for (JsonNode series : JSON.readTree(reply).at("/data/result")) {
      ObjectNode labels = (ObjectNode) series.get("metric");
      // VictoriaMetrics keeps the name through some functions.
      labels.remove("__name__");
      for (JsonNode pair :
          series.has("value") ? List.of(series.get("value")) : series.get("values")) {
        points.put(new Point(labels, pair.get(0).asDouble()), pair.get(1).asDouble());
      }
    }
    return points;
  }
}
