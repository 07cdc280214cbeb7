package io.asap.tests.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.importer.ServerStatistics;
import io.asap.input.ServerAccess;
import io.asap.workload.InputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerStatisticsTest extends ImporterFixture {
  private static final String OK = "{\"status\": \"success\", \"data\": %s}";

  private final List<String> authorizations = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private String url(String path) {
    return "http://me:secret@127.0.0.1:" + server.getAddress().getPort() + path;
  }

  private String serve(String path, int status, UnaryOperator<String> answers) {
    server.createContext(
        path,
        exchange -> {
          authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
          String request =
              URLDecoder.decode(exchange.getRequestURI().toString(), StandardCharsets.UTF_8);
          byte[] body = answers.apply(request).getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(status, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    return url(path);
  }

  /** Answers as a server does whose metric x has some series, each of its own pod, in two jobs. */
  private static String prometheus(String request, int series) {
    if (!request.contains("__name__=\"x\"")) {
      return OK.formatted("{\"result\": []}");
    } else if (request.contains("/api/v1/series?")) {
      return OK.formatted(
          IntStream.range(0, Math.min(series, 5000))
              .mapToObj(
                  n ->
                      "{\"__name__\": \"x\", \"job\": \"j%d\", \"pod\": \"p%d\"}"
                          .formatted(n % 2, n))
              .toList());
    } else if (request.endsWith("[15m]")) {
      return OK.formatted(
          "{\"result\": [{\"values\": [[0.5, \"1\"], [5.5, \"1\"], [10.5, \"1\"], [90.5, \"1\"]]}]}");
    }
    int count = request.contains("by (job)") ? 2 : request.contains("by (__name__)") ? 1 : series;
    return OK.formatted("{\"result\": [{\"value\": [1700000000.5, \"" + count + "\"]}]}");
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 80_000})
  void readsSeriesLabelsAndTheScrapeInterval(int series) {
    String url = serve("/prom", 200, request -> prometheus(request, series));
    Engine engine =
        load(
            "{queries: [{promql: x + y + z}], statistics: {z: {series: 3}}}",
            Defaults.NONE.withStatisticsFrom(ServerAccess.of(url + "/")));
    assertThat(engine.statistics().of("x"))
        .isEqualTo(
            SourceStatistics.ofMetric(
                SourceStatistics.Origin.FETCHED,
                series,
                5000,
                Map.of("__name__", 1.0, "job", 2.0, "pod", (double) series)));
    assertThat(engine.statistics().of("y")).isEqualTo(SourceStatistics.ABSENT);
    assertThat(engine.statistics().of("z").series()).isEqualTo(3);
    assertThat(engine.statistics().of("z").rowsPerSecond()).isPositive();
    assertThat(authorizations).containsOnly("Basic bWU6c2VjcmV0");
  }

  @Test
  void aMetricThatTheServerLacksCostsNextToNothing() {
    String url = serve("/", 200, request -> prometheus(request, 100));
    Function<String, Double> cost =
        metric -> {
          Engine engine =
              load(
                  "queries: [{promql: 'sum by (job) (rate(%s[6h]))', history: 1h}]"
                      .formatted(metric),
                  Defaults.NONE.withStatisticsFrom(ServerAccess.of(url)));
          return engine.planner().explore(engine.workload()).baseline().cost();
        };

    assertThat(cost.apply("y")).isLessThan(cost.apply("x") / 100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | <html>                                 | not an answer of Prometheus's API
          404 | 404 page not found                     | HTTP 404
          401 | no                                     | access denied
          302 | moved                                  | redirects
          422 | {"status": "error", "error": "too big"} | the server refused: too big
          """)
  void saysWhatIsWrongWithAnAnswer(int status, String body, String message) {
    assertFails(serve("/", status, request -> body), message);
  }

  @Test
  void givesUpOnAServerThatStallsOrIsGone() {
    server.createContext("/", exchange -> exchange.sendResponseHeaders(200, 100));
    String url = url("");
    assertThatThrownBy(
            () -> new ServerStatistics(ServerAccess.of(url), Duration.ofMillis(200)).of("x"))
        .hasMessageContaining("no answer within 200ms");
    server.stop(0);
    assertFails(url, "cannot connect");
  }

  @Test
  void refusesWhatIsNoUrl() {
    assertFails("me:secret@no url", "write it as http://");
  }

  private static void assertFails(String url, String message) {
    assertThatThrownBy(() -> new ServerStatistics(ServerAccess.of(url)).of("x"))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }
}
