package io.asap.tests.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code asap plan} prints by default. */
class PlanReportTest {
  private static final String ONE_QUERY =
      """
      statistics: {m: {series: 1000, scrape_interval: 1s}}
      deployment: {ingestion: false}
      queries: [{name: "a\\e[2J\\nb", promql: 'max_over_time(m{job="api"}[1h])'}]
      """;

  @TempDir Path folder;

  /** Each fifth rule is refused for a cause of its own, and the 77th reads by far the most. */
  @Test
  void fitsAScreenForHundredsOfQueriesAndListsThemAllOnRequest() throws IOException {
    Path rules =
        Files.writeString(
            folder.resolve("rules.yaml"),
            IntStream.range(0, 200)
                .mapToObj(
                    i ->
                        "  - {alert: a%d, expr: '%s(m%d[%s])'}\n"
                            .formatted(
                                i,
                                i % 5 == 0 ? "f" + i : "max_over_time",
                                i,
                                i == 77 ? "1d" : "5m"))
                .collect(joining("", "groups:\n- name: g\n  rules:\n", "")));

    Asap asap = Asap.succeed("plan", rules);

    assertThat((asap.err() + asap.out()).lines()).hasSizeLessThan(55);
    assertThat(asap.out().lines()).allMatch(line -> line.length() <= 100);
    assertThat(asap.out())
        .containsPattern("answer\\R  a77 ")
        .containsSubsequence(
            "Planned 160 queries",
            "40 refused",
            "predicted",
            "The baseline is",
            "guessed for 160 of the 160",
            "The 8 costliest queries",
            "What is kept",
            "Refused",
            "a0: ",
            "and 37 more for other reasons",
            "What to do next",
            "--statistics-from",
            "--full");
    assertThat(Asap.succeed("plan", rules, "--full").out().lines())
        .filteredOn(line -> line.matches("a\\d+: .*"))
        .hasSize(200);
  }

  @Test
  void theCpuIsTheCostWhereMemoryIsFree() throws IOException {
    Path workload = Files.writeString(folder.resolve("w.yaml"), ONE_QUERY);
    Path free = Files.writeString(folder.resolve("free.yaml"), "{version: 1, cores_per_gib: 0}");
    JsonNode plan =
        Asap.succeed("plan", workload, "--costs", free, "--format", "json").json().get(0);

    String text = Asap.succeed("plan", workload).out();

    String baseline =
        Pattern.compile("CPU +\\S+ millicores +(\\S+) millicores")
            .matcher(text)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    assertThat(Double.parseDouble(baseline) / 1000)
        .isCloseTo(plan.at("/cost/baseline").asDouble(), withinPercentage(0.5));
    assertThat(text)
        .contains("of m{job=\"api\"}", "  a [2J b  ")
        .doesNotContain("Replace the guesses");
  }

  @Test
  void noTextOfAFileSteersTheTerminal() throws IOException {
    Path rules =
        Files.writeString(
            folder.resolve("rules.yaml"),
            """
            groups:
            - name: g
              rules:
              - {alert: a, expr: "max_over_time({'m\\e[2J', job='b\\e[1m'}[1h])"}
              - {alert: "b\\e[2J\\nc", expr: "x{a=~'(\\e[2J'}"}
            """);

    for (String view : List.of("--full", "--stage=memo")) {
      Asap asap = Asap.succeed("plan", rules, view);

      assertThat(asap.out()).contains("m\uFFFD[2J").doesNotContain("\u001b");
      assertThat(asap.err()).contains("query 'b [2J c' is refused").doesNotContain("\u001b");
    }
  }

  @Test
  void theHelpIsPlainWhereItCouldHaveColours() {
    System.setProperty("picocli.ansi", "true");
    try {
      assertThat(Asap.succeed("plan", "--help").out()).startsWith("Usage: asap plan [");
    } finally {
      System.clearProperty("picocli.ansi");
    }
  }

  @Test
  void aDatabaseGetsItsOwnExportAndItsGuessesAreOfRows() throws Exception {
    String url = "jdbc:duckdb:" + folder.resolve("t.duckdb");
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE t (ts TIMESTAMP, x DOUBLE)");
    }
    Path workload =
        Files.writeString(
            folder.resolve("w.yaml"),
            """
            data: [{schema: public, jdbc: {url: "%s"}}]
            evidence: {public.t: {settles_after: 10m}}
            defaults: {dialect: postgresql}
            queries:
              - sql: SELECT date_trunc('hour', ts), sum(x) FROM t WHERE ts > now() - interval '7 days' GROUP BY 1
            """
                .formatted(url));

    assertThat(Asap.succeed("plan", workload).out().replaceAll("\\s+", " "))
        .contains("--to duckdb", "A table is taken to get 6.67 rows a second")
        .containsPattern("\\d+ × \\d+[mh] for 1 query")
        .doesNotContain("postgresql", "series", "999ms");
  }

  @Test
  void aLatencyScoreIsNotCalledCores() throws IOException {
    Path workload = Files.writeString(folder.resolve("w.yaml"), ONE_QUERY);

    assertThat(Asap.succeed("plan", workload, "--objective", "latency").out())
        .contains("The latency score is")
        .doesNotContain("cores");
  }
}
