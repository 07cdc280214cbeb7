package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say of a top-k that a sketch answers. */
class TopKCommandsTest {
  @TempDir Path folder;
  private Path workload;

  /** The first hour has a clear winner and the second a tie. The statistics make a sketch pay. */
  @BeforeEach
  void writeWorkload() throws IOException {
    Files.writeString(
        folder.resolve("hits.csv"),
        """
        ts,path
        2025-01-01T00:30:00Z,/a
        2025-01-01T00:40:00Z,/a
        2025-01-01T00:50:00Z,/b
        2025-01-01T01:30:00Z,/c
        2025-01-01T02:00:00Z,/b
        """);
    workload =
        Files.writeString(
            folder.resolve("top.yaml"),
            """
            data: [{table: hits, files: [hits.csv], time: ts}]
            statistics: {hits: {rows_per_second: 10000, distinct: {path: 10000000}}}
            queries:
              - name: top
                sql: >
                  SELECT path, COUNT(*) AS n FROM hits
                  WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
                  GROUP BY path ORDER BY n DESC, path LIMIT 1
                every: 1h
                accuracy: {frequency: 0.01}
            """);
  }

  @Test
  void everyFormatSaysWhetherItIsCertified() throws IOException {
    assertThat(Asap.succeed("run", workload).out())
        .containsSubsequence("/a", "top-k: certified", "/b", "top-k: not certified");
    assertThat(Asap.succeed("run", workload, "--format", "json").json())
        .extracting(answer -> answer.get("certified").asBoolean())
        .containsExactly(true, false);
    assertThat(Asap.succeed("run", workload, "--format", "csv").out().lines())
        .containsExactly(
            "query,time,path,n,certified",
            "top,2025-01-01T01:00:00Z,/a,2,true",
            "top,2025-01-01T02:00:00Z,/b,1,false");
    assertThat(Asap.succeed("run", workload, "--baseline").out()).doesNotContain("certified");
  }

  @Test
  void boundsOfAScoreFollowTheTotalWeight() throws IOException {
    double error =
        Asap.succeed("plan", workload, "--format", "json")
            .json()
            .get(0)
            .at("/queries/0/guarantee/error")
            .asDouble();
    assertThat(error).isPositive();
    assertThat(Asap.succeed("run", workload, "--bounds", "--format", "json").json())
        .extracting(answer -> answer.at("/rows/0"))
        .extracting(row -> row.get("n_low").asDouble(), row -> row.get("n_high").asDouble())
        .containsExactly(tuple(2 - 3 * error, 2.0), tuple(1 - 2 * error, 1.0));
  }

  @Test
  void verifyMeasuresFrequencyError() {
    assertThat(Asap.succeed("verify", workload).out())
        .contains("frequent-items", "within 1% of the total", "Passed");
  }
}
