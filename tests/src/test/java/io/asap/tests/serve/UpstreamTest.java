package io.asap.tests.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server beside a real Prometheus, which is given hours of samples in a moment. */
class UpstreamTest {
  private static final long T = 1_700_000_040_000L;
  private static final long MINUTE = 60_000;
  private static final String COUNT = "count_over_time(c[1h])";
  private static final List<String> QUERIES =
      List.of(
          COUNT,
          "up",
          "sum by (job) (increase(c[1h]))",
          "rate(c{job=\"a\"}[2m])",
          "count_over_time(up[10m:])",
          "absent(nothing)",
          "g{site=\"eu\"} or g");
  private static final String WORKLOAD = workload(QUERIES);
  private static final String CONFIG =
      "global: {evaluation_interval: 15s, external_labels: {site: eu}}";

  @TempDir Path folder;
  private final Samples history = new Samples();
  private Peer prometheus;

  private static String workload(List<String> queries) {
    return queries.stream()
        .map("{promql: '%s', history: 30m}"::formatted)
        .collect(joining(", ", "{deployment: {raw_retention: 10m}, queries: [", "]}"));
  }

  /**
   * Samples lie on the edges of windows. Target b dies after 152 minutes, and every 20 minutes a
   * pod is replaced, whose counter starts near zero.
   */
  @BeforeEach
  void start() throws Exception {
    for (int i = 0; i < 1440; i++) {
      long time = T + 15_000L * i;
      history.add(time, 1, "up", "job", "a").add(time + 137, i < 608 ? 1 : 0, "up", "job", "b");
      history
          .add(time, 3 + 15 * (i % 80), "c", "job", "a", "pod", "p" + i / 80)
          .add(time, i % 7, "g");
      if (i % 80 == 0 && i > 0) {
        history.add(time, Samples.STALE, "c", "job", "a", "pod", "p" + (i / 80 - 1));
      }
      if (i <= 608) {
        history.add(time + 137, i < 608 ? 1e6 + 15 * i : Samples.STALE, "c", "job", "b");
      }
    }
    prometheus = Peer.prometheus(folder, CONFIG, "--query.lookback-delta=3m");
  }

  @AfterEach
  void stop() throws InterruptedException {
    if (prometheus != null) {
      prometheus.close();
    }
  }

  private Served serve(Object... options) throws Exception {
    return serveAt(prometheus.url(), options);
  }

  private Served serveAt(String url, Object... options) throws Exception {
    return new Served(
        folder,
        WORKLOAD,
        ObjectArrays.concat(new Object[] {"--upstream", url}, options, Object.class));
  }

  private static long at(int minute) {
    return T + minute * MINUTE;
  }

  private Samples minutes(int from, int to) {
    return history.between(at(from) + 1, at(to));
  }

  private void scrape(int from, int to) throws Exception {
    for (int minute = from; minute < to; minute += 10) {
      prometheus.write(minutes(minute, Math.min(to, minute + 10)));
    }
  }

  /** Asks each query now and as a graph, and returns the paths that they took. */
  private Set<String> compare(Served asap, int minute) throws Exception {
    Set<String> paths = new HashSet<>();
    for (String query : QUERIES) {
      long time = at(minute);
      paths.add(asap.query(query, time).assertSameAs(prometheus.query(query, time), query).path());
      paths.add(
          asap.range(query, time - 30 * MINUTE, time, 7_500)
              .assertSameAs(prometheus.range(query, time - 30 * MINUTE, time, 7_500), query)
              .path());
    }
    return paths;
  }

  private void awaitPlan(Served asap, int minute) throws Exception {
    asap.awaitLogged("the plan's answers", () -> compare(asap, minute).equals(Set.of("plan")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void followsWithNoSenderByRemoteReadOrByQueries(boolean hasRemoteRead) throws Exception {
    scrape(0, 150);
    try (Gateway gateway = new Gateway(prometheus)) {
      gateway.hasRemoteRead = hasRemoteRead;
      try (Served asap = serveAt(gateway.url(), "--no-learn")) {
        awaitPlan(asap, 150);
        // What is newer than the last read is fetched for the request that needs it.
        for (int minute = 152; minute < 163; minute += 2) {
          scrape(minute - 2, minute);
          assertThat(compare(asap, minute)).containsExactly("plan");
        }
        Api.Result old = asap.query(COUNT, at(62));
        assertThat(old.assertSameAs(prometheus.query(COUNT, at(62)), COUNT).path())
            .isEqualTo("upstream");
        assertThat(old.reason()).startsWith("{__name__=\"c\"} is not held from ");
        assertThat(asap.query("other", at(160)).reason())
            .isEqualTo("the plan does not read {__name__=\"other\"}");
        assertThat(asap.messages()).containsPattern("\\d\\d:\\d\\d:\\d\\d\\S*Z a backfill begins");
        assertThat(asap.messages().contains("read by its query API")).isNotEqualTo(hasRemoteRead);
      }
    }
  }

  @Test
  void aSenderThatPausesWhileATargetDiesChangesNoAnswer() throws Exception {
    scrape(0, 150);
    try (Served asap = serve()) {
      asap.write(minutes(149, 150));
      awaitPlan(asap, 150);
      scrape(150, 154);
      // One of two senders goes on.
      asap.write(minutes(150, 154).only(series -> "a".equals(series.get("job"))));
      assertThat(compare(asap, 153)).containsExactly("plan");
      assertThat(asap.query("up{job='b'}", at(153)).value()).isZero();
      scrape(154, 175);
      compare(asap, 175);
      asap.write(minutes(174, 175));
      awaitPlan(asap, 175);
    }
  }

  @Test
  void seriesThatASenderWithholdsAreNotCopiedAndNotMissed() throws Exception {
    prometheus.reconfigure(
        CONFIG
            + "\nremote_write: [{url: 'http://127.0.0.1:%d/absent'}]".formatted(prometheus.port));
    scrape(0, 150);
    try (Served asap = serve()) {
      asap.write(
          minutes(149, 150)
              .only(series -> !"b".equals(series.get("job")) || series.containsValue("up")));
      Api.await("up", () -> asap.query("up", at(150)).path().equals("plan"));
      assertThat(compare(asap, 150)).containsExactlyInAnyOrder("plan", "upstream");
      assertThat(asap.metric("asap_active_series")).isEqualTo(4);
      prometheus.close();
      assertThat(asap.get("/api/v1/series", "match[]", "c{job='b'}").data()).isEmpty();
    }
  }

  @Test
  void aSenderThatChangesLabelsAddsNoSeries() throws Exception {
    scrape(0, 150);
    try (Served asap = serve()) {
      awaitPlan(asap, 150);
      scrape(150, 152);
      asap.write(minutes(150, 152).add(at(151), 7, "g", "relabelled", "yes"));
      compare(asap, 152);
      awaitPlan(asap, 152);
      assertThat(asap.messages()).contains("was sent, but the upstream does not have it");
    }
  }

  @Test
  void aFolderIsNotServedForAnotherUpstream() throws Exception {
    Path data = folder.resolve("data");
    scrape(0, 150);
    try (Served asap = serve("--data-dir", data)) {
      awaitPlan(asap, 150);
    }
    assertThatThrownBy(() -> serve("--data-dir", data, "--upstream-header", "X-Scope-OrgID=other"))
        .hasMessageContaining("or of another tenant there; name another --data-dir");
    prometheus.close();
    prometheus = Peer.prometheus(folder, CONFIG);
    history.add(at(149), 1, "up", "job", "elsewhere");
    for (int minute = 0; minute < 150; minute += 10) {
      prometheus.write(minutes(minute, minute + 10).only(series -> !"b".equals(series.get("job"))));
    }
    try (Served asap = serve("--data-dir", data)) {
      awaitPlan(asap, 150);
    }
  }

  @Test
  void aLongRequestIsPassedOn() throws Exception {
    scrape(140, 150);
    String query =
        IntStream.range(0, 3000)
            .mapToObj(i -> "job" + i)
            .collect(joining("|", "up{job=~'a|", "'}"));
    try (Served asap = new Served(folder, "", "--upstream", prometheus.url())) {
      assertThat(asap.range(query, at(150), at(150), MINUTE).points()).hasSize(1);
    }
  }

  @Test
  void aSeriesWithItsOwnExternalLabelKeepsIt() throws Exception {
    history
        .add(at(100), 5, "g", "site", "eu", "own", "yes")
        .add(at(149), 6, "g", "site", "eu", "own", "yes");
    scrape(0, 150);
    try (Served asap = serve()) {
      asap.write(new Samples().add(at(150), 3, "g", "site", "eu"));
      awaitPlan(asap, 150);
      assertThat(asap.query("g{site='eu'}", at(150)).value()).isEqualTo(6);
    }
  }

  @Test
  void anotherReplicaAndALateSampleOfAnotherMetricChangeNothing() throws Exception {
    scrape(0, 150);
    try (Served asap = serve()) {
      awaitPlan(asap, 150);
      asap.write(new Samples().add(at(150) - 4000, 9, "c", "job", "b", "site", "us"));
      asap.write(new Samples().add(at(150), 1, "other", "site", "eu"));
      assertThat(asap.offer(new Samples().add(at(150) - 615_000, 1, "other", "site", "eu")).body())
          .contains("too late");
      assertThat(compare(asap, 150)).containsExactly("plan");
    }
  }

  @Test
  void historyThatTheUpstreamHasLostIsNeverAnsweredShortInSilence() throws Exception {
    Path data = folder.resolve("data");
    scrape(0, 150);
    double whole = prometheus.query("sum(" + COUNT + ")", at(150)).value();
    try (Served asap = serve("--data-dir", data)) {
      awaitPlan(asap, 150);
    }
    prometheus.wipe();
    scrape(170, 180);

    try (Served asap = serve("--data-dir", data, "--audit", 1)) {
      Api.await(
          "an answer",
          () -> {
            Api.Result result = asap.query(COUNT, at(180));
            assertThat(result.path()).isNotEqualTo("upstream");
            return result.status() == 200;
          });
      assertThat(asap.query("sum(" + COUNT + ")", at(150)).value()).isEqualTo(whole);
      assertThat(asap.query(COUNT, at(180)).warnings())
          .contains("are missing from 2023-11-15T00:43:00Z");
      Api.Result unsupported = asap.query("histogram_count(c) or " + COUNT, at(180));
      assertThat(unsupported.path()).isEqualTo("upstream");
      assertThat(unsupported.warnings()).contains("lacks the samples before 2023-11-15T01:0");
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isZero();

      // Another plan reads fewer series, and knows of the gap at once.
      String part = "count_over_time(c{job=\"a\"}[1h])";
      assertThat(asap.reload(workload(List.of(part))).status()).isEqualTo(200);
      Api.await("an answer", () -> asap.query(part, at(180)).status() == 200);
      assertThat(asap.query(part, at(180)).warnings())
          .contains("are missing from 2023-11-15T00:43:00Z");
    }
  }

  @Test
  void aLongerRangeAndANewMetricAreFilledAfterAReload() throws Exception {
    history.add(at(10), 4, "late").add(at(149), 5, "late");
    scrape(0, 150);
    List<String> more = List.of("count_over_time(c[2h])", "sum_over_time(late[140m])");
    try (Served asap = serve("--no-learn")) {
      awaitPlan(asap, 150);
      assertThat(
              asap.reload(workload(ImmutableList.copyOf(Iterables.concat(QUERIES, more)))).status())
          .isEqualTo(200);
      for (String query : more) {
        Api.Result expected = prometheus.query(query, at(150));
        Api.await(
            query,
            () -> asap.query(query, at(150)).assertSameAs(expected, query).path().equals("plan"));
      }
      awaitPlan(asap, 150);
      assertThat(asap.messages()).contains("the plan has changed (reload): 9 queries");
    }
  }

  @Test
  void withNoFileItLearnsWhatToFollow() throws Exception {
    scrape(0, 150);
    try (Served asap = new Served(folder, "", "--upstream", prometheus.url())) {
      awaitPlan(asap, 150);
      String other = "rate(c{job=\"b\"}[2m])";
      Api.Result expected = prometheus.query(other, at(150));
      Api.await(
          other,
          () -> asap.query(other, at(150)).assertSameAs(expected, other).path().equals("plan"));
    }
  }

  @Test
  void theAuditFindsHistoryThatWasDeletedUpstream() throws Exception {
    scrape(0, 150);
    try (Served asap = serve("--audit", 1)) {
      awaitPlan(asap, 150);
      Api.await("an audit", () -> asap.metric("asap_audits_total{outcome=\"equal\"}") > 10);
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isZero();
      prometheus.post(
          "/api/v1/admin/tsdb/delete_series",
          "match[]",
          "c{job='b'}",
          "start",
          Api.seconds(at(100)),
          "end",
          Api.seconds(at(110)));
      Api.await(
          "the mending",
          () -> asap.query(COUNT, at(150)) != null && asap.messages().contains("read again, and"));
      awaitPlan(asap, 150);
      assertThat(asap.metric("asap_audits_total{outcome=\"different\"}")).isPositive();
      assertThat(asap.messages()).contains("is 240.0 here, and 200.0 upstream");
    }
  }

  @Test
  void nativeHistogramsAreLeftToTheUpstream() throws Exception {
    String query = "histogram_quantile(0.9, sum(rate(lat[5m])))";
    try (Peer modern = Peer.prometheus(folder, "", "--enable-feature=native-histograms");
        Served asap =
            new Served(
                folder,
                "queries: [{promql: '%s'}, {promql: up}]".formatted(query),
                "--upstream",
                modern.url())) {
      modern.write(minutes(140, 150));
      for (long time : List.of(at(149), at(150))) {
        assertThat(modern.send(modern.writing(Samples.histogram("lat", time))).status())
            .isEqualTo(204);
      }
      Api.await(
          "the reason",
          () ->
              asap.query(query, at(150))
                  .assertSameAs(modern.query(query, at(150)), query)
                  .reason()
                  .contains("native histograms"));
    }
  }

  @Test
  void credentialsComeFromFilesAndADenialSaysSo() throws Exception {
    scrape(140, 150);
    try (Gateway gateway = new Gateway(prometheus)) {
      gateway.required.putAll(Map.of("X-Scope-OrgID", "team", "Authorization", "Bearer s3cret"));
      try (Served asap = serveAt(gateway.url())) {
        assertThat(asap.query("up", at(150)).body())
            .contains("access denied; give --upstream-token-file");
        assertThat(asap.messages()).containsOnlyOnce("HTTP 401");
      }
      Path secret = Files.writeString(folder.resolve("secret"), "s3cret\n");
      try (Served asap =
          serveAt(
              gateway.url(),
              "--upstream-header",
              "X-Scope-OrgID=team",
              "--upstream-token-file",
              secret,
              "--statistics-from",
              gateway.url())) {
        awaitPlan(asap, 150);
      }
      gateway.required.put("Authorization", "Basic bWU6czNjcmV0");
      try (Served asap =
          serveAt(
              gateway.url().replace("//", "//me@"),
              "--upstream-header",
              "X-Scope-OrgID=team",
              "--upstream-password-file",
              secret)) {
        assertThat(asap.query("up", at(150)).vector()).hasSize(2);
        assertThat(asap.messages()).doesNotContain("s3cret");
      }
    }
  }

  @Test
  void requestsArePassedOnWhileItStarts() throws Exception {
    scrape(140, 150);
    Api starting = new Api(Api.freePort());
    try (Gateway gateway = new Gateway(prometheus)) {
      gateway.status = new CountDownLatch(1);
      FutureTask<Served> start =
          new FutureTask<>(
              () -> new Served(starting.port, folder, WORKLOAD, "--upstream", gateway.url()));
      new Thread(start).start();
      Api.await("the port", () -> starting.get("/-/healthy").status() == 200);
      assertThat(starting.get("/-/ready").status()).isEqualTo(503);
      assertThat(starting.offer(minutes(149, 150)).status()).isEqualTo(503);
      Api.Result passed =
          starting.query("up", at(150)).assertSameAs(prometheus.query("up", at(150)), "up");
      assertThat(passed.reason()).contains("starting");
      gateway.status.countDown();
      try (Served asap = start.get()) {
        assertThat(asap.get("/-/ready").status()).isEqualTo(200);
      }
    }
  }

  @Test
  void itStartsFromItsFolderWhileTheUpstreamIsDownAndSaysSo() throws Exception {
    Object[] options = {
      "--data-dir", folder.resolve("data"), "--statistics-from", prometheus.url()
    };
    scrape(0, 150);
    Api.Result before = prometheus.query(COUNT, at(148));
    try (Served asap = serve(options)) {
      awaitPlan(asap, 150);
      assertThat(asap.get("/api/v1/rules").path()).isEqualTo("upstream");
      assertThat(asap.post("/api/v1/admin/tsdb/delete_series").status()).isEqualTo(404);
      asap.awaitBackfill();
    }
    prometheus.close();
    try (Served asap = serve(options)) {
      assertThat(asap.query(COUNT, at(148)).assertSameAs(before, COUNT).path()).isEqualTo("plan");
      Api.Result edge = asap.query(COUNT, at(152));
      assertThat(edge.status()).isEqualTo(503);
      assertThat(edge.json().get("error").asText())
          .startsWith("the upstream " + prometheus.url() + " is down");
      assertThat(asap.messages()).contains("going on with the plan").containsOnlyOnce(" is down");
      assertThat(asap.metric("asap_upstream_up")).isZero();
      assertThat(asap.get("/api/v1/label/__name__/values").warnings()).contains("left out");
      prometheus.start();
      scrape(150, 152);
      awaitPlan(asap, 152);
    }
  }

  @Test
  void followsVictoriaMetrics() throws Exception {
    List<String> queries = List.of("count_over_time(c[1h])", "max_over_time(g[5m])");
    long shift = (System.currentTimeMillis() - at(154)) / MINUTE * MINUTE + 11;
    try (Peer victoria = Peer.victoriaMetrics(folder)) {
      victoria.write(minutes(0, 153).shifted(shift));
      victoria.get("/internal/force_flush");
      try (Served asap = new Served(folder, workload(queries), "--upstream", victoria.url())) {
        scrape(0, 153);
        for (String query : queries) {
          Api.await(query, () -> asap.query(query, at(153) + shift - 1).path().equals("plan"));
          assertThat(asap.query(query, at(153) + shift - 1).vector())
              .isEqualTo(prometheus.query(query, at(153) - 1).vector());
        }
        assertThat(asap.query("c{job='b'}", at(151) + shift).vector()).hasSize(1);
        assertThat(asap.query("c{job='b'}", at(153) + shift - 1).vector()).isEmpty();
      }
    }
  }
}
