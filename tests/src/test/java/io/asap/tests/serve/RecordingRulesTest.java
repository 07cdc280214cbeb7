package io.asap.tests.serve;

import static io.asap.tests.serve.Api.JSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Deploys an export in a real Prometheus, over three hours with restarts, replaced pods and an
 * incident. The test plays the ruler for that past: it asks each rule at its ticks, and writes the
 * result back.
 */
class RecordingRulesTest {
  private static final long MINUTE = 60_000;
  private static final long NOW = System.currentTimeMillis() / MINUTE * MINUTE;
  private static final long START = NOW - 180 * MINUTE;
  private static final long END = NOW + 10 * MINUTE;
  private static final long PHASE = 7_002;

  private static final String RULES =
      """
      groups:
        - name: api
          rules:
            - record: job:errors:ratio
              expr: sum by (job) (rate(requests_total{code="500"}[5m])) / sum by (job) (rate(requests_total[5m]))
            - alert: Errors
              expr: |
                sum by (job) (rate(requests_total{code="500"}[5m]))
                  / sum by (job) (rate(requests_total[5m])) > 0.2
        - name: budget
          rules:
            - alert: Burn
              expr: sum by (job) (rate(requests_total{code="500"}[1h])) / sum by (job) (rate(requests_total[1h])) > 0.12
            - record: job:requests:increase1h
              expr: sum by (job) (increase(requests_total[1h] offset 5m))
      """;

  private static final String DASHBOARD =
      """
      {"title": "API", "refresh": "30s", "time": {"from": "now-1h", "to": "now"},
       "templating": {"list": [{"name": "job", "type": "query", "current": {"value": "j0"}}]},
       "panels": [
        {"title": "a", "targets": [{"expr": "sum by (code) (rate(requests_total{job=~\\"$job\\"}[5m]))"}]},
        {"title": "b", "targets": [{"expr": "count(requests_total{job!~\\"$job\\"}) / count(requests_total)"}]},
        {"title": "c", "targets": [{"expr": "max by (job) (requests_total{job=~\\"$job\\"} offset 2m) > 0"}]},
        {"title": "d", "targets": [{"expr": "sum(rate(requests_total{job=~\\"$job\\"}[$__rate_interval]))"}]},
        {"title": "e", "targets": [{"expr": "sum(rate(bursts_total[$__rate_interval]))"}]}]}
      """;

  @TempDir Path folder;

  @Test
  void anExportKeepsItsPromises() throws Exception {
    Path rules = Files.writeString(folder.resolve("rules.yaml"), RULES);
    Path dashboard = Files.writeString(folder.resolve("api.json"), DASHBOARD);
    Path out = folder.resolve("out");
    String config = "storage: {tsdb: {out_of_order_time_window: 1d}}\n";
    try (Peer prometheus = Peer.prometheus(folder, config)) {
      prometheus.write(history());
      String report =
          Asap.succeed(
                  "export",
                  rules,
                  dashboard,
                  "--to=prometheus",
                  "--output",
                  out,
                  "--statistics-from",
                  prometheus.url(),
                  "--measured-error=0.1")
              .out();
      assertThat(report)
          .as(report)
          .contains(
              "Rewritten, exact: 2 queries", "last tick: 3 queries", "measured error: 3 queries")
          .containsPattern("api/e .* left alone: recorded parts");
      assertThat(verify(prometheus, out).out())
          .contains("7 of 8 rewritten queries; 1 had no answer", "not deployed");

      // The readers must wait until the history is filled.
      List<YamlValue> added = groups(out.resolve("asap.rules.yaml"));
      record(prometheus, added, NOW - 20 * MINUTE, END);
      Asap early = verify(prometheus, out);
      assertThat(early.status()).isEqualTo(1);
      assertThat(early.out()).contains("not whole");
      record(prometheus, added, START, NOW - 20 * MINUTE);
      record(prometheus, groups(out.resolve("rules.yaml")), START, END);
      Asap ready = verify(prometheus, out);
      assertThat(ready.out())
          .as(ready.out())
          .contains("7 of 8 rewritten queries; 1 had no answer", "The readers can be switched");
      assertThat(ready.status()).isZero();

      checkRules(prometheus, expressions(rules), expressions(out.resolve("rules.yaml")));
      checkPanels(
          prometheus, JSON.readTree(DASHBOARD), JSON.readTree(out.resolve("api.json").toFile()));
      prometheus.reconfigure(
          config
              + "rule_files: [%s, %s]\n"
                  .formatted(out.resolve("asap.rules.yaml"), out.resolve("rules.yaml")));
      assertThat(prometheus.get("/api/v1/rules").data().get("groups")).hasSize(added.size() + 2);

      // A rule that records something else is found, although its history is whole.
      Path manifest = out.resolve("asap.manifest");
      Files.writeString(
          manifest, Files.readString(manifest).replace("max by (job)", "min by (job)"));
      Asap changed = verify(prometheus, out);
      assertThat(changed.status()).isEqualTo(1);
      assertThat(changed.err()).contains("failed for api/c");
    }
  }

  @Test
  void aSharedRuleThatRecordsSomethingElseIsFound() throws Exception {
    Path rules = Files.writeString(folder.resolve("rules.yaml"), RULES);
    Path out = folder.resolve("out");
    try (Peer prometheus =
        Peer.prometheus(folder, "storage: {tsdb: {out_of_order_time_window: 1d}}\n")) {
      prometheus.write(history());
      Asap.succeed(
          "export",
          rules,
          "--to=prometheus",
          "--output",
          out,
          "--statistics-from",
          prometheus.url());
      assertThat(verify(prometheus, out).status()).isZero();

      Path copy = out.resolve("rules.yaml");
      Files.writeString(copy, Files.readString(copy).replace("expr: 'sum by", "expr: '2 + sum by"));
      record(prometheus, groups(copy), NOW - 20 * MINUTE, END);
      Asap changed = verify(prometheus, out);
      assertThat(changed.err()).contains("failed for job:errors:ratio");
      assertThat(changed.status()).isEqualTo(1);
    }
  }

  private static Asap verify(Peer prometheus, Path out) {
    return Asap.run("verify", out, "--against", prometheus.url());
  }

  private static void checkRules(Peer prometheus, List<String> originals, List<String> copies)
      throws Exception {
    assertThat(copies).hasSize(4).allMatch(copy -> copy.contains("asap:"));
    long first = START + 70 * MINUTE + PHASE;
    for (int exact = 0; exact < 2; exact++) {
      Api.Result wanted = prometheus.range(originals.get(exact), first, NOW, MINUTE);
      assertThat(wanted.points()).isNotEmpty();
      prometheus
          .range(copies.get(exact), first, NOW, MINUTE)
          .assertSameAs(wanted, copies.get(exact));
    }
    // Another group ticks at another time than the parts do.
    long other = first + 40_000;
    DoubleSummaryStatistics fired = times(prometheus.range(originals.get(2), other, NOW, MINUTE));
    DoubleSummaryStatistics fires = times(prometheus.range(copies.get(2), other, NOW, MINUTE));
    assertThat(fired.getCount()).isBetween(10L, 90L);
    assertThat(fires.getMin()).isCloseTo(fired.getMin(), within(60.001));
    assertThat(fires.getMax()).isCloseTo(fired.getMax(), within(60.001));
    assertClose(
        prometheus.range(copies.get(3), other, NOW, MINUTE),
        prometheus.range(originals.get(3), other, NOW, MINUTE));
  }

  /** Values that the export never saw are asked too, 20 s after each tick. */
  private static void checkPanels(Peer prometheus, JsonNode original, JsonNode copy)
      throws Exception {
    for (String job : List.of("j0", "(j1|j2)")) {
      for (int panel = 0; panel < 4; panel++) {
        String place = "/panels/" + panel + "/targets/0/expr";
        UnaryOperator<String> fill =
            text -> text.replace("$job", job).replace("$__rate_interval", "2m");
        String rewritten = fill.apply(copy.at(place).asText());
        assertThat(rewritten).contains("asap:");
        long tick = NOW - 120 * MINUTE + PHASE;
        Api.Result wanted =
            prometheus.range(fill.apply(original.at(place).asText()), tick, NOW + PHASE, 30_000);
        if (panel == 3) {
          assertClose(prometheus.range(rewritten, tick, NOW + PHASE, 30_000), wanted);
          continue;
        }
        Map<List<Object>, Double> later =
            prometheus.range(rewritten, tick + 20_000, NOW + PHASE + 20_000, 30_000).points();
        assertThat(later).isNotEmpty().hasSameSizeAs(wanted.points());
        wanted
            .points()
            .forEach(
                (point, value) ->
                    assertThat(
                            later.get(
                                List.of(
                                    point.get(0),
                                    (Math.round((Double) point.get(1) * 1000) + 20_000) / 1000.0)))
                        .as(rewritten)
                        .isCloseTo(value, withinPercentage(1e-7)));
      }
    }
  }

  private static void assertClose(Api.Result actual, Api.Result wanted) throws IOException {
    Map<List<Object>, Double> given = actual.points();
    assertThat(given.keySet()).isNotEmpty().isEqualTo(wanted.points().keySet());
    wanted
        .points()
        .forEach(
            (point, value) -> assertThat(given.get(point)).isCloseTo(value, withinPercentage(10)));
  }

  private static DoubleSummaryStatistics times(Api.Result alerts) throws IOException {
    return alerts.points().keySet().stream()
        .mapToDouble(point -> (Double) point.get(1))
        .summaryStatistics();
  }

  private static List<YamlValue> groups(Path file) throws IOException {
    return Yaml.parse(file, Files.readString(file)).get(0).child("groups").items();
  }

  private static List<String> expressions(Path file) throws IOException {
    return groups(file).stream()
        .flatMap(group -> group.child("rules").items().stream())
        .filter(rule -> !isNew(rule))
        .map(rule -> rule.child("expr").text())
        .toList();
  }

  private static boolean isNew(YamlValue rule) {
    return rule.get("record").filter(name -> name.text().startsWith("asap:")).isPresent();
  }

  private static void record(Peer prometheus, List<YamlValue> groups, long from, long to)
      throws Exception {
    for (YamlValue group : groups) {
      long interval = group.get("interval").map(YamlValue::millis).orElse(MINUTE);
      for (YamlValue rule :
          group.child("rules").items().stream().filter(RecordingRulesTest::isNew).toList()) {
        Samples samples = new Samples();
        for (JsonNode series :
            prometheus
                .range(rule.child("expr").text(), from + PHASE, to, interval)
                .data()
                .get("result")) {
          String[] labels =
              series.get("metric").properties().stream()
                  .flatMap(it -> Stream.of(it.getKey(), it.getValue().asText()))
                  .toArray(String[]::new);
          series
              .get("values")
              .forEach(
                  point ->
                      samples.add(
                          Math.round(point.get(0).asDouble() * 1000),
                          point.get(1).asDouble(),
                          rule.child("record").text(),
                          labels));
        }
        prometheus.write(samples);
      }
    }
  }

  /**
   * Each pod restarts once and is replaced once. Job j0 fails four requests in ten for 20 minutes.
   */
  private static Samples history() {
    Random random = new Random(1);
    Samples samples = new Samples();
    for (int pod = 0; pod < 120; pod++) {
      String job = "j" + pod % 3;
      int restart = random.nextInt(720);
      int replaced = random.nextInt(720);
      double[] counts = {1000, 1000};
      double bursts = 0;
      for (int scrape = 0; START + scrape * 15_000L < END; scrape++) {
        long time = START + scrape * 15_000L + pod * 120L + 1;
        boolean fails = job.equals("j0") && time > NOW - 90 * MINUTE && time < NOW - 70 * MINUTE;
        double requests = 100 + random.nextInt(20);
        for (int code = 0; code < 2; code++) {
          String[] labels = {"job", job, "code", code == 0 ? "200" : "500", "pod", "old" + pod};
          if (scrape == replaced) {
            samples.add(time, Samples.STALE, "requests_total", labels);
          }
          labels[5] = (scrape < replaced ? "old" : "new") + pod;
          double share = fails ? 0.4 : 0.05;
          counts[code] =
              (scrape == restart || scrape == replaced ? 0 : counts[code])
                  + requests * (code == 0 ? 1 - share : share);
          samples.add(time, counts[code], "requests_total", labels);
        }
        bursts += scrape % 40 == 0 ? 1000 : 1;
        samples.add(time, bursts, "bursts_total", "pod", "p" + pod);
      }
    }
    return samples;
  }
}
