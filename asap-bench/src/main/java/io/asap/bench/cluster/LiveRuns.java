package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.times;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.asap.bench.Table;
import io.asap.bench.promql.Connection;
import io.asap.bench.promql.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Prometheus's CPU in real time, while it scrapes a fleet and evaluates rule files itself, and the
 * dashboards are refreshed. Each set of files has a turn, and the originals another at the end,
 * which shows how far the machine's speed drifted.
 */
final class LiveRuns {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The longest interval of a group, so that each group is evaluated. */
  private static final Duration TURN = Duration.ofMinutes(3);

  private final ServerProcess server;
  private final Sender sender;
  private final long historyMillis;

  /**
   * What was measured of one set of files.
   *
   * @param series how many its last refresh showed
   * @param originalSeries how many the original dashboards show for the same time
   */
  private record Turn(
      String title, double cpuMillis, double seconds, int series, int originalSeries) {}

  LiveRuns(ServerProcess server, Sender sender, long historyMillis) {
    this.server = server;
    this.sender = sender;
    this.historyMillis = historyMillis;
  }

  /** The first files are the originals. The others' new rules are recorded through some time. */
  void run(List<ExportedFiles> all, RuleRecorder recorder, long recorded)
      throws IOException, InterruptedException {
    sleepUntil(sender.time());
    List<Turn> turns = new ArrayList<>();
    try (ScrapeTargets targets = new ScrapeTargets(sender)) {
      for (int i = 0; i <= all.size(); i++) {
        ExportedFiles files = all.get(i % all.size());
        files.record(recorder, recorded, System.currentTimeMillis());
        turns.add(turn(files, targets));
      }
    }
    double originals = (turns.get(0).cpuMillis + turns.get(all.size()).cpuMillis) / 2;
    Table table =
        new Table(
            "export: live",
            "Files",
            "Prometheus's CPU for a tick, ms",
            "The originals' mean over it",
            "Seconds measured",
            "Series in the last refresh",
            "The originals' for that time");
    for (Turn turn : turns) {
      table.row(
          turn.title,
          figure(turn.cpuMillis),
          times(originals / turn.cpuMillis),
          figure(turn.seconds),
          String.valueOf(turn.series),
          String.valueOf(turn.originalSeries));
    }
  }

  /** The first interval is not measured, as the rules' series are created in it. */
  private Turn turn(ExportedFiles files, ScrapeTargets targets)
      throws IOException, InterruptedException {
    server.reconfigure(
        "global: {scrape_interval: 30s, scrape_timeout: 30s, evaluation_interval: 30s}\n"
            + files.configuration()
            + targets.configuration());
    // Prometheus takes up new targets every five seconds.
    long start = System.currentTimeMillis() + Sender.INTERVAL_MILLIS + 5000;
    targets.advance();
    sleepUntil(start);
    Duration before = server.cpu();
    int ticks = Math.toIntExact(TURN.toMillis() / Sender.INTERVAL_MILLIS);
    int series = 0;
    long now = start;
    for (int tick = 0; tick < ticks; tick++) {
      now = System.currentTimeMillis();
      series = refresh(files, tick, now);
      targets.advance();
      sleepUntil(start + (tick + 1) * Sender.INTERVAL_MILLIS);
    }
    double cpuMillis = server.cpu().minus(before).toNanos() / 1e6 / ticks;
    double seconds = (System.currentTimeMillis() - start) / 1e3;
    for (String route : List.of("/api/v1/targets", "/api/v1/rules")) {
      List<String> errors =
          JSON.readTree(server.connection().get(route)).findValuesAsText("lastError");
      checkState(errors.stream().allMatch(String::isEmpty), "%s has errors: %s", route, errors);
    }
    ExportedFiles originals = ExportedFiles.originals(files.fleet());
    int wanted = files.copies().isEmpty() ? series : refresh(originals, ticks - 1, now);
    return new Turn(files.title(), cpuMillis, seconds, series, wanted);
  }

  private int refresh(ExportedFiles files, int tick, long now) throws IOException {
    Fleet fleet = files.fleet();
    List<Dashboard> shown = Lists.newArrayList(fleet.dashboards());
    shown.add(fleet.browsed().get(tick % fleet.browsed().size()));
    int series = 0;
    for (ClusterQuery request : files.requests(shown, now, historyMillis)) {
      Connection.Reply reply = server.connection().post(request.route(), request.form());
      checkState(reply.succeeded(), "the query %s fails", request.query());
      JsonNode result = JSON.readTree(reply.body()).at("/data/result");
      series += result.size();
    }
    return series;
  }

  private static void sleepUntil(long time) throws InterruptedException {
    Thread.sleep(Math.max(0, time - System.currentTimeMillis()));
  }
}
