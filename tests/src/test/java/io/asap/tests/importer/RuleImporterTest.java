package io.asap.tests.importer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleImporterTest extends ImporterFixture {
  private static final String RULES =
      """
      groups:
      - name: fast
        interval: 30s
        query_offset: 10s
        rules:
        - record: job:up
          expr: sum by (job) (up)
        - alert: Down
          expr: up == 0
      - name: slow
        rules:
        - {alert: Down, expr: up < 1}
        - {alert: Down, expr: up < 2}
      """;

  @Test
  void aRuleThatTheDeploymentCannotAnswerIsRefusedAlone() {
    write(
        "rules.yml",
        """
        groups:
        - name: g
          rules:
          - {alert: recent, expr: 'rate(x[5m])'}
          - {alert: summed, expr: 'sum_over_time(x[1d])'}
          - {alert: raw, expr: 'x[1d]'}
        """);
    String workload =
        """
        include: rules.yml
        defaults: {any_time: false}
        deployment: {max_raw_retention: 1h, raw_windows: false}
        """;
    Engine engine = load(workload);
    assertThat(outcomes(engine)).startsWith("planned", "planned").hasSize(3);
    assertThat(outcomes(engine).get(2)).startsWith("refused").contains("max_raw_retention");
    assertThat(engine.planner().explore(engine.workload()).select().queries()).hasSize(2);

    Engine own = load(workload + "queries: [{promql: 'x[2d]'}]");
    assertThatThrownBy(() -> own.planner().explore(own.workload()).select())
        .hasMessageContaining("query1 has no plan");
  }

  @Test
  void takesSchedulesFromGroupsAndMakesNamesUnique() {
    Engine engine = load(RULES, new Defaults(120_000L, null, null));
    assertThat(engine.workload().queries())
        .map(Query::name)
        .containsExactly("job:up", "fast/Down", "slow/Down", "slow/Down_2");
    assertThat(engine.workload().queries().get(0).schedule())
        .isEqualTo(new Schedule(30_000, 20_000, 10_000, true, 1 / 30.0));
    assertThat(engine.workload().queries().get(3).schedule())
        .isEqualTo(Schedule.every(120_000).withAnyTime(true));
    assertThat(engine.warnings()).isEmpty();
  }

  @Test
  void findsResourcesInListsAndAmongOtherDocuments() {
    Engine engine =
        load(
            """
            kind: ConfigMap
            apiVersion: v1
            data: {a: b}
            ---
            kind: PrometheusRule
            spec: {groups: [{name: g, rules: [&rule {record: a, expr: up}]}]}
            ---
            kind: List
            items:
            - kind: Service
            - {kind: PrometheusRule, spec: {groups: [{name: g, rules: [{record: b, expr: 1}]}]}}
            ---
            kind: PrometheusRuleList
            items: [{spec: {groups: [{name: g, rules: [{record: c, expr: up}]}]}}]
            """);
    assertThat(engine.workload().queries()).map(Query::name).containsExactly("a", "b", "c");
    assertThat(engine.warnings()).singleElement().asString().contains("file:1: passed over");
  }

  @Test
  void aFaultRefusesItsOwnRulesAlone() {
    Engine engine =
        load(
            """
            groups:
            - name: g
              intervall: 5s
              rules:
              - {record: a, expr: 'rate(x)'}
              - {record: b}
              - {expr: up}
              - just text
              - {alert: c, expr: 'rate({app="x"} |= "error" [5m])'}
              - {alert: d, expr: up}
            - {name: h, interval: 30, rules: [{alert: e, expr: up}]}
            """);
    assertThat(outcomes(engine))
        .satisfiesExactly(
            it -> assertThat(it).startsWith("refused line 1, column"),
            it -> assertThat(it).contains("refused", "needs 'expr'"),
            it -> assertThat(it).contains("refused", "exactly one of record, alert"),
            it -> assertThat(it).contains("refused", "keys and values"),
            it -> assertThat(it).isEqualTo("skipped it is LogQL"),
            it -> assertThat(it).isEqualTo("planned"),
            it -> assertThat(it).contains("refused", "file:11", "'30' is not a duration"));
    assertThat(engine.warnings()).singleElement().asString().contains("intervall", "'interval'");
  }

  @Test
  void readsAFileAsWindowsSavesIt() throws IOException {
    Path saved =
        Files.writeString(
            folder.resolve("saved"), RULES.replace("\n", "\r\n"), StandardCharsets.UTF_16);
    assertThat(schedules(Engine.load(List.of(saved), Defaults.NONE)))
        .isEqualTo(schedules(load(RULES)));
  }

  @Test
  void passesOverAFoldersOtherFilesButNotItsBrokenRules() {
    write("rules.yml", RULES);
    write("chart.yaml", "{{- if .Values.enabled }}\nkind: x: y\n");
    write("package.json", "{\"name\": \"x\"}");
    write("binary.log", "a\1\2\0");
    write("README.md", "# Rules");
    Engine engine = Engine.load(List.of(folder), Defaults.NONE);
    assertThat(engine.statuses()).hasSize(4);
    assertThat(engine.warnings()).hasSize(4).allMatch(warning -> warning.contains("passed over"));

    write("broken.yml", "groups:\n- name: a\n   rules: x");
    assertThatThrownBy(() -> Engine.load(List.of(folder), Defaults.NONE))
        .hasMessageContaining("broken.yml:3: invalid YAML");
  }

  @Test
  void saysThatAFileIsEmpty() {
    assertThat(load("").warnings()).singleElement().asString().endsWith("the file is empty");
  }

  @Test
  void refusesFilesBeyondTheLimits() throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(folder.resolve("huge").toFile(), "rw")) {
      sparse.setLength(257L << 20);
    }
    assertThatThrownBy(() -> Engine.load(List.of(folder.resolve("huge")), Defaults.NONE))
        .hasMessageContaining("more than 256 MiB");

    String doubling =
        IntStream.range(0, 40)
            .mapToObj(n -> "a%d: &a%d {panels: [*a%d, *a%d]}\n".formatted(n + 1, n + 1, n, n))
            .collect(joining("", "a0: &a0 {}\n", "panels: [*a40]"));
    assertThatThrownBy(() -> load(doubling)).hasMessageContaining("with aliases written out");
  }
}
