package io.asap.bench.promql;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Data, and the queries that are asked of it every minute.
 *
 * @param unplanned a query that is asked too, but is not in the workload; raw rows are kept for it
 * @param error the relative error allowed, or zero
 */
record Scenario(
    String name,
    ScrapedSamples samples,
    Duration history,
    List<String> queries,
    Optional<String> unplanned,
    Asking asking,
    double error) {
  static final Duration GRAPH = Duration.ofHours(6);

  enum Asking {
    ON_THE_MINUTE,
    AT_ANY_TIME,
    AS_A_GRAPH
  }

  private static final List<Integer> SLO_MINUTES = List.of(5, 30, 60, 360, 1440);

  static List<Scenario> compared() {
    Scenario slo = slo("slo", 1000, SLO_MINUTES);
    return List.of(
        new Scenario(
            slo.name,
            slo.samples,
            slo.history,
            slo.queries,
            Optional.of("sum by (job) (avg_over_time(x[1h]))"),
            Asking.ON_THE_MINUTE,
            0),
        new Scenario(
            "off-grid",
            slo.samples,
            slo.history,
            slo.queries,
            Optional.empty(),
            Asking.AT_ANY_TIME,
            0),
        new Scenario(
            "graph",
            new ScrapedSamples(ScrapedSamples.Kind.HISTOGRAMS, 600, 15_000),
            GRAPH.plusHours(1),
            List.of(
                "histogram_quantile(0.99, sum by (job, le) (rate(b[5m])))",
                "sum by (job) (rate(b{le=\"+Inf\"}[75s]))"),
            Optional.empty(),
            Asking.AS_A_GRAPH,
            0),
        new Scenario(
            "latency",
            new ScrapedSamples(ScrapedSamples.Kind.GAUGES, 200, 1000),
            Duration.ofHours(3),
            List.of(
                "quantile_over_time(0.5, latency[1h])",
                "quantile_over_time(0.99, latency[1h])",
                "quantile_over_time(0.99, latency[3h])",
                "quantile_over_time(0.99, latency[3h]) / quantile_over_time(0.5, latency[3h])"),
            Optional.of("max by (job) (stddev_over_time(latency[1h]))"),
            Asking.ON_THE_MINUTE,
            0.02));
  }

  /** Returns a small SLO scenario, and then that with ten times as much of one thing. */
  static List<Scenario> growing() {
    int series = 200;
    List<Integer> more =
        SLO_MINUTES.stream()
            .flatMap(
                minutes -> IntStream.range(0, 10).mapToObj(less -> Math.max(minutes, 14) - less))
            .toList();
    return List.of(
        slo("base", series, SLO_MINUTES),
        slo("series", 10 * series, SLO_MINUTES),
        slo("range", series, SLO_MINUTES.stream().map(minutes -> 10 * minutes).toList()),
        slo("queries", series, more));
  }

  private static Scenario slo(String name, int series, List<Integer> minutes) {
    String ratio = "sum by (job) (rate(x{code=\"500\"}[%dm])) / sum by (job) (rate(x[%<dm]))";
    return new Scenario(
        name,
        new ScrapedSamples(ScrapedSamples.Kind.COUNTERS, series, 15_000),
        Duration.ofMinutes(Collections.max(minutes)),
        minutes.stream().map(window -> ratio.formatted(window)).toList(),
        Optional.empty(),
        Asking.ON_THE_MINUTE,
        0);
  }

  /** Returns this with half an hour of history. */
  Scenario shortened() {
    return new Scenario(name, samples, Duration.ofMinutes(30), queries, unplanned, asking, error);
  }

  String workload() {
    String defaults =
        switch (asking) {
          case ON_THE_MINUTE -> "";
          case AT_ANY_TIME -> ", any_time: true";
          case AS_A_GRAPH -> ", history: " + GRAPH.toHours() + "h";
        };
    StringBuilder text =
        new StringBuilder(
            "statistics: {%s}\ndefaults: {every: 1m, accuracy: %s%s}\nqueries:\n"
                .formatted(
                    samples.statistics(),
                    error == 0 ? "exact" : "{relative: " + error + "}",
                    defaults));
    for (int i = 0; i < queries.size(); i++) {
      text.append("  - {name: q%d, promql: '%s'}\n".formatted(i, queries.get(i)));
    }
    return text + (unplanned.isPresent() ? "deployment: {raw_retention: 2h}\n" : "");
  }
}
