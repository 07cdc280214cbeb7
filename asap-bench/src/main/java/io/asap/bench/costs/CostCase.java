package io.asap.bench.costs;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.calibration.Synthetic;
import io.asap.calibration.SyntheticMetric;
import io.asap.calibration.SyntheticTable;
import io.asap.input.Quantities;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.List;
import java.util.stream.Stream;

/** A workload on which the cost model is checked. Calibration measures none of these. */
record CostCase(String name, Synthetic data, Schedule schedule, Target target, List<String> texts) {
  private static final Target RELATIVE = Target.of(ErrorMetric.RELATIVE, 0.02);

  static List<CostCase> all() {
    SyntheticTable.Column latency = SyntheticTable.measure("latency");
    SyntheticTable.Column service =
        new SyntheticTable.Column("service", SyntheticTable.Kind.TEXT, 20);
    SyntheticTable.Column visitor =
        new SyntheticTable.Column("visitor", SyntheticTable.Kind.INTEGER, 200_000);
    SyntheticTable.Column path =
        new SyntheticTable.Column("path", SyntheticTable.Kind.SKEWED_TEXT, 100_000);
    SyntheticTable requests = SyntheticTable.of(50, "1s", service, visitor, latency);
    String hour = SyntheticTable.last(60);
    String[] burnRates =
        Stream.of("5m", "1h", "6h")
            .map(
                range ->
                    "sum by (job) (rate(x{code='500'}[W])) / sum by (job) (rate(x[W]))"
                        .replace("W", range))
            .toArray(String[]::new);
    return List.of(
        exact("slo", SyntheticMetric.counters(1000, "15s"), every("1m"), burnRates),
        exact(
            "off-grid",
            SyntheticMetric.counters(500, "15s"),
            every("1m").withAnyTime(true),
            burnRates),
        exact(
            "graph",
            SyntheticMetric.counters(600, "15s"),
            every("1m").withHistory(Quantities.millis("3h")),
            "sum by (job) (rate(x[5m]))"),
        exact("dense", SyntheticMetric.gauges(200, "1s"), every("10s"), "avg_over_time(x[1h])"),
        exact("sparse", SyntheticMetric.gauges(5000, "1m"), every("1m"), "max_over_time(x[5m])"),
        exact("instant", SyntheticMetric.gauges(3000, "30s"), every("30s"), "sum by (job) (x)"),
        within(
            "latency",
            SyntheticMetric.gauges(100, "1s"),
            every("1m"),
            RELATIVE,
            "quantile_over_time(0.5, x[1h])",
            "quantile_over_time(0.99, x[3h])"),
        within(
            "rank",
            SyntheticMetric.gauges(20, "50ms"),
            every("1m"),
            Target.of(ErrorMetric.RANK, 0.01),
            "quantile_over_time(0.9, x[30m])"),
        within(
            "few-samples",
            SyntheticMetric.gauges(2000, "30s"),
            every("5m"),
            RELATIVE,
            "quantile_over_time(0.9, x[10m])"),
        exact(
            "sql-sums",
            requests,
            every("10s"),
            "SELECT service, COUNT(*), SUM(latency)" + hour + "GROUP BY service"),
        exact(
            "sql-many-keys",
            requests,
            every("1m"),
            "SELECT visitor, MAX(latency)" + SyntheticTable.last(2) + "GROUP BY visitor"),
        within(
            "sql-quantile",
            requests,
            every("10s"),
            RELATIVE,
            "SELECT service, PERCENTILE_DISC(0.99) WITHIN GROUP (ORDER BY latency)"
                + (hour + "GROUP BY service")),
        within(
            "sql-distinct",
            requests,
            every("1m"),
            RELATIVE,
            "SELECT service, COUNT(DISTINCT visitor)" + hour + "GROUP BY service"),
        within(
            "sql-top",
            SyntheticTable.of(50, "1s", path),
            every("1m"),
            Target.of(ErrorMetric.FREQUENCY, 0.005),
            "SELECT path, COUNT(*) AS n" + hour + "GROUP BY path ORDER BY n DESC LIMIT 5"));
  }

  private static Schedule every(String interval) {
    return Schedule.every(Quantities.millis(interval));
  }

  private static CostCase exact(String name, Synthetic data, Schedule schedule, String... texts) {
    return within(name, data, schedule, Target.EXACT, texts);
  }

  private static CostCase within(
      String name, Synthetic data, Schedule schedule, Target target, String... texts) {
    return new CostCase(name, data, schedule, target, List.of(texts));
  }

  Workload workload() {
    return Workload.of(
        texts.stream()
            .map(text -> new Query(text, text, data.lower(text), schedule, target))
            .toArray(Query[]::new));
  }
}
