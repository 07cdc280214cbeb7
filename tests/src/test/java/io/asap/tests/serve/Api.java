package io.asap.tests.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A client of Prometheus's HTTP API on a loopback port. */
public class Api {
  static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  int port;

  public record Result(int status, String body, String path, String reason) {
    JsonNode json() throws IOException {
      return JSON.readTree(body);
    }

    JsonNode data() throws IOException {
      assertThat(status).as(body).isEqualTo(200);
      return json().get("data");
    }

    /** Returns a vector's values by their labels. */
    public Map<JsonNode, Double> vector() throws IOException {
      return Api.vector(data().get("result"));
    }

    /** Returns the values of a vector or a matrix, by their labels and times. */
    Map<List<Object>, Double> points() throws IOException {
      Map<List<Object>, Double> points = new HashMap<>();
      for (JsonNode row : data().get("result")) {
        for (JsonNode point : row.has("value") ? List.of(row.get("value")) : row.get("values")) {
          points.put(
              List.of(row.get("metric"), point.get(0).asDouble()),
              Double.valueOf(point.get(1).asText().replace("Inf", "Infinity")));
        }
      }
      return points;
    }

    Result assertSameAs(Result expected, String query) throws IOException {
      Map<List<Object>, Double> points = points();
      assertThat(points.keySet()).as("%s by %s", query, path).isEqualTo(expected.points().keySet());
      expected
          .points()
          .forEach(
              (point, value) ->
                  assertThat(points.get(point))
                      .as("%s by %s at %s", query, path, point)
                      .isCloseTo(
                          value,
                          within(Double.isFinite(value) ? 1e-9 * (1 + Math.abs(value)) : 0)));
      return this;
    }

    String warnings() throws IOException {
      return json().path("warnings").toString();
    }

    double value() throws IOException {
      assertThat(vector()).as(body).hasSize(1);
      return Iterables.getOnlyElement(vector().values());
    }
  }

  public Api(int port) {
    this.port = port;
  }

  static Map<JsonNode, Double> vector(JsonNode result) {
    Map<JsonNode, Double> values = new HashMap<>();
    result.forEach(
        row -> values.put(row.get("metric"), Double.valueOf(row.at("/value/1").asText())));
    return values;
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }

  /** Waits for something that must happen. A server that is still starting refuses connections. */
  public static void await(String what, Callable<Boolean> condition) throws Exception {
    for (int attempt = 0; attempt < 1200; attempt++) {
      try {
        if (condition.call()) {
          return;
        }
      } catch (IOException e) {
        assertThat(attempt).as("%s: %s", what, e).isLessThan(1000);
      }
      Thread.sleep(100);
    }
    throw new AssertionError("waited in vain for " + what);
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  HttpRequest.Builder request(String route) {
    return HttpRequest.newBuilder(URI.create(url() + route));
  }

  Result send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return new Result(
        response.statusCode(),
        response.body(),
        response.headers().firstValue("X-Asap-Path").orElse(""),
        response.headers().firstValue("X-Asap-Reason").orElse(""));
  }

  Result get(String route, String... parameters) throws Exception {
    return send(request(route + "?" + form(parameters)));
  }

  public Result post(String route, String... parameters) throws Exception {
    return send(
        request(route)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form(parameters))));
  }

  private static String form(String... parameters) {
    return Stream.of(parameters)
        .map(text -> URLEncoder.encode(text, StandardCharsets.UTF_8))
        .collect(joining("&"))
        .replaceAll("([^&]*)&([^&]*&?)", "$1=$2");
  }

  public Result query(String query, long time) throws Exception {
    return post("/api/v1/query", "query", query, "time", seconds(time));
  }

  Result range(String query, long start, long end, long step) throws Exception {
    return get(
        "/api/v1/query_range",
        "query",
        query,
        "start",
        seconds(start),
        "end",
        seconds(end),
        "step",
        seconds(step));
  }

  HttpRequest.Builder writing(byte[] body) {
    return request("/api/v1/write")
        .header("Content-Type", "application/x-protobuf")
        .header("Content-Encoding", "snappy")
        .POST(HttpRequest.BodyPublishers.ofByteArray(body));
  }

  public Result offer(Samples samples) throws Exception {
    return send(writing(samples.writeRequest()));
  }

  public void write(Samples samples) throws Exception {
    Result result = offer(samples);
    assertThat(result.status).as(result.body).isEqualTo(204);
  }

  public double metric(String series) throws Exception {
    String line =
        get("/metrics")
            .body
            .lines()
            .filter(it -> it.startsWith(series + " "))
            .findFirst()
            .orElseThrow();
    return Double.parseDouble(line.substring(series.length()));
  }

  void awaitBackfill() throws Exception {
    await("the first sample", () -> metric("asap_newest_sample_timestamp_seconds") > 0);
    await("the backfill", () -> metric("asap_backfill_pending_seconds") == 0);
  }
}
