package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.CodedOutputStream;
import io.asap.bench.promql.Connection;
import io.asap.bench.promql.ServerProcess;
import io.asap.bench.promql.Writes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.xerial.snappy.Snappy;

/**
 * Does for a rule what Prometheus's rule manager does, at times of the past: asks it, and writes
 * the result, with a staleness marker for each series that has ended.
 */
final class RuleRecorder {
  private static final double STALE = Double.longBitsToDouble(0x7ff0000000000002L);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ServerProcess server;
  private final SetMultimap<String, List<String>> current = HashMultimap.create();

  RuleRecorder(ServerProcess server) {
    this.server = server;
  }

  /** Records every tick from one time through another. */
  void record(String metric, String query, long first, long last, long intervalMillis)
      throws IOException {
    ClusterQuery request = ClusterQuery.range(query, first, last, intervalMillis);
    Connection.Reply reply = server.connection().post(request.route(), request.form());
    checkState(reply.succeeded(), "the rule %s fails", metric);
    Map<List<String>, Map<Long, Double>> results = new HashMap<>();
    current.get(metric).forEach(labels -> results.put(labels, Map.of()));
    for (JsonNode series : JSON.readTree(reply.body()).at("/data/result")) {
      Map<String, String> labels = new TreeMap<>(Map.of("__name__", metric));
      series
          .path("metric")
          .properties()
          .forEach(it -> labels.put(it.getKey(), it.getValue().asText()));
      results.put(
          labels.entrySet().stream().flatMap(it -> Stream.of(it.getKey(), it.getValue())).toList(),
          points(series));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (Map.Entry<List<String>, Map<Long, Double>> series : results.entrySet()) {
      byte[] labels = Writes.encode(series.getKey());
      for (long time = first; time <= last; time += intervalMillis) {
        Double value = series.getValue().get(time);
        if (value != null) {
          current.put(metric, series.getKey());
          Writes.write(out, labels, time, intervalMillis, value);
        } else if (current.remove(metric, series.getKey())) {
          Writes.write(out, labels, time, intervalMillis, STALE);
        }
      }
    }
    out.flush();
    if (bytes.size() > 0) {
      server.connection().write(Snappy.compress(bytes.toByteArray()));
    }
  }

  /** Returns the values of a series in a reply by their times. */
  static Map<Long, Double> points(JsonNode series) {
    Map<Long, Double> points = new HashMap<>();
    for (JsonNode point :
        series.has("value") ? List.of(series.get("value")) : series.path("values")) {
      points.put(
          Math.round(point.get(0).asDouble() * 1000),
          Double.valueOf(point.get(1).asText().replace("Inf", "Infinity")));
    }
    return points;
  }
}
