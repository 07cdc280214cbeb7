package io.asap.tests.serve;

import static io.asap.tests.serve.Api.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.tests.cli.Asap;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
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
            - alert: Errors
              expr: |
                sum by (job) (rate(requests_total{code="500"}[5m]))
                  / sum by (job) (rate(requests_total[5m])) > 0.2
            - record: job:errors:ratio
              expr: sum by (job) (rate(requests_total{code="500"}[5m])) / sum by (job) (rate(requests_total[5m]))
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
        {"title": "f", "targets": [{"expr": "sum(increase(requests_total{job=~\\"$job\\"}[$__rate_interval] offset 1m))"}]},
        {"title": "e", "targets": [{"expr": "sum(rate(bursts_total[$__rate_interval]))"}]}]}
      """;

  private static final String CONFIG = "storage: {tsdb: {out_of_order_time_window: 1d}}\n";

  /** The tests share it, and give their files names of their own, so no two record one metric. */
  @AutoClose private static Peer prometheus;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path shared) throws Exception {
    prometheus = Peer.prometheus(shared, CONFIG, "--enable-feature=native-histograms");
    prometheus.write(history());
  }

  @AfterEach
  void unloadRules() throws Exception {
    prometheus.reconfigure(CONFIG);
  }

  @Test
  void anExportKeepsItsPromises() throws Exception {
    Path rules = Files.writeString(folder.resolve("rules.yaml"), RULES);
    Path dashboard = Files.writeString(folder.resolve("api.json"), DASHBOARD);
    Path out = folder.resolve("out");
    String report = export(rules, dashboard, "--measured-error=0.1");
    assertThat(report)
        .contains(
            "Rewritten, exact: 2 queries", "last tick: 3 queries", "measured error: 4 queries");
    assertThat(Files.readString(out.resolve("asap.rules.yaml")))
        .containsPattern("last_over_time\\(asap:\\S+\\{code=\"500\"}")
        .containsPattern("last_over_time\\(asap:\\S+:count_");
    // The bursts are exact in the default view, and far off in a wider one.
    assertThat(Files.readString(out.resolve("asap.report")))
        .containsPattern("api/e .* left alone: recorded parts are off");
    assertThat(verify().out())
        .contains("8 of 9 rewritten queries; 1 had no answer to compare: Errors", "no samples yet");

    // The readers must wait until the history is filled.
    List<YamlValue> added = groups(out.resolve("asap.rules.yaml"));
    record(added, NOW - 20 * MINUTE, END);
    Asap early = verifyOnly("api/c");
    assertThat(early.status()).isEqualTo(1);
    assertThat(early.out()).contains("not whole");
    record(added, START, NOW - 20 * MINUTE);
    record(groups(out.resolve("rules.yaml")), START, END);
    Asap ready = verify();
    assertThat(ready.out())
        .contains("8 of 9 rewritten queries; 1 had no answer", "The readers can be switched");
    assertThat(ready.status()).isZero();

    checkRules(expressions(rules), expressions(out.resolve("rules.yaml")));
    checkPanels(JSON.readTree(DASHBOARD), JSON.readTree(out.resolve("api.json").toFile()));
    prometheus.reconfigure(
        CONFIG
            + "rule_files: [%s, %s]\n"
                .formatted(out.resolve("asap.rules.yaml"), out.resolve("rules.yaml")));
    assertThat(prometheus.get("/api/v1/rules").data().get("groups")).hasSize(added.size() + 2);
    unloadRules();

    // A rule that records something else is found, although its history is whole.
    changeRules(rule -> rule.replace("max by (job)", "min by (job)"));
    Asap changed = verifyOnly("api/c");
    assertThat(changed.status()).isEqualTo(1);
    assertThat(changed.err()).contains("failed for api/c");
  }

  @Test
  void aSharedRuleThatRecordsSomethingElseIsFound() throws Exception {
    export(Files.writeString(folder.resolve("changed.yaml"), RULES));
    assertThat(verify().status()).isZero();

    Path copy = folder.resolve("out/changed.yaml");
    Files.writeString(copy, Files.readString(copy).replace("expr: 'sum by", "expr: '2 + sum by"));
    record(groups(copy), NOW - 20 * MINUTE, END);
    Asap changed = verify();
    assertThat(changed.err()).contains("failed for job:errors:ratio");
    assertThat(changed.status()).isEqualTo(1);
  }

  @Test
  void rulesReadWhatTheirGroupHasJustRecorded() throws Exception {
    Path rules =
        Files.writeString(
            folder.resolve("earlier.yaml"),
            """
            groups:
            - name: a
              interval: 5s
              rules:
              - {record: 'pod:up', expr: 'requests_total %1$s'}
              - {record: 'job:up', expr: 'sum by (job) (max by (job, pod) (requests_total) %1$s)'}
              - {record: 'job:rate', expr: 'sum by (job) (rate(requests_total[5m]))'}
              - {record: 'job:busy', expr: 'sum by (job) (rate(requests_total[5m])) > 1'}
            """
                .formatted(
                    "* on (pod) group_left () max by (pod) (sgn(requests_total > 5000) == 1)"));
    load(Files.readString(rules).replace("interval: 5s", ""));
    assertThat(export(rules))
        .contains("exact: 2 queries", "in one step")
        .doesNotContain("New rules");
    assertThat(verify().out()).contains("Promise kept: 2 of 2", "History: none is needed");

    Path copy = folder.resolve("out/earlier.yaml");
    List<String> originals = expressions(rules);
    List<String> copies = expressions(copy);
    assertThat(copies)
        .containsExactly(
            originals.get(0),
            "sum by (job) (max by (job, pod) (pod:up))",
            originals.get(2),
            "job:rate * 1 > 1");
    String inlined = copies.get(1).replace("pod:up", originals.get(0));
    prometheus
        .range(inlined, START, NOW, MINUTE)
        .assertSameAs(prometheus.range(originals.get(1), START, NOW, MINUTE), inlined);

    // Prometheus's own ruler evaluates the copy.
    prometheus.reconfigure(CONFIG + "rule_files: [%s]\n".formatted(copy));
    String ticks = "max(timestamp(job:busy))";
    Api.await(
        "a tick", () -> !prometheus.query(ticks, System.currentTimeMillis()).vector().isEmpty());
    long tick = Math.round(1000 * prometheus.query(ticks, System.currentTimeMillis()).value());
    for (int reader : List.of(1, 3)) {
      String recorded = reader == 1 ? "job:up * 1" : "job:busy * 1";
      Api.Result wanted = prometheus.query(originals.get(reader), tick);
      assertThat(wanted.vector()).hasSize(3);
      prometheus.query(recorded, tick).assertSameAs(wanted, recorded);
    }
  }

  @Test
  void aRuleIsReadOnlyIfItsMetricHoldsItsExactResultAndNoMore() throws Exception {
    Samples federated = new Samples();
    for (long time = NOW - MINUTE; time < NOW + 30 * MINUTE; time += MINUTE) {
      federated.add(time, 1, "job:federated", "job", "elsewhere");
    }
    prometheus.write(federated);
    Path rules =
        Files.writeString(
            folder.resolve("unread.yaml"),
            """
            groups:
            - {name: a, rules: [{record: 'job:read', %1$s}, %2$s]}
            - {name: b, rules: [%2$s, {record: 'job:later', %1$s}]}
            - {name: c, rules: [{record: 'job:apart', %1$s}]}
            - {name: d, rules: [%2$s]}
            - {name: e, rules: [{record: 'job:labelled', labels: {a: b}, %1$s}, %2$s]}
            - {name: f, labels: {a: b}, rules: [{record: 'job:team', %1$s}, %2$s]}
            - {name: g, rules: [{record: 'job:twice', %1$s}, %2$s]}
            - {name: h, rules: [{record: 'job:twice', expr: 'vector(1)'}]}
            - {name: i, rules: [{record: 'job:federated', %1$s}, %2$s]}
            - {name: k, rules: [{record: 'job:loaded', %1$s}, %2$s]}
            - {name: l, rules: [{record: 'job:namesake', %1$s}, %2$s]}
            - {name: m, rules: [{record: 'job:elsewhere', %1$s}, %2$s]}
            - {name: n, rules: [{record: 'job:copied', %1$s}, %2$s]}
            - {name: o, rules: [{record: 'job:unlike', %1$s}, %2$s]}
            - {name: j, rules: [{record: 'job:estimated', %3$s}, {alert: A, %3$s}]}
            """
                .formatted(
                    "expr: sum by (job) (requests_total)",
                    "{alert: A, expr: sum by (job) (requests_total) > 1}",
                    "expr: 'sum by (job) (rate(requests_total[1h]))'"));

    // Prometheus 2.42 has no labels for a group.
    load(
        Files.readString(rules)
                .replace("f, labels: {a: b}", "f")
                .replaceAll(".*name: [lmno],.*", "")
            + """
            - {name: l, rules: [{record: 'job:namesake', expr: sum(missing)}]}
            - name: n
              rules:
              - {record: 'asap:shared', expr: sum by (job) (requests_total)}
              - {record: 'job:copied', expr: 'asap:shared * 1'}
            - name: o
              rules:
              - {record: 'asap:other', expr: max by (job) (requests_total)}
              - {record: 'job:unlike', expr: 'asap:other * 1'}
            - {name: z, rules: [{record: 'job:loaded', expr: sum(missing)}]}
            """);

    export(rules, "--measured-error=0.1");

    assertThat(expressions(folder.resolve("out/unread.yaml")))
        .filteredOn(rule -> rule.matches(".*(?<!:)job:.*"))
        .containsExactly("job:read * 1 > 1", "job:copied * 1 > 1");
    Asap.succeed("export", rules, "--to=prometheus", "--output", folder.resolve("out"));
    assertThat(expressions(folder.resolve("out/unread.yaml")))
        .noneMatch(rule -> rule.matches(".*(?<!:)job:.*"));
  }

  @Test
  void aLaterExportGoesOnRecordingWhatDeployedCopiesRead() throws Exception {
    Path alert =
        Files.writeString(
            folder.resolve("late.yaml"),
            "groups: [{name: a, query_offset: 1m, rules: [{alert: A, expr: 'sum(rate(requests_total{code=\"200\"}[1h])) > 1e6'}]}]");
    Path out = folder.resolve("out");
    export(alert, panel("min by (code) (requests_total)"), "--measured-error=0.05");
    String earlier = Files.readString(out.resolve("asap.rules.yaml"));
    // Prometheus 2.42 has no query_offset.
    Path deployed =
        Files.writeString(
            folder.resolve("deployed.yaml"), earlier.replaceAll(".*query_offset.*\n", ""));
    prometheus.reconfigure(CONFIG + "rule_files: [%s]\n".formatted(deployed));
    export(alert, folder.resolve("one.json"), "--measured-error=0.05");
    assertThat(out.resolve("asap.rules.yaml")).hasContent(earlier);

    assertThat(export(panel("min by (job) (idle_total)")))
        .contains("has 2 rules of an earlier export");

    String later = Files.readString(out.resolve("asap.rules.yaml"));
    assertThat(later.lines())
        .containsAll(
            earlier
                .lines()
                .filter(line -> line.matches(" +(- record|- name|expr|interval): .*"))
                .toList());
    assertThat(later)
        .contains("- name: asap.parts.1m.late.1m\n    interval: 1m\n    query_offset: 1m\n")
        .containsPattern("(?s)record: asap:job:idle.*# Retired.*record: asap:code:requests");
    Asap offline =
        Asap.succeed("export", folder.resolve("one.json"), "--to=prometheus", "--output", out);
    assertThat(offline.err()).contains("put the originals back");
    unloadRules();
    Asap ruledElsewhere =
        Asap.succeed(
            "export",
            folder.resolve("one.json"),
            "--to=prometheus",
            "--output=" + out,
            "--statistics-from=" + prometheus.url());
    assertThat(ruledElsewhere.err()).contains("put the originals back");
  }

  /**
   * Steps shorter than a tick read the recorded series in two ways, of which one keeps its name.
   */
  @Test
  void theNameOfARecordedMetricShowsAtNoStep() throws Exception {
    String sum = "sum by (code) (rate(requests_total{job=\"j1\"}[$__rate_interval]))";
    List<String> queries =
        Stream.of(
                "-%s",
                "abs(%s)",
                "%s atan2 500",
                "%1$s atan2 %1$s",
                "max(%s)",
                "max(requests_total) atan2 500",
                "idle_total{pod=\"p0\"} atan2 on () group_left () min(requests_total)")
            .map(it -> it.formatted(sum))
            .toList();
    Path dashboard = folder.resolve("names.json");
    JSON.writeValue(
        dashboard.toFile(),
        Map.of(
            "time",
            Map.of("from", "now-1h"),
            "panels",
            List.of(
                Map.of(
                    "title", "p", "targets", Lists.transform(queries, it -> Map.of("expr", it))))));
    export(dashboard, "--measured-error=0.2");
    record(groups(folder.resolve("out/asap.rules.yaml")), NOW - 10 * MINUTE, END);

    List<String> copies =
        JSON.readTree(folder.resolve("out/names.json").toFile()).findValuesAsText("expr");

    // The last has a name of its own in Prometheus 2, which a rule would lose.
    assertThat(copies)
        .filteredOn(copy -> !copy.contains("asap:"))
        .containsExactly(Iterables.getLast(queries));
    for (int i = 0; i < queries.size(); i++) {
      assertClose(
          prometheus.range(atStep(copies.get(i), 15), NOW - 5 * MINUTE, NOW, 15_000),
          prometheus.range(atStep(queries.get(i), 15), NOW - 5 * MINUTE, NOW, 15_000));
    }
  }

  @Test
  void aCopyThatTheServerRefusesInItsDefaultViewIsFound() throws Exception {
    export(
        panel("sum(rate(requests_total{job=\\\"j2\\\"}[$__rate_interval]))"),
        "--measured-error=0.2");
    record(groups(folder.resolve("out/asap.rules.yaml")), START, END);
    assertThat(verify().out()).contains("The readers can be switched");
    File file = folder.resolve("out/asap.manifest").toFile();
    JsonNode manifest = JSON.readTree(file);
    ObjectNode texts = (ObjectNode) manifest.at("/readers/0/texts");
    // Only a step that lies before the last ten ticks has two series with the same labels.
    texts.put(
        "rewritten",
        texts.get("rewritten").asText()
            + " or label_replace(idle_total and on () vector(time()) < %d, 'pod', '', '', '')"
                .formatted(NOW / 1000 - 3600));
    JSON.writeValue(file, manifest);

    Asap refused = verify();

    assertThat(refused.out())
        .contains("FAILED: the server refuses it as its reader asks it: ", "same labelset");
    assertThat(refused.status()).isEqualTo(1);
  }

  @Test
  void anAlertIsLeftAloneUnlessWhatItComparesIsMeasured() throws Exception {
    String sum = "sum(rate(requests_total{job=\"j1\"}[1h]))";
    export(
        Files.writeString(
            folder.resolve("quiet.yaml"),
            """
            groups:
            - {name: a, rules: [{alert: Level, expr: '%1$s > 1e6'}]}
            - {name: b, rules: [{alert: Difference, expr: '%1$s - 290 > 1e6 and vector(1) > 0'}]}
            - {name: c, rules: [{alert: Zero, expr: 'sum(rate(idle_total[1h])) > 0'}]}
            - {name: d, rules: [{record: Plus, expr: '%1$s + %2$s'}]}
            - {name: e, rules: [{record: Minus, expr: '%2$s + %1$s - 290'}]}
            - {name: f, rules: [{record: Ratio, expr: '%2$s / (%1$s - 290)'}]}
            - {name: g, rules: [{record: Cancelled, expr: '%1$s - (2 + %2$s)'}]}
            - {name: h, rules: [{record: Factor, expr: '1 + %2$s * (%1$s - 290)'}]}
            - {name: i, rules: [{record: Infinite, expr: '(%1$s - 290) / (%2$s + %2$s)'}]}
            - {name: j, rules: [{record: Filtered, expr: '(%1$s > 0) - 290 + %2$s'}]}
            """
                .formatted(sum, "sum(rate(requests_total{code=\"418\"}[1h]))")),
        "--measured-error=0.05");

    assertThat(Files.readString(folder.resolve("out/asap.report")))
        .containsPattern("Level .* within a measured error")
        .containsPattern("Difference .* left alone: recorded parts are off")
        .containsPattern("Zero .* left alone: .* every value was zero")
        .containsPattern("Plus .* within a measured error")
        .containsPattern("Minus .* left alone: recorded parts are off")
        .containsPattern("Ratio .* left alone: .* no data")
        .containsPattern("Cancelled .* left alone: .* no data")
        .containsPattern("Factor .* left alone: .* no data")
        .containsPattern("Infinite .* left alone")
        .containsPattern("Filtered .* left alone: recorded parts are off");
    // A term with no series stays exact, and does not hide the error of the others.
    assertThat(Files.readString(folder.resolve("out/quiet.yaml")))
        .containsPattern("Plus.*asap:.* \\+ sum\\(rate\\(requests_total\\{code=\"418");
  }

  @Test
  void partsThatAreRecordedTwiceAreFoundWhileTheirAlertIsQuiet() throws Exception {
    export(
        Files.writeString(
            folder.resolve("twice.yaml"),
            "groups: [{name: a, rules: [{alert: A, expr: 'sum(rate(requests_total{job=\"j2\"}[1h])) > 1e6'}]}]"),
        "--measured-error=0.05");
    List<YamlValue> added = groups(folder.resolve("out/asap.rules.yaml"));
    record(added, NOW - 90 * MINUTE, END);
    assertThat(verify().out()).contains("The readers can be switched");

    record(added, NOW - 90 * MINUTE + 30_000, END);
    assertThat(verify().err()).contains("failed for A");
  }

  @Test
  void aGroupThatTicksRarelyIsVerified() throws Exception {
    Asap.succeed(
        "export",
        Files.writeString(
            folder.resolve("rare.yaml"),
            """
            groups:
            - name: a
              interval: 2h
              rules:
              - {record: twice, expr: '2 * sum(rate(requests_total[1d]))'}
              - {record: thrice, expr: '3 * sum(rate(requests_total[1d]))'}
            """),
        "--to=prometheus",
        "--output=" + folder.resolve("out"));

    assertThat(verify().out()).contains("Promise kept: 2 of 2");
  }

  /** Each burst falls between the last scrape before a tick and the first after it. */
  @Test
  void partsMissNothingAndARuleIsNotJudgedByTheServersFirstMinutes() throws Exception {
    Path rules =
        Files.writeString(
            folder.resolve("long.yaml"),
            "groups: [{name: a, rules: [{record: r, expr: 'sum(increase(bursts_total[3h]))'}]}]");
    export(rules, "--measured-error=0.2");
    assertThat(Files.readString(folder.resolve("out/asap.report")))
        .contains("left alone: recorded parts are off");

    // Only this shows that it was the server that began, and not the metric.
    Samples up = new Samples();
    for (long time = START; time < END; time += MINUTE) {
      up.add(time, 1, "up");
    }
    prometheus.write(up);
    export(rules, "--measured-error=0.2");
    assertThat(Files.readString(folder.resolve("out/asap.report")))
        .contains("within a measured error");
  }

  @Test
  void aRankingMayBreakTiesItsOwnWayButNotNameOtherSeries() throws Exception {
    export(panel("topk(1, group by (job) (requests_total))"));
    assertThat(verify().out()).contains("Promise kept: 1 of 1");

    changeRules(rule -> "label_replace(" + rule + ", 'job', 'x$1', 'job', '(.*)')");
    assertThat(verify().status()).isEqualTo(1);
  }

  @Test
  void anEqualityWithNoSavedValueIsTriedWithOneOfTheServers() throws Exception {
    exportWithoutServer("requests_total", "avg(requests_total{job=\\\"$job\\\"})");

    assertThat(Files.readString(folder.resolve("out/asap.rules.yaml"))).contains("avg by (job)");
    assertThat(verify().out()).contains("Promise kept: 1 of 1");
  }

  @Test
  void nativeHistogramsAreCompared() throws Exception {
    for (long time = NOW - 20 * MINUTE; time < NOW; time += MINUTE) {
      prometheus.send(prometheus.writing(Samples.histogram("latency", time)));
    }
    exportWithoutServer("latency", "sum(latency)");
    Path manifest = folder.resolve("out/asap.manifest");
    // Prometheus 2 cannot multiply a histogram.
    Files.writeString(manifest, Files.readString(manifest).replace(" * 1", ""));
    assertThat(verify().out()).contains("Promise kept: 1 of 1");

    changeRules(rule -> "sum(latency or label_replace(latency, 'a', 'b', '', ''))");
    assertThat(verify().err()).contains("verification failed");
  }

  @Test
  void aVerificationThatComparesNothingFails() throws Exception {
    exportWithoutServer("missing", "sum(missing)");
    Asap asap = verify();

    assertThat(asap.err()).contains("nothing was verified");
    assertThat(asap.status()).isEqualTo(1);
  }

  /**
   * The samples lie in blocks, as they do once the head has moved past the time of loading. An
   * earlier export has recorded some of the rule's.
   */
  @Test
  void theCommandInTheRuleFileFillsTheHistory() throws Exception {
    long live = (NOW - 240 * MINUTE) / 1000;
    StringBuilder samples = new StringBuilder();
    for (int pod = 0; pod < 3; pod++) {
      for (long time = live - 3 * 3600; time <= live; time += 30) {
        samples.append("x{pod=\"p%d\"} %d %d\n".formatted(pod, time % 1000 * pod, time + 1));
      }
    }
    exportWithoutServer("x", "sum(x)");
    Path out = folder.resolve("out");
    String rule = JSON.readTree(out.resolve("asap.manifest").toFile()).at("/rules/0/name").asText();
    long earlier = live - 9000;
    for (long time = earlier - 900; time < earlier + 300; time += 30) {
      samples.append("%s 1 %d.123\n".formatted(rule, time));
    }
    String command =
        Files.readString(out.resolve("asap.rules.yaml"))
            .replaceAll("(?s).*?(promtool tsdb.*?asap.fill.yml).*", "$1")
            .replace("\n#", "\n")
            // Each two hours take a block, even if they are empty.
            .replace("LIVE - " + 15 * 86_400, "LIVE - " + 4 * 3600);
    try (Peer old = Peer.prometheus(folder, "")) {
      old.addBlocks(samples.toString());
      Object[] verify = {"verify", out, "--against", old.url(), "--to", live};
      assertThat(Asap.succeed(verify).out()).contains("no samples yet");

      ProcessBuilder shell =
          new ProcessBuilder("/bin/sh", "-c", command)
              .directory(out.toFile())
              .redirectErrorStream(true);
      shell.environment().put("PATH", Path.of(Peer.program("promtool")).getParent().toString());
      shell.environment().putAll(Map.of("LIVE", String.valueOf(live), "PROMETHEUS", old.url()));
      Process tool = shell.start();
      String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
      assertThat(tool.waitFor()).as(output).isZero();
      old.close();
      for (Path block : MoreFiles.listFiles(out.resolve("blocks"))) {
        Files.move(block, old.folder.resolve("data").resolve(block.getFileName()));
      }
      old.start();

      assertThat(Asap.succeed(verify).out()).contains("1 of 1", "The readers can be switched");
      assertThat(
              old.range(
                      "count_over_time(" + rule + "[10m])", earlier * 1000, earlier * 1000, MINUTE)
                  .points()
                  .values())
          .containsExactly(20.0);
    }
  }

  /** Has the server list some rules, but not evaluate them. */
  private void load(String rules) throws Exception {
    Path file = Files.writeString(folder.resolve("loaded.yaml"), rules);
    prometheus.reconfigure(
        CONFIG + "global: {evaluation_interval: 100y}\nrule_files: [%s]\n".formatted(file));
  }

  private String export(Object... arguments) {
    Object[] command = {
      "export",
      "--to=prometheus",
      "--output=" + folder.resolve("out"),
      "--statistics-from=" + prometheus.url()
    };
    return Asap.succeed(ObjectArrays.concat(command, arguments, Object.class)).out();
  }

  private void exportWithoutServer(String metric, String query) throws IOException {
    Path sizes =
        Files.writeString(
            folder.resolve("sizes.yaml"), "statistics: {" + metric + ": {series: 10000}}");
    Asap.succeed(
        "export", panel(query), sizes, "--to=prometheus", "--output", folder.resolve("out"));
  }

  private Path panel(String query) throws IOException {
    return Files.writeString(
        folder.resolve("one.json"),
        """
        {"time": {"from": "now-2h"}, "templating": {"list": [{"name": "job", "type": "query"}]},
         "panels": [{"title": "p", "targets": [{"expr": "%s"}]}]}
        """
            .formatted(query));
  }

  /** Changes what {@code verify} takes the new rules to be. */
  private void changeRules(UnaryOperator<String> change) throws IOException {
    File file = folder.resolve("out/asap.manifest").toFile();
    JsonNode manifest = JSON.readTree(file);
    for (JsonNode rule : manifest.get("rules")) {
      ((ObjectNode) rule).put("expression", change.apply(rule.get("expression").asText()));
    }
    JSON.writeValue(file, manifest);
  }

  /** Checks the history of every rule, but the promise of only one query. */
  private Asap verifyOnly(String query) throws IOException {
    JsonNode manifest = JSON.readTree(folder.resolve("out/asap.manifest").toFile());
    Iterables.removeIf(manifest.get("readers"), it -> !it.get("name").asText().equals(query));
    Path part = Files.createTempDirectory(folder, "part");
    JSON.writeValue(part.resolve("asap.manifest").toFile(), manifest);
    return Asap.run("verify", part, "--against", prometheus.url());
  }

  private Asap verify() {
    return Asap.run("verify", folder.resolve("out"), "--against", prometheus.url());
  }

  private static void checkRules(List<String> originals, List<String> copies) throws Exception {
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
  private static void checkPanels(JsonNode original, JsonNode copy) throws Exception {
    for (String job : List.of("j0", "(j1|j2)")) {
      for (int panel = 0; panel < 5; panel++) {
        String place = "/panels/" + panel + "/targets/0/expr";
        String written = original.at(place).asText().replace("$job", job);
        String copied = copy.at(place).asText().replace("$job", job);
        assertThat(copied).contains("asap:");
        long tick = NOW - 120 * MINUTE + PHASE;
        if (panel >= 3) {
          assertClose(
              prometheus.range(atStep(copied, 300), tick + 1, NOW, 5 * MINUTE),
              prometheus.range(atStep(written, 300), tick + 1, NOW, 5 * MINUTE));
        }
        String rewritten = atStep(copied, 15);
        Api.Result wanted = prometheus.range(atStep(written, 15), tick, NOW + PHASE, 30_000);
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

  /** Fills in Grafana's variables for a scrape interval of 15 s. */
  private static String atStep(String query, int seconds) {
    int rate = Math.max(seconds + 15, 60);
    return query
        .replace("$__rate_interval_ms", rate + "000")
        .replace("$__rate_interval", rate + "s")
        .replace("$__interval", seconds + "s");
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

  private static void record(List<YamlValue> groups, long from, long to) throws Exception {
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
        if (pod < 30) {
          samples.add(time, bursts, "bursts_total", "pod", "p" + pod);
          samples.add(time, 7, "idle_total", "pod", "p" + pod);
        }
      }
    }
    return samples;
  }
}
