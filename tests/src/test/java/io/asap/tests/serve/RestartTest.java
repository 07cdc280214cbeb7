package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.cli.Asap;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which plan a server goes on with. Its folder has an hour of ones in states, and few raw. */
class RestartTest {
  private static final long END = 1_700_003_640_000L;
  private static final String QUERY = "sum_over_time(x[1h])";
  private static final String KEEPING = "going on with the plan";
  private static final String DENSE =
      """
      statistics: {x: {series: 1000, scrape_interval: 10ms}}
      deployment: {lateness: 10s, raw_retention: 1m}
      queries: [{promql: 'sum_over_time(x[1h])', every: 1m}]
      """;

  /** For so few samples, raw rows are cheaper than states. */
  private static final String SPARSE = DENSE.replace("10ms", "20m");

  @TempDir Path folder;
  private Path data;

  @BeforeEach
  void fill() throws Exception {
    data = folder.resolve("data");
    try (Served asap = new Served(folder, DENSE, "--data-dir", data)) {
      for (int ago = 60; ago >= 0; ago--) {
        asap.write(new Samples().add(END - 60_000L * ago, 1, "x"));
      }
      assertThat(asap.messages()).doesNotContain(KEEPING);
    }
  }

  @Test
  void otherStatisticsLoseNoHistory() throws Exception {
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data)) {
      assertThat(asap.messages()).contains(KEEPING);
      asap.write(new Samples().add(END + 60_000, 5, "x"));
      Api.Result planned = asap.query(QUERY, END + 60_000);
      Api.Result shorter = asap.query("sum_over_time(x[30m])", END + 60_000);

      assertThat(planned.value()).isEqualTo(64);
      assertThat(planned.path()).isEqualTo("plan");
      assertThat(shorter.value()).isEqualTo(34);
      assertThat(shorter.path()).isEqualTo("states");
      assertThat(asap.get("/").body()).contains("SummaryTumblingWindowChain");
    }
  }

  @Test
  void replanningGivesUpTheStatesThatTheNewPlanLacks() throws Exception {
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data, "--replan")) {
      assertThat(asap.messages()).doesNotContain(KEEPING);
      assertThat(asap.query(QUERY, END).status()).isEqualTo(422);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x[1h]       | x[2h]
          every: 1m   | every: 2m
          every: 1m   | every: 1m, accuracy: {relative: 0.1}
          10s         | 20s
          statistics: | evidence: {x: {min: 0}}~statistics:
          """)
  void aChangedWorkloadIsPlannedAnew(String before, String after) throws Exception {
    try (Served asap =
        new Served(folder, DENSE.replace(before, after.replace('~', '\n')), "--data-dir", data)) {
      assertThat(asap.messages()).doesNotContain(KEEPING);
    }
  }

  @Test
  void aDamagedPlanIsNotPassedOver() throws Exception {
    Files.writeString(data.resolve("plan.json"), "{");
    Asap refused =
        Asap.run(
            "serve",
            folder.resolve("workload.yaml"),
            "--listen",
            "127.0.0.1:0",
            "--data-dir",
            data);

    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("plan.json cannot be read", "--replan");
    try (Served asap = new Served(folder, DENSE, "--data-dir", data, "--replan")) {
      assertThat(asap.query(QUERY, END).value()).isEqualTo(60);
    }
  }
}
