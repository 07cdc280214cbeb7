package io.asap.tests.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server beside a real Prometheus that scrapes real exporters, while things go wrong. */
class LivePrometheusTest {
  private static final String OLD = "sum(count_over_time(node_load1[1d]))";
  private static final List<String> QUERIES =
      List.of(
          "up",
          "node_load1",
          "sum by (instance, mode) (rate(node_cpu_seconds_total[3s]))",
          "count_over_time(go_goroutines[5m])",
          "max_over_time(go_memstats_alloc_bytes[20s])",
          OLD);
  private static final String WORKLOAD =
      QUERIES.stream()
          .map("{promql: '%s'}"::formatted)
          .collect(
              joining(
                  ", ", "{defaults: {every: 1s, history: 1m, any_time: true}, queries: [", "]}"));

  @TempDir Path folder;
  private Peer prometheus;
  private Served asap;

  @AfterEach
  void stop() throws InterruptedException {
    if (asap != null) {
      asap.close();
    }
    if (prometheus != null) {
      prometheus.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyAnswerIsPrometheusOwn(boolean sends) throws Exception {
    try (Peer steady = Peer.nodeExporter(folder);
        Peer doomed = Peer.nodeExporter(folder)) {
      int port = Api.freePort();
      String silent =
          """
          global: {scrape_interval: 500ms, external_labels: {site: eu}}
          scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:%d', '127.0.0.1:%d']}]}]
          """
              .formatted(steady.port, doomed.port);
      String sender =
          "remote_write: [{url: 'http://127.0.0.1:%d/api/v1/write', queue_config: {batch_send_deadline: 200ms, max_backoff: 200ms}}]"
              .formatted(port);
      String config = sends ? silent + sender : silent;
      prometheus = Peer.prometheus(folder, config);
      Object[] options = {
        "--upstream", prometheus.url(), "--data-dir", folder.resolve("data"), "--audit", 0.5
      };
      asap = new Served(port, folder, WORKLOAD, options);
      Api.await(
          "scrapes",
          () -> prometheus.query("node_load1", System.currentTimeMillis()).vector().size() == 2);
      compareUntilPlanned();

      prometheus.reconfigure(silent);
      doomed.close();
      Api.await(
          "the death",
          () ->
              compare() != null
                  && prometheus.query("min(up)", System.currentTimeMillis()).value() == 0);
      compareUntilPlanned();
      prometheus.reconfigure(config);
      compareUntilPlanned();
      assertThat(asap.metric("asap_audits_total{outcome=\"equal\"}")).isPositive();
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isZero();

      asap.close();
      doomed.start();
      asap = new Served(port, folder, WORKLOAD, options);
      compareUntilPlanned();

      prometheus.close();
      prometheus.start();
      long restart = System.currentTimeMillis();
      Api.await(
          "scrapes",
          () ->
              compare() != null
                  && 1000
                          * prometheus
                              .query("min(timestamp(up))", System.currentTimeMillis())
                              .value()
                      > restart);
      compareUntilPlanned();
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isZero();
      assertThat(asap.metric("asap_samples_total{outcome=\"duplicate\"}") > 0).isEqualTo(sends);

      // The first blocks move the beginning of its history, and the second lie within it.
      addOldSamples(20);
      Api.await(OLD, () -> isPlannedAndRight(OLD));
      double found = asap.metric("asap_audits_total{outcome=\"different\"}");
      addOldSamples(19);
      Api.await(OLD, () -> isPlannedAndRight(OLD));
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isGreaterThan(found);
      compareUntilPlanned();
    }
  }

  private void addOldSamples(int hoursAgo) throws Exception {
    long first = System.currentTimeMillis() / 1000 - 3600L * hoursAgo;
    prometheus.addBlocks(
        LongStream.range(0, 100)
            .mapToObj(i -> "node_load1{job=\"old\"} 1 %d\n".formatted(first + 15 * i))
            .collect(joining()));
  }

  private boolean isPlannedAndRight(String query) throws Exception {
    long time = System.currentTimeMillis() - 1000;
    Api.Result answer = asap.query(query, time);
    return answer.path().equals("plan") && answer.value() == prometheus.query(query, time).value();
  }

  private void compareUntilPlanned() throws Exception {
    int[] rounds = {0};
    Api.await("the plan's answers", () -> compare().equals(Set.of("plan")) && ++rounds[0] >= 4);
  }

  /**
   * Asks each query for the present. A scrape may be stored meanwhile, so Prometheus is asked
   * before and after, and judges if it stayed the same.
   */
  private Set<String> compare() throws Exception {
    Set<String> paths = new HashSet<>();
    for (String query : QUERIES) {
      long time = System.currentTimeMillis();
      Api.Result before = prometheus.query(query, time);
      Api.Result answer = asap.query(query, time);
      if (before.points().equals(prometheus.query(query, time).points())) {
        paths.add(answer.assertSameAs(before, query).path());
      }
    }
    return paths;
  }
}
