package io.asap.tests.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cli.Main;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server that changes its plan while it serves: for what is asked, and for other files. */
class LearningTest {
  private static final long T = 1_700_000_040_000L;
  private static final long MINUTE = 60_000;
  private static final long DAY = 1440 * MINUTE;
  private static final String PANEL = "sum by (job) (count_over_time(x{job=\"%s\"}[5m]))";
  private static final String MONTH = "sum(count_over_time(x[30d]))";

  @TempDir Path folder;

  /** Writes a sample of two series for each of some steps after a time. */
  private static void write(Served asap, long after, int count, long stepMillis) throws Exception {
    Samples samples = new Samples();
    for (int i = 1; i <= count; i++) {
      samples
          .add(after + i * stepMillis, i, "x", "job", "a")
          .add(after + i * stepMillis, i, "x", "job", "b");
    }
    asap.write(samples);
  }

  private static String refresh(Served asap, String job) throws Exception {
    Api.Result graph = asap.range(PANEL.formatted(job), T + 30 * MINUTE, T + 60 * MINUTE, MINUTE);
    assertThat(graph.points().values())
        .hasSize(job.equals("c") ? 0 : 31)
        .allMatch(count -> count == 5);
    return graph.path();
  }

  private static double changes(Served asap) throws Exception {
    return asap.metric("asap_plan_changes_total{cause=\"traffic\"}");
  }

  @Test
  void whatIsAskedIsPlannedKeptAcrossARestartAndForgottenInTheEnd() throws Exception {
    Path data = folder.resolve("data");
    try (Served asap = new Served(folder, "", "--data-dir", data)) {
      write(asap, T, 60, MINUTE);
      assertThat(refresh(asap, "a")).isEqualTo("raw");
      asap.awaitLogged(
          "the plan", () -> refresh(asap, "b").equals("plan") && refresh(asap, "a").equals("plan"));
      assertThat(refresh(asap, "c")).isEqualTo("plan");

      Path observed =
          Files.writeString(
              folder.resolve("observed.yaml"), asap.get("/api/v1/asap/workload").body());
      assertThat(observed)
          .content()
          .contains(
              "parameters: [\"job\"]", "history: 30m", "\"x\": {series: 2, scrape_interval: 1m");
      ByteArrayOutputStream plan = new ByteArrayOutputStream();
      assertThat(Main.run(List.of("plan", observed.toString(), "--strict"), plan, plan))
          .as(plan.toString(UTF_8))
          .isZero();
    }
    try (Served asap = new Served(folder, "", "--data-dir", data)) {
      assertThat(asap.messages()).contains("going on with the plan");
      assertThat(refresh(asap, "c")).isEqualTo("plan");
      write(asap, T + 4 * DAY, 1, MINUTE);
      asap.awaitLogged("forgetting", () -> asap.metric("asap_learned_queries") == 0);
    }
  }

  @Test
  void aFloodOfDistinctQueriesIsNotPlannedAndPushesNothingOut() throws Exception {
    try (Served asap = new Served(folder, "queries: [{promql: '%s'}]".formatted(MONTH))) {
      write(asap, T, 60, MINUTE);
      for (int i = 0; i < 400; i++) {
        assertThat(asap.query("sum(x) > " + i, T + 60 * MINUTE).status()).isEqualTo(200);
      }
      asap.awaitLogged("the plan", () -> refresh(asap, "a").equals("plan"));
      assertThat(asap.metric("asap_learned_queries")).isEqualTo(1);
      assertThat(changes(asap)).isEqualTo(1);
      assertThat(asap.query(MONTH, T + 60 * MINUTE).path()).isEqualTo("plan");
    }
  }

  @Test
  void aReloadKeepsEveryWriteAndEveryMonthAndBadFilesChangeNothing() throws Exception {
    String rule = "{name: month, promql: '%s', every: 1h}".formatted(MONTH);
    String panel = "{name: panel, promql: 'max_over_time(x[2h])', any_time: true}";
    long start = T - T % DAY;
    Path data = folder.resolve("data");
    try (Served asap =
        new Served(folder, "queries: [%s]".formatted(rule), "--data-dir", data, "--no-learn")) {
      for (int day = 0; day < 20; day++) {
        write(asap, start + day * DAY, 24, 60 * MINUTE);
      }
      Api.Result bad = asap.reload("queries: [{promql: 'sum('}]");
      assertThat(bad.status()).isEqualTo(500);
      assertThat(bad.body()).contains("workload.yaml:1");

      Path next = Files.writeString(folder.resolve("next.yaml"), "queries: [%s]".formatted(panel));
      ByteArrayOutputStream report = new ByteArrayOutputStream();
      assertThat(
              Main.run(
                  List.of("plan", next.toString(), "--data-dir", data.toString()), report, report))
          .isZero();
      assertThat(report.toString(UTF_8))
          .contains("gets a new plan", "there is one: 1\n  panel", "month, until 2024-01-");

      FutureTask<Api.Result> reload = new FutureTask<>(() -> asap.reload(Files.readString(next)));
      new Thread(reload).start();
      int seconds = 0;
      for (; !reload.isDone() && seconds < 3599; seconds++) {
        write(asap, start + 20 * DAY + 1000L * seconds, 1, 1000);
        assertThat(asap.query(MONTH, start + 20 * DAY + 60 * MINUTE).value())
            .isEqualTo(2 * (480 + seconds + 1));
      }
      assertThat(reload.get().status()).isEqualTo(200);
      assertThat(asap.query(MONTH, start + 20 * DAY + 60 * MINUTE).value())
          .isEqualTo(2 * (480 + seconds));
      assertThat(asap.query("max_over_time(x[2h])", start + 20 * DAY).path()).isEqualTo("plan");

      write(asap, start + 52 * DAY, 1, MINUTE);
      asap.awaitLogged(
          "the end of the retired query", () -> asap.messages().contains("has changed (expiry)"));
    }
  }

  @Test
  void aQueryOffItsGridOrOverAnotherRangeIsAnsweredOnceItHasBeenSeen() throws Exception {
    String workload =
        "{deployment: {raw_retention: 1m, lateness: 1m}, queries: [{promql: 'sum(count_over_time(x[1h]))', every: 10m}]}";
    long start = T - T % DAY;
    try (Served asap = new Served(folder, workload)) {
      write(asap, start, 120, MINUTE);
      List<String> asked = List.of("sum(count_over_time(x[1h]))", "sum(count_over_time(x[45m]))");
      for (String query : asked) {
        assertThat(asap.query(query, start + 119 * MINUTE + 7000).status()).isEqualTo(422);
        asap.query(query, start + 120 * MINUTE + 7000);
      }
      asap.awaitLogged("the plan", () -> asap.metric("asap_learned_queries") == 2);
      write(asap, start + 120 * MINUTE, 70, MINUTE);
      assertThat(asap.query(asked.get(0), start + 190 * MINUTE + 7000).value()).isEqualTo(120);
      assertThat(asap.query(asked.get(1), start + 190 * MINUTE + 7000).value()).isEqualTo(90);
    }
  }
}
