package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.cli.Asap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
  private static final String RETIRING = "keeping the history of";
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
      assertThat(asap.pageData()).contains("SummaryTumblingWindowChain");
    }
  }

  @Test
  void replanningKeepsTheStatesThatTheNewPlanLacksUnlessTheyAreGivenUp() throws Exception {
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data, "--replan")) {
      assertThat(asap.messages()).doesNotContain(KEEPING).contains(RETIRING);
      assertThat(asap.query(QUERY, END).value()).isEqualTo(60);
    }
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data, "--drop-retired")) {
      assertThat(asap.query(QUERY, END).status()).isEqualTo(422);
    }
  }

  /** Writes ones for the minutes after the first hour, and returns the time of the last. */
  private static long writeMinutes(Api asap, int first, int last) throws Exception {
    for (int minute = first; minute <= last; minute++) {
      asap.write(new Samples().add(END + 60_000L * minute, 1, "x"));
    }
    return END + 60_000L * last;
  }

  @Test
  void aRetiredQueryIsDroppedOnceItsSuccessorReachesAsFar() throws Exception {
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data, "--replan")) {
      writeMinutes(asap, 1, 50);
    }
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data)) {
      assertThat(asap.messages()).contains(KEEPING, RETIRING);
      assertThat(asap.query(QUERY, END + 50 * 60_000).value()).isEqualTo(60);
      writeMinutes(asap, 51, 65);
    }
    try (Served asap = new Served(folder, SPARSE, "--data-dir", data)) {
      assertThat(asap.messages()).doesNotContain(RETIRING);
      assertThat(asap.query(QUERY, END + 65 * 60_000).value()).isEqualTo(60);
    }
  }

  @Test
  void aQueryThatComesBackLateStillHasItsHistory() throws Exception {
    try (Served asap = new Served(folder, DENSE.replace("x[1h]", "y[1h]"), "--data-dir", data)) {
      writeMinutes(asap, 1, 90);
    }
    for (int minute : List.of(91, 92)) {
      try (Served asap = new Served(folder, SPARSE, "--data-dir", data)) {
        assertThat(asap.query(QUERY, writeMinutes(asap, minute, minute)).value()).isEqualTo(60);
      }
    }
  }

  @Test
  void aQueryThatLeftIsDroppedOnceItsHistoryHasAgedOut() throws Exception {
    String other = DENSE.replace("x[1h]", "y[1h]");
    try (Served asap = new Served(folder, other, "--data-dir", data)) {
      assertThat(asap.query(QUERY, writeMinutes(asap, 1, 65)).value()).isEqualTo(60);
    }
    try (Served asap = new Served(folder, other, "--data-dir", data)) {
      assertThat(asap.messages()).doesNotContain(RETIRING);
    }
  }

  @Test
  void aTypoOrAMissingFileLosesNoHistory() throws Exception {
    Path rules = Files.createDirectory(folder.resolve("rules"));
    Path file = rules.resolve("long.yaml");
    String rule = "groups: [{name: g, interval: 1m, rules: [{record: 'r:x', expr: '%s'}]}]";
    String workload = DENSE.replace("x[1h]", "y[1h]");
    Object[] options = {rules, "--data-dir", data};
    Files.writeString(rules.resolve("other.yaml"), rule.replace("r:x", "r:z").formatted("z"));
    int minute = 0;
    for (String expression : List.of(QUERY, "sum_over_time(x[1h]", QUERY, "", QUERY)) {
      Files.deleteIfExists(file);
      if (!expression.isEmpty()) {
        Files.writeString(file, rule.formatted(expression));
      }
      try (Served asap = new Served(folder, workload, options)) {
        long time = writeMinutes(asap, minute + 1, minute + 5);
        assertThat(asap.query(QUERY, time).value()).as(expression).isEqualTo(60);
      }
      minute += 5;
    }
  }

  @Test
  void aShorterRawRetentionAtOneStartLosesNoSamples() throws Exception {
    Object[] options = {"--data-dir", folder.resolve("raw")};
    long time = END;
    for (String retention : List.of("3d", "1m", "1m", "3d")) {
      String workload = DENSE.replace("raw_retention: 1m", "raw_retention: " + retention);
      try (Served asap = new Served(folder, workload, options)) {
        time += 12 * 3_600_000;
        asap.write(new Samples().add(time, 1, "unplanned"));
        assertThat(asap.query("count_over_time(unplanned[2d])", time).value())
            .isEqualTo((time - END) / (12 * 3.6e6));
      }
    }
  }

  @Test
  void anEarlierRawRetentionDoesNotShortenTheDefault() throws Exception {
    String workload = DENSE.replace(", raw_retention: 1m", "");
    try (Served asap = new Served(folder, workload, "--data-dir", data)) {
      assertThat(asap.query("max_over_time(x[90m])", writeMinutes(asap, 1, 100)).value()).isOne();
    }
  }

  @Test
  void oneMorePanelLosesNoMonth() throws Exception {
    String ratio = "sum(sum_over_time(bad[30d])) / sum(sum_over_time(all[30d]))";
    String rule = "{promql: '" + ratio + "', name: rule, every: 1m, any_time: false}";
    String panel = "{promql: '" + ratio + "', name: panel, every: 30s, any_time: true}";
    Object[] options = {"--data-dir", folder.resolve("month")};
    try (Served asap = new Served(folder, "queries: [" + rule + "]", options)) {
      for (int day = 30; day >= 0; day--) {
        long time = END - 86_400_000L * day;
        asap.write(new Samples().add(time, day, "bad").add(time, 100, "all"));
      }
    }
    for (int minute = 1; minute <= 2; minute++) {
      try (Served asap = new Served(folder, "queries: [" + rule + ", " + panel + "]", options)) {
        long time = END + 60_000L * minute;
        asap.write(new Samples().add(time, 0, "bad").add(time, 0, "all"));
        assertThat(asap.query(ratio, time).value()).isEqualTo(435 / 3000.0);
      }
    }
  }

  @Test
  void aQueryWhosePlanStaysIsNotRetired() throws Exception {
    String more = DENSE.replace("1m}]", "1m}, {promql: y, every: 1m}]");
    try (Served asap = new Served(folder, more, "--data-dir", data)) {
      assertThat(asap.messages()).doesNotContain(KEEPING, RETIRING);
      assertThat(asap.query(QUERY, END).value()).isEqualTo(60);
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
      assertThat(asap.query(QUERY, END).value()).isEqualTo(60);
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
