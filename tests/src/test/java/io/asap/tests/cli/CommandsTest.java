package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
  @TempDir Path folder;
  private Path sales;
  private Path sketched;

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(
        folder.resolve("sales.csv"),
        """
        ts,shop,amount
        2024-01-01 02:00:00,1,5
        2024-01-01 00:30:00,1,10
        2024-01-01 01:00:00,1,20
        2024-01-01 01:30:00,2,
        """);
    Files.writeString(folder.resolve("shops.csv"), "id,city\n1,\"Köln, Süd\"\n2,Bonn\n");
    Files.writeString(folder.resolve("up.om"), "up{job=\"a\"} 0 1704070800\n# EOF\n");
    sales =
        Files.writeString(
            folder.resolve("sales.yaml"),
            """
            data:
              - {table: sales, files: [sales.csv], time: ts}
              - {table: shops, files: [shops.csv]}
              - metrics: [up.om]
            defaults: {every: 1h}
            queries:
              - name: totals
                sql: >
                  SELECT city, SUM(amount) AS Total FROM sales JOIN shops ON shop = id
                  WHERE ts > CURRENT_TIMESTAMP - INTERVAL '2' HOUR AND ts <= CURRENT_TIMESTAMP
                  GROUP BY city ORDER BY city
              - {name: inverse, promql: 1 / up, at: 2024-01-01T01:01:00Z}
            """);
    sketched =
        Files.writeString(
            folder.resolve("sketched.yaml"),
            """
            statistics:
              latency: {series: 10, scrape_interval: 1ms}
            deployment: {max_raw_retention: 0s, raw_windows: false}
            defaults: {every: 10s}
            queries:
              - {name: p95, promql: 'quantile_over_time(0.95, latency[1m])', accuracy: {rank: 0.01}}
              - name: ratio
                promql: quantile_over_time(0.99, latency[1m]) / quantile_over_time(0.5, latency[1m])
                accuracy: {relative: 0.01}
            """);
  }

  @Test
  void aTimeInAnArrayIsPrintedAsATime() throws IOException {
    Path workload =
        Files.writeString(
            folder.resolve("array.yaml"),
            """
            data: [{table: sales, files: [sales.csv], time: ts}]
            queries:
              - sql: SELECT ARRAY[MIN(ts), NULL] AS times FROM sales
                at: 2024-01-02
            """);

    assertThat(Asap.succeed("run", workload, "--format", "json").out())
        .contains("[{\"times\":[\"2024-01-01T00:30:00Z\",null]}]");
  }

  @Test
  void runPrintsJsonLines() {
    String expected =
        """
        {"query":"totals","time":"2024-01-01T01:00:00Z","rows":[{"city":"Köln, Süd","Total":30}],"warnings":[]}
        {"query":"inverse","time":"2024-01-01T01:01:00Z","rows":[{"labels":{"job":"a"},"val":"+Inf"}],"warnings":[]}
        {"query":"totals","time":"2024-01-01T02:00:00Z","rows":[{"city":"Bonn","Total":null},{"city":"Köln, Süd","Total":35}],"warnings":[]}
        """;
    assertThat(Asap.succeed("run", sales, "--format", "json").out()).isEqualTo(expected);
    assertThat(Asap.succeed("run", sales, "--format", "json", "--baseline").out())
        .isEqualTo(expected);
  }

  @Test
  void runIngestsTheRowsBeforeItsPeriod() {
    assertThat(
            Asap.succeed(
                    "run",
                    sales,
                    "--format",
                    "csv",
                    "--from",
                    "2024-01-01T02:00:00Z",
                    "--to",
                    "2024-01-01T03:00:00Z")
                .out())
        .isEqualTo(
            """
            query,time,city,Total,labels,val
            totals,2024-01-01T02:00:00Z,Bonn,,,
            totals,2024-01-01T02:00:00Z,"Köln, Süd",35,,
            totals,2024-01-01T03:00:00Z,Bonn,,,
            totals,2024-01-01T03:00:00Z,"Köln, Süd",5,,
            """);
  }

  @Test
  void runPrintsTables() {
    assertThat(Asap.succeed("run", sales, "--to", "2024-01-01T01:00:00Z").out())
        .isEqualTo(
            """
            totals at 2024-01-01T01:00:00Z
              city       Total
              Köln, Süd  30
            """);
  }

  @Test
  void theFullPlanOpensWithTheSummaryAndMarksWhatIsShared() {
    assertThat(Asap.succeed("plan", sketched, "--full").out())
        .containsSubsequence(
            "Planned 2 queries",
            "The plan is optimal",
            "× less",
            "Statistics are declared for latency",
            "What is kept",
            "p95: ",
            "guarantee within 0.997% in rank, 99 times in 100",
            "ratio: ",
            "(shared, as above)");
  }

  @Test
  void planPrintsJsonWhoseNodesLinkUp() throws IOException {
    JsonNode plan = Asap.succeed("plan", sketched, "--format", "json").json().get(0);
    assertThat(plan.at("/version").asInt()).isEqualTo(1);
    assertThat(plan.at("/solver/status").asText()).isEqualTo("optimal");
    assertThat(plan.at("/cost/selected").asDouble())
        .isLessThan(plan.at("/cost/baseline").asDouble());
    assertThat(plan.at("/queries/0/guarantee/metric").asText()).isEqualTo("rank");
    assertThat(plan.at("/queries/0/guarantee/error").asDouble()).isBetween(1e-4, 0.01);

    JsonNode node = plan.at("/nodes/" + plan.at("/queries/0/node"));
    while (!node.has("window")) {
      node = plan.at("/nodes/" + node.at("/inputs/0"));
    }
    assertThat(node.get("operator").asText()).isEqualTo("SummaryTumblingWindowChain");
    assertThat(node.get("family").asText()).isEqualTo("kll");
    assertThat(node.at("/parameters/k").asInt()).isGreaterThanOrEqualTo(269);
    assertThat(node.get("window").toString()).isEqualTo("{\"width_ms\":10000,\"count\":6}");
    assertThat(node.get("timing").asText() + " " + node.get("lifetime").asText())
        .isEqualTo("IngestionTime AcrossEvaluations");
  }

  @ParameterizedTest
  @CsvSource({
    "memo, k=200",
    "memo, rank ε=0.00997 δ=0.01",
    "edges, metric rule",
    "physical, only if it is kept AcrossEvaluations"
  })
  void aStageSaysWhatIsPrunedOrRejected(String stage, String text) {
    assertThat(Asap.succeed("plan", sketched, "--stage", stage).out()).contains(text);
  }

  @ParameterizedTest
  @CsvSource({
    "memo, /groups/0/candidates/0/operator",
    "edges, /edges/0/producer",
    "physical, /edges/0/admissible",
    "milp, /components/0/rows/0/letter"
  })
  void aStagePrintsJson(String stage, String pointer) throws IOException {
    JsonNode json =
        Asap.succeed("plan", sketched, "--stage", stage, "--format", "json").json().get(0);
    assertThat(json.get("stage").asText()).isEqualTo(stage);
    assertThat(json.at(pointer).isValueNode()).isTrue();
  }

  @Test
  void verifyPassesTheQuickstart() {
    Asap asap =
        Asap.succeed(
            "verify",
            Path.of(System.getProperty("asap.root"), "examples", "quickstart.yaml"),
            "--to",
            "2025-01-01T01:10:00Z");
    assertThat(asap.out())
        .containsSubsequence(
            "Planned 4 queries", "ddsketch", "observed error", "CPU time", "Passed");
    assertThat(asap.out()).doesNotContain("no rows");
    assertThat(asap.err()).doesNotContain("warning");
  }

  /** A largest value that is false turns a relative error into too small an absolute one. */
  @Test
  void verifyFailsWhenAnAnswerMissesItsTarget() throws IOException {
    Files.writeString(
        folder.resolve("m.csv"),
        "timestamp,value\n1700000030,1000\n1700000035,2000\n1700000040,3000\n");
    Path workload =
        Files.writeString(
            folder.resolve("w.yaml"),
            """
            data: [{metric: m, files: [m.csv]}]
            statistics: {m: {scrape_interval: 1ms}}
            evidence: {m: {min: 0, max: 1}}
            queries: [{name: median, promql: 'quantile_over_time(0.5, m[1h])', accuracy: {absolute: 0.01}}]
            """);
    Asap asap = Asap.run("verify", workload, "--to", "2023-11-14T22:20:00Z");
    assertThat(asap.out())
        .contains("median failed first at 2023-11-14T22:14:00Z", "median warned first", "FAILED");
    assertThat(asap.err()).isEqualTo("asap: verification failed for median\n");
    assertThat(asap.status()).isEqualTo(1);
  }

  @Test
  void aStageListsOnlyItsOwnPrunings() throws IOException {
    Path workload =
        Files.writeString(
            folder.resolve("pruned.yaml"),
            """
        deployment: {ingestion: false, raw_windows: false}
        queries: [{promql: 'rate(m[5m])'}]
        """);
    assertThat(Asap.succeed("plan", workload, "--stage", "memo").out())
        .contains("no raw windows")
        .doesNotContain("no ingestion");
    assertThat(Asap.succeed("plan", workload, "--stage", "physical").out())
        .contains("no ingestion")
        .doesNotContain("no raw windows");
  }

  @Test
  void aNodeIsSharedOnlyBySeveralQueries() throws IOException {
    Path workload =
        Files.writeString(
            folder.resolve("ratio.yaml"),
            "queries: [{promql: 'sum(rate(m[5m])) / max(rate(m[5m]))'}]");
    assertThat(Asap.succeed("plan", workload, "--full").out())
        .contains("(read 2 times)")
        .doesNotContain("shared by");
  }

  @Test
  void aTableThatOnlyFeedsWindowsNeedsNoRoomForRawRows() throws IOException {
    Path workload =
        Files.writeString(
            folder.resolve("budget.yaml"),
            """
        data: [{table: sales, files: [sales.csv], time: ts}]
        statistics: {sales: {rows_per_second: 5000}}
        deployment: {memory: 1MiB}
        queries:
          - sql: >
              SELECT SUM(amount) FROM sales
              WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
        """);
    assertThat(
            Asap.succeed("plan", workload, "--format", "json")
                .json()
                .get(0)
                .at("/memory_bytes/selected")
                .asLong())
        .isBetween(1L, 1L << 20);
  }
}
