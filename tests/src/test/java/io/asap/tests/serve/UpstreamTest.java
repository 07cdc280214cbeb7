package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.ObjectArrays;
import com.google.protobuf.UnknownFieldSet;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.Snappy;

/** The server beside a mock of Prometheus, which has six hours of a counter and of a gauge. */
class UpstreamTest {
  private static final long T = 1_700_000_040_000L;
  private static final long MINUTE = 60_000;
  private static final String INCREASE = "sum(increase(c[1h]))";
  private static final String COUNT = "count_over_time(c[1h])";
  private static final String WORKLOAD =
      "{deployment: {raw_retention: 10m}, queries: [{promql: '%s', history: 30m}, {promql: '%s'}]}"
          .formatted(INCREASE, COUNT);

  @TempDir Path folder;
  private final Samples history = new Samples();
  private final List<Long> readsFrom = new CopyOnWriteArrayList<>();
  private final AtomicInteger readsAllowed = new AtomicInteger();
  private volatile boolean silent;
  private HttpServer mock;

  @BeforeEach
  void start() throws IOException {
    for (int i = 0; i < 1440; i++) {
      history.add(T + 137 + 15_000L * i, 1e6 + 15 * i, "c").add(T + 137 + 15_000L * i, 1, "g");
    }
    mock = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext("/", this::answer);
    mock.start();
  }

  @AfterEach
  void stop() {
    mock.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    byte[] request = exchange.getRequestBody().readAllBytes();
    String route = exchange.getRequestURI().getPath();
    if (silent) {
      return;
    }
    try (exchange) {
      String data = route.endsWith("/values") ? "[\"old\"]" : "\"" + route + "\"";
      byte[] body =
          ("{\"status\":\"success\",\"data\":" + data + "}").getBytes(StandardCharsets.UTF_8);
      if (route.equals("/api/v1/read")) {
        if (readsAllowed.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
          exchange.sendResponseHeaders(500, -1);
          return;
        }
        UnknownFieldSet query =
            UnknownFieldSet.parseFrom(
                UnknownFieldSet.parseFrom(Snappy.uncompress(request))
                    .getField(1)
                    .getLengthDelimitedList()
                    .get(0));
        long from = query.getField(1).getVarintList().get(0);
        readsFrom.add(from);
        body = history.between(from, query.getField(2).getVarintList().get(0)).readResponse();
      }
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Served serve(Object... options) throws Exception {
    Object[] upstream = {"--upstream", "http://127.0.0.1:" + mock.getAddress().getPort()};
    return new Served(folder, WORKLOAD, ObjectArrays.concat(upstream, options, Object.class));
  }

  private void write(Served asap, int fromMinute, int toMinute) throws Exception {
    for (long minute = fromMinute; minute < toMinute; minute++) {
      asap.write(history.between(T + minute * MINUTE + 1, T + (minute + 1) * MINUTE));
    }
  }

  private static void assertWhole(Served asap, int minute) throws Exception {
    Api.Result count = asap.query(COUNT, T + minute * MINUTE);
    assertThat(count.path()).isEqualTo("plan");
    assertThat(count.value()).isEqualTo(240);
    Api.Result graph =
        asap.range(INCREASE, T + (minute - 30) * MINUTE, T + minute * MINUTE, MINUTE);
    assertThat(graph.path()).isEqualTo("plan");
    assertThat(graph.data().at("/result/0/values"))
        .hasSize(31)
        .allSatisfy(point -> assertThat(point.get(1).asDouble()).isCloseTo(3600, within(1e-6)));
    assertThat(asap.query("count_over_time(g[10m])", T + minute * MINUTE).value()).isEqualTo(40);
  }

  @Test
  void windowsBeforeTheFirstWriteOrOverAGapGoUpstreamUntilTheyAreFilled() throws Exception {
    try (Served asap = serve()) {
      assertThat(asap.query(COUNT, T + 120 * MINUTE).path()).isEqualTo("upstream");
      assertThat(asap.query("1+1", 4000).path()).isEqualTo("raw");
      write(asap, 120, 150);
      assertThat(asap.query(COUNT, T + 150 * MINUTE).path()).isEqualTo("upstream");
      assertThat(asap.query("count_over_time(c[5m])", T + 150 * MINUTE).value()).isEqualTo(20);
      readsAllowed.set(1000);
      asap.awaitBackfill();
      assertWhole(asap, 150);
      assertThat(asap.query(COUNT, T + 80 * MINUTE).path()).isEqualTo("upstream");
      assertThat(asap.query("count_over_time(g[1h])", T + 150 * MINUTE).path())
          .isEqualTo("upstream");

      readsAllowed.set(0);
      assertThat(asap.query(COUNT, T + 170 * MINUTE).path()).isEqualTo("upstream");
      write(asap, 175, 200);
      assertThat(asap.query(COUNT, T + 200 * MINUTE).path()).isEqualTo("upstream");
      readsAllowed.set(1000);
      asap.awaitBackfill();
      assertWhole(asap, 200);
    }
  }

  @Test
  void aSilenceWithinOneBatchIsAGap() throws Exception {
    try (Served asap = serve()) {
      fillThrough150(asap);
      long before = T + 150 * MINUTE + 137;
      long after = T + 175 * MINUTE + 137;
      asap.write(new Samples().add(before, 1, "g").add(after, 1, "g"));
      assertThat(asap.query(COUNT, after).path()).isEqualTo("upstream");
      readsAllowed.set(1000);
      asap.awaitBackfill();
      assertWhole(asap, 175);
    }
  }

  @Test
  void windowsWithRefusedSamplesStayUpstream() throws Exception {
    try (Served asap = serve("--max-series", 3)) {
      fillThrough150(asap);
      assertThat(asap.query(INCREASE, T + 140 * MINUTE).path()).isEqualTo("plan");
      long late = T + 135 * MINUTE;
      assertThat(asap.offer(new Samples().add(late, 1, "c")).body()).contains("too late");
      assertThat(asap.query(INCREASE, T + 140 * MINUTE).path()).isEqualTo("upstream");
      assertThat(asap.query(INCREASE, T + 130 * MINUTE).path()).isEqualTo("plan");

      long now = T + 150 * MINUTE;
      assertThat(asap.query("count(g)", now).value()).isEqualTo(1);
      Samples more = new Samples().add(now, 1, "g", "s", "a").add(now, 1, "g", "s", "b");
      assertThat(asap.offer(more).body()).contains("--max-series");
      assertThat(asap.query("count(g)", now).path()).isEqualTo("upstream");
      write(asap, 150, 160);
      assertThat(asap.query("count(g)", T + 160 * MINUTE).path()).isEqualTo("raw");
    }
  }

  private void fillThrough150(Served asap) throws Exception {
    readsAllowed.set(1000);
    write(asap, 120, 149);
    asap.awaitBackfill();
    readsAllowed.set(0);
    write(asap, 149, 150);
  }

  @Test
  void aSampleAheadOfTheClockDoesNotHideTheTimeOfARestart() throws Exception {
    Path data = folder.resolve("data");
    double reached;
    try (Served asap = serve("--data-dir", data)) {
      asap.write(new Samples().add(System.currentTimeMillis() + 9 * MINUTE, 1, "g"));
      reached = asap.metric("asap_newest_sample_timestamp_seconds");
    }
    try (Served asap = serve("--data-dir", data)) {
      assertThat(asap.metric("asap_newest_sample_timestamp_seconds")).isEqualTo(reached);
    }
  }

  @Test
  void aBackfillGoesOnWhereItWasStopped() throws Exception {
    Path data = folder.resolve("data");
    readsAllowed.set(3);
    try (Served asap = serve("--data-dir", data)) {
      write(asap, 120, 125);
      Api.await("a failed read", () -> asap.messages().contains("the backfill waits"));
    }
    try (Served asap = serve("--data-dir", data)) {
      write(asap, 125, 126);
      assertThat(asap.query(COUNT, T + 126 * MINUTE).path()).isEqualTo("upstream");
      readsAllowed.set(1000);
      asap.awaitBackfill();
      assertWhole(asap, 126);
      assertThat(readsFrom).isSorted().doesNotHaveDuplicates();
    }
  }

  @Test
  void otherRoutesArePassedOnAndASlowOrAbsentUpstreamLeavesItServing() throws Exception {
    try (Served asap = serve("--query-timeout", "1s")) {
      write(asap, 120, 130);
      assertThat(asap.query("histogram_count(c)", T).data().asText()).isEqualTo("/api/v1/query");
      for (String route : List.of("/api/v1/metadata", "/api/v1/rules", "/api/v1/query_exemplars")) {
        assertThat(asap.get(route).data().asText()).isEqualTo(route);
      }
      assertThat(asap.post("/api/v1/admin/tsdb/delete_series").status()).isEqualTo(404);
      assertThat(asap.get("/api/v1/label/__name__/values").data())
          .hasToString("[\"c\",\"g\",\"old\"]");

      silent = true;
      assertOnlyLocalAnswers(asap, "timeout");
      mock.stop(0);
      assertOnlyLocalAnswers(asap, "unavailable");
    }
  }

  private void assertOnlyLocalAnswers(Served asap, String errorType) throws Exception {
    Api.Result old = asap.query(COUNT, T + 130 * MINUTE);
    assertThat(old.status()).isEqualTo(503);
    assertThat(old.json().get("errorType").asText()).isEqualTo(errorType);
    Api.Result names = asap.get("/api/v1/label/__name__/values");
    assertThat(names.data()).hasToString("[\"c\",\"g\"]");
    assertThat(names.json().get("warnings")).hasSize(1);
    write(asap, 130, 131);
    assertThat(asap.query("count_over_time(g[5m])", T + 131 * MINUTE).value()).isEqualTo(20);
  }
}
