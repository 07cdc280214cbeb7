package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvidenceCommandsTest {
  @TempDir Path folder;

  private Path workload(String query, String accuracy, String facts) throws IOException {
    return Files.writeString(
        folder.resolve("w.yaml"),
        """
        data:
          - metric: latency
            generate: {duration: 20s, interval: 1s, series: {job: 1}, lognormal: {median: 1, sigma: 1}}
        statistics: {latency: {series: 10, scrape_interval: 1ms}}
        evidence: {latency: {%s}}
        queries:
          - {name: q, promql: '%s', every: 10s, accuracy: {%s}}
        """
            .formatted(
                facts, query.replace("Q", "quantile_over_time(0.995, latency[5m])"), accuracy));
  }

  @Test
  void planNamesAMissingFactAndWhatDeclaringItSaves() throws IOException {
    Path open = workload("sum(Q)", "relative: 0.01", "");
    assertThat(Asap.succeed("plan", open).out())
        .containsPattern("evidence: \\{latency: \\{min: \\.\\.\\.}} +saves up to .* for q")
        .contains("(1 exact, 0 approximate)");
    JsonNode before = Asap.succeed("plan", open, "--format", "json").json().get(0);
    assertThat(before.at("/evidence/unlocks/0/missing"))
        .hasToString("[{\"subject\":\"latency\",\"key\":\"min\"}]");

    Path declared = workload("sum(Q)", "relative: 0.01", "min: 0");
    JsonNode after = Asap.succeed("plan", declared, "--format", "json").json().get(0);
    assertThat(after.at("/evidence/unlocks")).isEmpty();
    assertThat(after.at("/evidence/rests_on/q/0/key").asText()).isEqualTo("min");
    assertThat(before.at("/evidence/unlocks/0/saving").asDouble())
        .isCloseTo(
            before.at("/cost/selected").asDouble() - after.at("/cost/selected").asDouble(),
            withinPercentage(0.1));
  }

  @Test
  void runShowsIntervalsInEveryFormat() throws IOException {
    Path relative = workload("-Q", "relative: 0.01", "");
    JsonNode row =
        Asap.succeed("run", relative, "--bounds", "--format", "json").json().get(0).at("/rows/0");
    JsonNode exact =
        Asap.succeed("run", relative, "--bounds", "--baseline", "--format", "json")
            .json()
            .get(0)
            .at("/rows/0");
    assertThat(exact.has("val_low")).isFalse();
    assertThat(exact.get("val").asDouble())
        .isBetween(row.get("val_low").asDouble(), row.get("val_high").asDouble());
    assertThat(Asap.succeed("run", relative, "--bounds").out())
        .containsPattern("val +val_low +val_high");

    assertThat(
            Asap.succeed("run", workload("Q", "rank: 0.01", ""), "--bounds", "--format", "csv")
                .out())
        .contains("val,val_rank_low,val_rank_high")
        .containsPattern(",0\\.98\\d+,1\\R");
  }
}
