package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server between a real Prometheus, {@code promtool} and {@code vmalert}. */
class PeersTest {
  private static final String PROGRAMS = System.getProperty("asap.peers", "");
  private static final String QUANTILE = "quantile_over_time(0.9, latency[8s])";
  private static final List<String> EXACT =
      List.of(
          "sum by (code) (rate(requests_total[8s]))",
          "count_over_time(requests_total[8s])",
          "max_over_time(latency[8s])",
          "{__name__=~'flicker|up|latency'}");
  private static final String WORKLOAD =
      """
      statistics: {latency: {series: 100, scrape_interval: 1ms}}
      defaults: {every: 1s, history: 1m}
      queries: [{promql: '%s'}, {promql: '%s'}, {promql: '%s', accuracy: {relative: 0.02}}]
      """
          .formatted(EXACT.get(0), EXACT.get(1), QUANTILE);

  @TempDir Path folder;
  private final List<Process> processes = new ArrayList<>();

  @BeforeEach
  void needsThePrograms() {
    assumeTrue(
        !PROGRAMS.isEmpty(), "-Dasap.peers names no folder with prometheus, promtool and vmalert");
  }

  @AfterEach
  void stop() throws InterruptedException {
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
  }

  private Process start(String program, String... args) throws IOException {
    Process process =
        new ProcessBuilder(Lists.asList(Path.of(PROGRAMS, program).toString(), args))
            .redirectError(folder.resolve(program + ".log").toFile())
            .start();
    processes.add(process);
    return process;
  }

  private static HttpServer exporter() throws IOException {
    Random random = new Random(1);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/metrics",
        exchange -> {
          // Prometheus 2 closes both ends of a window, so no sample lies on a whole second.
          long now = System.currentTimeMillis() | 1;
          String text =
              "requests_total{code=\"200\"} %d %d\nrequests_total{code=\"500\"} %d %d\nlatency %s %d\n"
                      .formatted(now, now, now / 7, now, Math.exp(random.nextGaussian()), now)
                  + (random.nextBoolean() ? "flicker 1\n" : "");
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
          }
        });
    server.start();
    return server;
  }

  private void startPrometheus(Api prometheus, HttpServer exporter, int asapPort) throws Exception {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
            global: {scrape_interval: 250ms, external_labels: {site: eu}}
            scrape_configs: [{job_name: test, static_configs: [{targets: ['127.0.0.1:%d']}]}]
            remote_write:
              - url: http://127.0.0.1:%d/api/v1/write
                queue_config: {batch_send_deadline: 100ms, max_backoff: 200ms}
                metadata_config: {send_interval: 1s}
            """
                .formatted(exporter.getAddress().getPort(), asapPort));
    start(
        "prometheus",
        "--config.file=" + config,
        "--storage.tsdb.path=" + folder.resolve("tsdb"),
        "--storage.remote.flush-deadline=100ms",
        "--web.listen-address=127.0.0.1:" + prometheus.port);
    Api.await("Prometheus", () -> prometheus.get("/-/ready").status() == 200);
  }

  @Test
  void withNoUpstreamItAnswersFromWhatPrometheusSends() throws Exception {
    HttpServer exporter = exporter();
    int port = Api.freePort();
    Api prometheus = new Api(Api.freePort());
    Object[] alone = {"--external-label", "site=eu"};
    try {
      try (Served asap = new Served(port, folder, WORKLOAD, alone)) {
        startPrometheus(prometheus, exporter, port);
        Api.await("scrapes", () -> asap.metric("asap_samples_total{outcome=\"taken\"}") > 80);
        compare(asap, prometheus);
        assertThat(asap.metric("asap_refused_requests_total{code=\"400\"}")).isZero();
      }
    } finally {
      exporter.stop(0);
    }
  }

  /** Compares the answers at the next whole second, once its samples have arrived. */
  private void compare(Served asap, Api prometheus) throws Exception {
    long time = (System.currentTimeMillis() / 1000 + 1) * 1000;
    Api.await(
        "writes", () -> 1000 * asap.metric("asap_newest_sample_timestamp_seconds") > time + 500);
    for (String query : Iterables.concat(EXACT, List.of(QUANTILE))) {
      Map<JsonNode, Double> expected = promtool(prometheus, query, time);
      Map<JsonNode, Double> actual = promtool(asap, query, time);
      assertThat(actual.keySet()).as(query).isNotEmpty().isEqualTo(expected.keySet());
      expected.forEach(
          (series, value) ->
              assertThat(actual.get(series))
                  .as(query)
                  .isCloseTo(value, withinPercentage(query.equals(QUANTILE) ? 2 : 1e-7)));
    }
    assertThat(asap.metric("asap_answers_total{path=\"plan\"}")).isEqualTo(3);
    assertThat(asap.metric("asap_answers_total{path=\"upstream\"}")).isZero();
  }

  private Map<JsonNode, Double> promtool(Api server, String query, long time) throws Exception {
    Process process =
        start(
            "promtool",
            "query",
            "instant",
            "-o",
            "json",
            "--time",
            Api.seconds(time),
            server.url(),
            query);
    JsonNode result = Api.JSON.readTree(process.getInputStream());
    assertThat(process.waitFor()).as(Files.readString(folder.resolve("promtool.log"))).isZero();
    return Api.vector(result);
  }

  @Test
  void vmalertEvaluatesSlothRules() throws Exception {
    String corpus = System.getProperty("asap.corpus", "");
    Path original = Path.of(corpus, "rules/sloth/getting-started.yml");
    assumeTrue(Files.exists(original), "-Dasap.corpus names no corpus");
    try (Served asap = new Served(folder, Files.readString(original))) {
      // A fifth of the requests fail, which burns the error budget fast enough for a page.
      long now = System.currentTimeMillis();
      Samples samples = new Samples();
      String metric = "http_request_duration_seconds_count";
      for (long age = 7_200_000; age >= 0; age -= 15_000) {
        double seconds = (now - age) / 1e3;
        samples.add(now - age, 4 * seconds, metric, "job", "myservice", "code", "200");
        samples.add(now - age, seconds, metric, "job", "myservice", "code", "500");
      }
      asap.write(samples);
      Api vmalert = new Api(Api.freePort());
      start(
          "vmalert",
          "-rule=" + original,
          "-datasource.url=" + asap.url(),
          "-remoteWrite.url=" + asap.url(),
          "-remoteWrite.flushInterval=100ms",
          // No Alertmanager is running, so the notifications get a 404 from the server under test.
          "-notifier.url=" + asap.url(),
          "-evaluationInterval=1s",
          "-httpListenAddr=127.0.0.1:" + vmalert.port);
      for (String recorded : List.of("ALERTS{alertstate='firing'}", "slo:period_burn_rate:ratio")) {
        Api.await(
            recorded, () -> !asap.query(recorded, System.currentTimeMillis()).vector().isEmpty());
      }
      assertThat(asap.query("slo:sli_error:ratio_rate1h", System.currentTimeMillis()).value())
          .isCloseTo(0.2, within(1e-6));
      assertThat(asap.metric("asap_answers_total{path=\"plan\"}")).isPositive();
      assertThat(vmalert.get("/api/v1/rules").data().findValuesAsText("lastError"))
          .isNotEmpty()
          .containsOnly("");
    }
  }
}
