package io.asap.tests.export;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.export.ExportFolder;
import io.asap.export.prometheus.PrometheusExport;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.tests.cli.Asap;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What {@code asap export --to prometheus} writes, with no server. */
class PrometheusExportTest {
  private static final String SUM = "sum by (job) (rate(x[5m]))";
  private static final String SHARING =
      """
      groups:
      - name: g   # stays
        rules:
        # about a
        - alert: A
          expr: >-
            %1$s
              > 1

          for: 5m
        - {record: b, expr: "%1$s * 2", labels: {c: é😀}}
      """
          .formatted(SUM);

  private static final SourceStatistics LARGE =
      SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 100_000, 15_000, Map.of());

  @TempDir Path folder;

  @Test
  void aCopyDiffersOnlyInItsExpressionsAndTheSharedRule() throws IOException {
    write("r.yaml", "\uFEFF" + SHARING.replace("\n", "\r\n"));
    export();

    assertThat(read("r.yaml").replaceAll("asap:job:x:sum_rate_5m_\\w{8}", "R"))
        .isEqualTo(
            "\uFEFF"
                + """
                groups:
                - name: g   # stays
                  rules:
                  # Shared by later rules of this group, which stay exact.
                  - record: R
                    expr: 'sum by (job) (rate(x[5m]))'
                  # about a
                  - alert: A
                    expr: >-
                      R * 1 > 1

                    for: 5m
                  - {record: b, expr: "R * 2", labels: {c: é😀}}
                """
                    .replace("\n", "\r\n"));
    assertThat(read("asap.rules.yaml")).isEqualTo("groups: []\n");
  }

  @Test
  void aRuleFileInJsonStaysJson() throws IOException {
    write(
        "r.json",
        "{\"groups\": [{\"name\": \"g\", \"rules\": [\n\t{\"record\": \"a\", \"expr\": \"%1$s\"},\n\t{\"alert\": \"B\", \"expr\": \"%1$s > 1\"}]}]}"
            .formatted(SUM));
    export();

    assertThat(new ObjectMapper().readTree(read("r.json")).at("/groups/0/rules")).hasSize(3);
  }

  @Test
  void rulesShareNothingWhereThatCouldChangeAnAnswer() throws IOException {
    write("labels.yaml", SHARING.replace("  rules:", "  labels: {team: a}\n  rules:"));
    write("own.yaml", SHARING.replace("record: b", "record: x"));
    write("anchor.yaml", SHARING.replace("rules:", "rules: &all"));
    write("apart.yaml", SHARING.replace("  - {record", "- name: h\n  rules:\n  - {record"));

    assertThat(export().out()).contains("nothing to deploy");
  }

  @Test
  void aPanelKeepsItsVariablesAsTheyWereWritten() throws IOException {
    dashboard("sum(rate(x{job=~'${job:regex}', code!=\"$code\", a=\"b\"}[5m] offset 1h)) / sum(y)");
    export();

    assertThat(panels().get(0))
        .matches(
            "sum\\(asap:code_job:x:\\w+\\{code!=\"\\$code\", job=~'\\$\\{job:regex}'}\\) / asap:all:y:\\w+");
    assertThat(read("asap.rules.yaml"))
        .contains("sum by (code, job) (rate(x{a=\"b\"}[5m] offset 1h))");
  }

  @Test
  void panelsThatARuleWouldChangeAreLeftAlone() throws IOException {
    dashboard(
        "rate(x[5m])",
        "x{job=\"$job\"} / y",
        "histogram_quantile(0.9, rate(x[5m]))",
        "topk(3, x)",
        SUM + " / on (job) y{a=\"$code\"}",
        "sum(rate(x[$__rate_interval]))",
        "sum by ($code) (x)",
        "sum(x @ end())",
        "sum(x offset -1h)",
        "sum by (__name__) (x)",
        "avg(x{job=~\"$job\"})");

    assertThat(export().out()).contains("Best left alone: 11 queries");
    assertThat(folder.resolve("out/d.json")).doesNotExist();
  }

  @Test
  void aVariableWithOneValueCrossesAJoinThatDoesNotMatchOnIt() throws IOException {
    String join = "sum(x{job=\"$job\"} and on (pod) max by (pod) (y{job=\"$job\"}))";
    dashboard(
        join,
        join.replace("on (pod) ", ""),
        join.replace("on (pod)", "on (job, pod)"),
        join.replace("job=", "job=~"),
        join.replace("y{job=\"$job\"}", "y{job=\"$code\"}"));
    export();

    assertThat(read("asap.rules.yaml"))
        .contains("sum by (job) (x and on (job, pod) max by (job, pod) (y))");
    assertThat(panels().get(0)).startsWith("sum(asap:job:x:");
    assertThat(panels().subList(1, 5)).noneMatch(panel -> panel.contains("asap:"));
  }

  @Test
  void aVariableWithOneValueCrossesAMean() throws IOException {
    dashboard(
        "avg(sum by (pod) (x{job=\"$job\"}))",
        "stddev by (a) (y{job=\"$job\"})",
        "avg(z{job=\"$job\"} or z{job=\"$code\"})");
    export();

    assertThat(read("asap.rules.yaml"))
        .contains("avg by (job) (sum by (job, pod) (x))", "stddev by (a, job) (y)");
    assertThat(panels().get(0)).matches("sum\\(asap:job:x:\\w+\\{job=\"\\$job\"}\\)");
    assertThat(panels().get(1)).matches("sum by \\(a\\) \\(asap:\\S+\\{job=\"\\$job\"}\\)");
    assertThat(panels().get(2)).doesNotContain("asap:");
  }

  @Test
  void groupsOfOneNameRecordOtherMetricsHoweverTheyAreExported() throws IOException {
    String other = SHARING.replace("alert: A", "alert: B");
    write("r.yaml", SHARING);
    export();
    String first = read("r.yaml");
    write("r.yaml", other);
    export();
    String second = read("r.yaml");
    write("r.yaml", other + "---\n" + SHARING);
    export();

    assertThat(read("r.yaml")).isEqualTo(second + "---\n" + first);
    assertThat(first).doesNotContain(second.replaceAll("(?s).*(asap:\\S+).*", "$1"));
  }

  @Test
  void noSelectorOfAHiddenTargetOrATemplateMatchesANewSeries() throws IOException {
    dashboard(
        "sum by (a) (x)", "sum by (b) (x)", "sum by (c) (x)", "sum by (d) (x)", "{a='1'} > 0");
    write(
        "d.json",
        Files.readString(folder.resolve("in/d.json")).replace("> 0\"", "> 0\", \"hide\": true"));
    write(
        "r.yaml",
        """
        groups:
        - name: g
          rules:
          - alert: A
            expr: up == 0
            annotations:
              one: '{{ with query "count({b=\\"1\\"})" }}{{ . | first | value }}{{ end }}'
              two: '{{ $q := printf `{c="%s"}` $labels.c }}{{ $q | query | first }}'
              three: '{{ query "y{d=`1`}" }} or see {d="1"}'
              four: 'A query: {{ "{d=`1`}" }}'
        """);
    export();

    assertThat(read("asap.rules.yaml"))
        .contains("sum by (d)")
        .doesNotContain("sum by (a)", "sum by (b)", "sum by (c)");
  }

  @Test
  void aRankingIsComputedWhenItIsRead() throws IOException {
    dashboard("sort_desc(" + SUM + ")");
    export();

    assertThat(panels().get(0)).matches("sort_desc\\(asap:\\S+ \\* 1\\)");
  }

  @Test
  void aSumThatBecomesALabelIsAddedAsItWas() throws IOException {
    String ofSums = "count_values(\"v\", " + SUM + ")";
    dashboard(ofSums, "count_values(\"v\", max by (job) (x))");

    assertThat(export().out()).contains("rounding would show");
    assertThat(panels().get(0)).isEqualTo(ofSums);
    assertThat(panels().get(1)).contains("asap:");
  }

  @Test
  void adHocFiltersKeepADashboardAsItIs() throws IOException {
    dashboard(SUM);
    write(
        "d.json",
        Files.readString(folder.resolve("in/d.json"))
            .replace("\"list\": [", "\"list\": [{\"name\": \"f\", \"type\": \"adhoc\"}, "));

    assertThat(export().out()).contains("ad hoc filters", "nothing to deploy");
  }

  @Test
  void noSelectorMatchesANewSeries() throws IOException {
    dashboard(SUM, "sum by (code) (x)", "{job=\"api\"}", "{__name__=~\"node_.*\"}");
    Asap asap = export();

    assertThat(panels().get(0)).isEqualTo(SUM);
    assertThat(panels().get(1)).startsWith("asap:");
    assertThat(asap.err()).contains("some rules are left out", "d/p2").doesNotContain("d/p3");
  }

  @Test
  void namesOutlastAChangeOfWorkloadAndTheSameInputGivesTheSameFiles() throws IOException {
    dashboard(SUM);
    export();
    String before = panels().get(0);
    dashboard("sum(y)", SUM);
    export();
    String rules = read("asap.rules.yaml") + read("asap.manifest") + read("asap.test.yml");
    export();

    assertThat(panels().get(1)).isEqualTo(before).startsWith("asap:");
    assertThat(read("asap.rules.yaml") + read("asap.manifest") + read("asap.test.yml"))
        .isEqualTo(rules);
  }

  @Test
  void rulesOverTheSameSamplesAreDerivedFromOneAndKeepTheirNames() throws Exception {
    dashboard(SUM);
    export();
    String alone = panels().get(0);
    dashboard(
        SUM,
        "sum(rate(x{code=~\"5..\"}[5m]))",
        "count by (a) (y)",
        "count by (b) (y)",
        "max by (a) (y)");
    export();

    assertThat(panels().get(0)).isEqualTo(alone);
    assertThat(expressions("asap.rules.yaml"))
        .containsExactlyInAnyOrder(
            "sum by (code, job) (rate(x[5m]))",
            "sum by (job) (last_over_time(R[1s]))",
            "sum(last_over_time(R{code=~\"5..\"}[1s]))",
            "count by (a, b) (y)",
            "sum by (a) (last_over_time(R[1s]))",
            "sum by (b) (last_over_time(R[1s]))",
            "max by (a) (y)");
    assertThat(expressions("asap.fill.yml"))
        .hasSize(5)
        .contains(
            "(" + SUM + ") unless on () count_over_time(R[30s])",
            "(count by (b) (y)) unless on () count_over_time(R[30s])");
    assertThat(promtool(List.of("test", "rules", "asap.test.yml"))).isZero();
  }

  @Test
  void aRuleIsDerivedFromOneThatRecordsAPartOfIt() throws Exception {
    String part = "sum by (cpu, job) (rate(x[5m]))";
    dashboard("avg(" + part + ")");
    export();
    String alone = panels().get(0);
    dashboard(
        "avg(" + part + ")",
        "stddev by (job) (" + part + ")",
        "max(" + part + " > 0) / sum(y)",
        "sum(rate(x[5m]))");

    export();

    assertThat(panels().get(0)).isEqualTo(alone);
    assertThat(expressions("asap.rules.yaml"))
        .contains(part, "avg(last_over_time(R[1s]))", "stddev by (job) (last_over_time(R[1s]))")
        .filteredOn(rule -> rule.contains("rate(x"))
        .hasSize(1);
    assertThat(promtool(List.of("test", "rules", "asap.test.yml"))).isZero();
  }

  @Test
  void aMatcherIsAppliedLastOnlyIfItsSeriesPassAloneWithTheirLabel() throws IOException {
    dashboard(
        Stream.of(
                "sum(x{a='%s'} and on (b) z)",
                "sum(x{a='%s'} / on (b) z)",
                "sum(x{a='%s'} or z)",
                "sum(label_replace(x{a='%s'}, 'a', 'new', '', ''))",
                "sum(max by (b) (x{a='%s'}))",
                "sum(histogram_quantile(0.5, x{a='%s'}))",
                "sum(absent_over_time(x{a='%s'}[5m]))",
                "sum(x{a='%s'}) / sum(z)",
                "avg(x{a='%s'})")
            .flatMap(query -> Stream.of(query.formatted("1"), query.formatted("2")))
            .toArray(String[]::new));
    export();

    assertThat(expressions("asap.rules.yaml"))
        .contains("sum by (a) (x and on (b) z)")
        .filteredOn(rule -> !rule.contains("a=\""))
        .containsOnly("sum by (a) (x and on (b) z)", "sum(z)");
  }

  @Test
  void aQueryLogSaysWhichPanelsAreViewed() throws IOException {
    dashboard("sum(rate(x{job=\"$job\"}[5m]))", "sum(y)");
    write(
        "queries.log",
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    "{\"params\": {\"query\": \"sum(rate(x{job=\\\"j%d\\\"}[5m]))\", \"start\": %d, \"end\": %d, \"step\": 15}}\n"
                        .formatted(i % 2, 1_700_000_000 + 15 * i, 1_700_021_600 + 15 * i))
            .collect(joining()));
    export();

    assertThat(panels().get(0)).contains("asap:");
    assertThat(panels().get(1)).isEqualTo("sum(y)");
  }

  @Test
  void lateMetricsAreRecordedLate() throws IOException {
    write(
        "r.yaml",
        "kind: PrometheusRule\nmetadata: {namespace: mon, labels: {role: rules}}\nspec: {groups: [{name: g, query_offset: 1m, rules: [{alert: A, expr: x > 1}]}]}");
    dashboard(SUM);
    export();

    assertThat(read("asap.rules.yaml")).contains("query_offset: 1m");
    assertThat(read("asap.prometheusrule.yml"))
        .contains("namespace: 'mon'", "{'role': 'rules'}", "record: asap:job:x:");
  }

  @Test
  void noSelectorOfAQueryThatIsNotPlannedMatchesANewSeries() throws IOException {
    dashboard(
        "sum by (a) (x)",
        "sum by (b) (x)",
        "sum by (c) (x)",
        "sum by (d) (x)",
        "y or {a=\"1\"} @ start()",
        "y {d=\"1\"} @ start()");
    write(
        "d.json",
        Files.readString(folder.resolve("in/d.json"))
            .replace(
                "\"templating\": {\"list\": [",
                """
                "annotations": {"list": [
                  {"expr": "{b='1', e=~'$job'} > 0"},
                  {"expr": "{d='1'}", "datasource": {"type": "loki"}}]},
                "templating": {"list": [
                  {"name": "v", "query": {"query": "query_result(count({c='$job'}))"}},
                """));
    Asap asap = export();

    assertThat(read("asap.rules.yaml"))
        .contains("sum by (d)")
        .doesNotContain("sum by (a)", "sum by (b)", "sum by (c)");
    assertThat(asap.err()).containsPattern("some rules are left out.*d\\.json:");
  }

  @Test
  void noSelectorOfADashboardWithNoPlannedPanelMatchesANewSeries() throws IOException {
    dashboard("sum by (a) (x)", "sum by (b) (x)", "sum by (c) (x)", "sum by (d) (x)");
    write(
        "bare.json",
        "{'panels': [], 'annotations': {'list': [{'expr': '{a=`1`}'}]}}".replace('\'', '"'));
    write(
        "hidden.json",
        "{'panels': [{'targets': [{'expr': '{b=`1`}', 'hide': true}]}]}".replace('\'', '"'));
    write(
        "refused.json",
        "{'panels': [{'targets': [{'expr': 'y @ start()'}]}], 'templating': {'list': [{'name': 'v', 'query': 'query_result({c=`1`})'}]}}"
            .replace('\'', '"'));
    assertThat(export().err()).contains("some rules are left out", "bare.json:");
    assertThat(read("asap.rules.yaml"))
        .contains("sum by (d)")
        .doesNotContain("sum by (a)", "sum by (b)", "sum by (c)");

    write(
        "bare.json",
        Files.readString(folder.resolve("in/bare.json")).replace("a=`1`", "__name__=~`.+`"));
    assertThat(export().out()).contains("nothing to deploy");
  }

  @Test
  void aPanelDoesNotCompareThePresentWithTheLastTick() throws IOException {
    dashboard(
        "time() - max(x)",
        "time() - max(x{job=~\"$job\"})",
        "sum(y{job=~\"$job\"}) / (hour() + 1)");
    export();

    assertThat(read("asap.rules.yaml")).contains("time() - max(x)");
    assertThat(panels().get(0)).matches("asap:\\S+ \\* 1");
    assertThat(panels().subList(1, 3)).noneMatch(panel -> panel.contains("asap:"));
  }

  @Test
  void theOriginalThatIsVerifiedIsTheUsersOwnText() throws IOException {
    dashboard("SUM(rate(x{job='$job',a=\"#  b\"}[300s])) # it's a sum\n  BY (code)");
    export();

    assertThat(
            new ObjectMapper()
                .readTree(read("asap.manifest"))
                .at("/readers/0/texts/original")
                .asText())
        .isEqualTo("SUM(rate(x{job='api',a=\"#  b\"}[300s])) BY (code)");
  }

  @Test
  void everyLineOfACopyKeepsItsEnd() throws IOException {
    write("r.yaml", SHARING);
    export();
    String plain = read("r.yaml");
    write("r.yaml", SHARING.replace("# stays\n", "# stays\r\n"));
    export();

    assertThat(read("r.yaml")).isEqualTo(plain.replace("# stays\n", "# stays\r\n"));
  }

  @Test
  void theCommandThatIsPrintedCanBePasted() throws IOException {
    dashboard(SUM);
    Asap asap =
        Asap.succeed(
            "export",
            folder.resolve("in"),
            "--to=prometheus",
            "--output",
            folder.resolve("it's $x"));

    assertThat(asap.out())
        .contains("asap verify '" + folder.resolve("it") + "'\\''s $x' --against");
  }

  @Test
  void badUsageIsNamed() throws IOException {
    dashboard(SUM);
    export();
    Path in = folder.resolve("in");
    Path out = folder.resolve("out");
    Path other = Files.createDirectory(folder.resolve("other"));
    Files.writeString(other.resolve("d.json"), "mine");
    Map.of(
            List.of("export", in, "--to=influx", "--output", out), "no target 'influx'",
            List.of("export", in, "--to=prometheus", "--output", in), "lies in the input",
            List.of("export", in, "--to=prometheus", "--output", other), "no export wrote it",
            List.of("export", out.resolve("d.json"), "--to=prometheus", "--output", other),
                "give the original",
            List.of("export", in, "--to=prometheus", "--output", out, "--measured-error=0.1"),
                "--statistics-from",
            List.of("export", in, "--to=prometheus", "--output", out, "--measured-error=5"),
                "between 0 and 1",
            List.of("verify", in, "--against=http://127.0.0.1:1"), "has no asap.manifest",
            List.of("verify", out, "--against=localhost"), "must begin with")
        .forEach(
            (arguments, message) -> {
              Asap asap = Asap.run(arguments.toArray());
              assertThat(asap.err()).contains(message);
              assertThat(asap.status()).isEqualTo(2);
            });
    assertThat(other.resolve("d.json")).hasContent("mine");
  }

  @Test
  void theUnitTestsPassAndFindAWrongRule() throws Exception {
    dashboard(
        "sum(rate(x{job=\"$job\", code=~\"5..\"}[1m]))",
        "sum(y) / sum(z)",
        "avg(y{a=\"$unsaved\"})");
    write(
        "d.json",
        Files.readString(folder.resolve("in/d.json"))
            .replace("\"list\": [", "\"list\": [{\"name\": \"unsaved\", \"type\": \"query\"}, "));
    export();
    assertThat(panels()).allMatch(panel -> panel.contains("asap:"));
    assertThat(promtool(List.of("test", "rules", "asap.test.yml"))).isZero();

    Files.writeString(
        folder.resolve("out/asap.rules.yaml"),
        read("asap.rules.yaml").replace("sum by (job)", "sum"));
    assertThat(promtool(List.of("test", "rules", "asap.test.yml"))).isNotZero();
  }

  /** Every metric is large, so that all that can be recorded is. */
  @Test
  void exportsOfTheCorpusPassPromtool() throws Exception {
    String corpus = System.getProperty("asap.corpus", "");
    assumeTrue(!corpus.isEmpty(), "-Dasap.corpus names no folder");
    List<Path> all = List.of(Path.of(corpus, "rules"), Path.of(corpus, "dashboards"));
    // One alert selects every series, and so would rule out every new one.
    Declarations files = Engine.declared(all, Defaults.NONE);
    List<DeclaredQuery> declared =
        files.queries().stream()
            .filter(query -> !query.name().equals("PrometheusTimeseriesCardinality"))
            .toList();
    List<Query> valid = new ArrayList<>();
    Map<String, SourceStatistics> sizes = new HashMap<>();
    for (DeclaredQuery query : declared) {
      if (query.language() == DeclaredQuery.Language.PROMQL
          && query.provenance().objection() == null) {
        try {
          RelNode rel = new PromqlFrontend().lower(query.text());
          valid.add(new Query(query.name(), query.text(), rel, query.schedule(), Target.EXACT));
          Splitter.onPattern("[^\\w:]+")
              .split(query.text())
              .forEach(word -> sizes.put(word, LARGE));
        } catch (InputException refused) {
          // CorpusTest counts these.
        }
      }
    }
    PrometheusExport.Exported export =
        new PrometheusExport(
                declared,
                files.dashboards(),
                Workload.of(valid.toArray(Query[]::new)),
                new Statistics(sizes),
                null,
                0)
            .run();
    ExportFolder.open(folder.resolve("out"), all).write(export.files());

    List<String> command = Lists.newArrayList("check", "rules");
    List<String> resources = new ArrayList<>();
    for (String name : export.files().keySet()) {
      String text = read(name);
      if (name.endsWith(".json")) {
        assertThat(new ObjectMapper().readTree(text).findValuesAsText("expr"))
            .anyMatch(it -> it.contains("asap:"))
            .noneMatch(it -> it.contains("asapvar"));
      } else if (text.matches("(?sm).*^groups:.*")) {
        command.add(name);
      } else if (text.contains("kind: PrometheusRule")) {
        resources.addAll(specs(name));
      }
    }
    System.out.printf(
        "%d rules, %d of them in groups, in %d files; blocked by %s%n",
        export.rules(), export.rulesInGroups(), export.files().size(), export.blockers());
    assertThat(export.rules() - export.rulesInGroups()).isGreaterThan(100);
    assertThat(export.rulesInGroups()).isGreaterThan(10);
    assertThat(resources).hasSizeGreaterThan(1);
    command.addAll(resources);
    assertThat(promtool(command)).as(Files.readString(folder.resolve("log"))).isZero();
  }

  /** Writes each resource's spec as the rule file that the operator makes of it. */
  private List<String> specs(String name) throws IOException {
    List<String> files = new ArrayList<>();
    for (Object resource : new Load(LoadSettings.builder().build()).loadAllFromString(read(name))) {
      if (resource instanceof Map<?, ?> fields && "PrometheusRule".equals(fields.get("kind"))) {
        Path file = Files.createTempFile(folder, "spec", ".json");
        new ObjectMapper().writeValue(file.toFile(), fields.get("spec"));
        files.add(file.toString());
      }
    }
    return files;
  }

  private int promtool(List<String> arguments) throws Exception {
    String programs = System.getProperty("asap.peers", "");
    assumeTrue(!programs.isEmpty(), "-Dasap.peers names no folder with promtool");
    List<String> command = Lists.newArrayList(Path.of(programs, "promtool").toString());
    command.addAll(arguments);
    return new ProcessBuilder(command)
        .directory(folder.resolve("out").toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start()
        .waitFor();
  }

  private void dashboard(String... queries) throws IOException {
    write(
        "d.json",
        IntStream.range(0, queries.length)
            .mapToObj(
                i ->
                    "{\"title\": \"p%d\", \"targets\": [{\"expr\": %s}]}"
                        .formatted(i, TextNode.valueOf(queries[i])))
            .collect(
                joining(
                    ",\n",
                    "{\"refresh\": \"10s\", \"templating\": {\"list\": [{\"name\": \"job\", \"current\": {\"value\": \"api\"}}, {\"name\": \"code\", \"current\": {\"value\": \"a\"}}]}, \"panels\": [",
                    "]}")));
  }

  private List<String> panels() throws IOException {
    return new ObjectMapper().readTree(read("d.json")).findValuesAsText("expr");
  }

  /** Returns what a file's rules record, with R for each recorded metric that they read. */
  private List<String> expressions(String file) throws IOException {
    return Pattern.compile("expr: '(.*)'")
        .matcher(read(file))
        .results()
        .map(it -> it.group(1).replaceAll("asap:[\\w:]+", "R"))
        .toList();
  }

  private Asap export() throws IOException {
    write("sizes.yaml", "statistics: {x: {series: 10000}, y: {series: 10000}, z: {series: 10000}}");
    return Asap.succeed(
        "export", folder.resolve("in"), "--to", "prometheus", "--output", folder.resolve("out"));
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("in")).resolve(name), text);
  }

  private String read(String name) throws IOException {
    return Files.readString(folder.resolve("out").resolve(name));
  }
}
