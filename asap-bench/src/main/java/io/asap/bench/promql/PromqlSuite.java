package io.asap.bench.promql;

import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.mebibytes;
import static io.asap.bench.Table.times;
import static java.util.Objects.requireNonNull;

import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.bench.promql.ServerProcess.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Runs each server alone on each scenario, and checks its answers against Prometheus's. */
public final class PromqlSuite implements Suite {
  private static final int TICKS = 20;

  /** What reordering a floating-point sum may change. */
  private static final double ROUNDING = 1e-9;

  private enum Kind {
    PROMETHEUS(Program.PROMETHEUS, ""),
    VICTORIA_METRICS(Program.VICTORIA_METRICS, ""),
    ASAP_LATENCY(Program.ASAP, "latency"),
    ASAP_COST(Program.ASAP, "cost");

    final Program program;
    final String objective;
    final String title;

    Kind(Program program, String objective) {
      this.program = program;
      this.objective = objective;
      this.title = objective.isEmpty() ? program.title : program.title + ", " + objective;
    }
  }

  /** Every history ends here, early enough for the ticks after it to be in the past too. */
  private final long end =
      Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(1)).toEpochMilli();

  @Override
  public void run(Options options) throws IOException, InterruptedException {
    for (Scenario scenario : Scenario.compared()) {
      if (options.includes(scenario.name())) {
        compare(scenario, options);
      }
    }
    if (options.includes("growth")) {
      grow(options);
    }
  }

  private void compare(Scenario scenario, Options options)
      throws IOException, InterruptedException {
    Map<Kind, ScenarioResult> trials = new EnumMap<>(Kind.class);
    for (Kind kind : Kind.values()) {
      trials.put(kind, trial(kind, scenario, TICKS, options));
    }
    ScenarioResult prometheus = requireNonNull(trials.get(Kind.PROMETHEUS));
    ScenarioResult victoria = requireNonNull(trials.get(Kind.VICTORIA_METRICS));
    Table table =
        new Table(
            scenario.name(),
            "Engine",
            "Refresh, ms",
            "Slowest, ms",
            "Faster than Prometheus",
            "Faster than VictoriaMetrics",
            "Unplanned query, ms",
            "Tick's write, ms",
            "Tick's CPU, ms",
            "Load CPU, µs per sample",
            "Start-up CPU, s",
            "Resident",
            "Largest difference");
    for (Map.Entry<Kind, ScenarioResult> entry : trials.entrySet()) {
      ScenarioResult trial = entry.getValue();
      table.row(
          entry.getKey().title,
          figure(trial.refresh()),
          figure(Collections.max(trial.refreshMillis())),
          times(prometheus.refresh() / trial.refresh()),
          times(victoria.refresh() / trial.refresh()),
          trial.unplannedMillis().isEmpty()
              ? ""
              : figure(ScenarioResult.median(trial.unplannedMillis())),
          figure(ScenarioResult.median(trial.writeMillis())),
          figure(trial.tickCpuMillis()),
          figure(trial.loadMicros()),
          figure(trial.startCpuSeconds()),
          mebibytes((double) trial.residentBytes()),
          // MetricsQL defines rate differently, so its values are reported and not judged.
          "%.1e"
              .formatted(
                  entry.getKey() == Kind.VICTORIA_METRICS
                      ? Replies.difference(trial.replies(), prometheus.replies())
                      : check(scenario, trial, prometheus)));
    }
  }

  private void grow(Options options) throws IOException, InterruptedException {
    Table table =
        new Table(
            "growth",
            "Ten times the",
            "Refresh, ms",
            "Tick's write, ms",
            "Tick's CPU, ms",
            "Load CPU, µs per sample",
            "Resident",
            "Prometheus's refresh, ms");
    for (Scenario scenario : Scenario.growing()) {
      ScenarioResult prometheus = trial(Kind.PROMETHEUS, scenario, 3, options);
      ScenarioResult trial = trial(Kind.ASAP_LATENCY, scenario, TICKS, options);
      check(scenario, trial, prometheus);
      table.row(
          scenario.name(),
          figure(trial.refresh()),
          figure(ScenarioResult.median(trial.writeMillis())),
          figure(trial.tickCpuMillis()),
          figure(trial.loadMicros()),
          mebibytes((double) trial.residentBytes()),
          figure(prometheus.refresh()));
    }
  }

  private ScenarioResult trial(Kind kind, Scenario scenario, int ticks, Options options)
      throws IOException, InterruptedException {
    System.err.println(scenario.name() + ": " + kind.title);
    Path workload =
        Files.writeString(options.scratch().resolve("workload.yaml"), scenario.workload());
    List<String> arguments = List.of(workload.toString(), "--objective=" + kind.objective);
    try (ServerProcess server = new ServerProcess(kind.program, arguments, "-Xmx512m", options)) {
      return options.quick()
          ? ScenarioResult.run(server, scenario.shortened(), end, 3)
          : ScenarioResult.run(server, scenario, end, ticks);
    }
  }

  private static double check(Scenario scenario, ScenarioResult trial, ScenarioResult prometheus)
      throws IOException {
    double difference = Replies.difference(trial.replies(), prometheus.replies());
    checkState(
        difference <= scenario.error() + ROUNDING,
        "%s: an answer is off by %s",
        scenario.name(),
        difference);
    return difference;
  }
}
