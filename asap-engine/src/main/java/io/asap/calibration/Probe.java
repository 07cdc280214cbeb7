package io.asap.calibration;

import io.asap.accuracy.Target;
import io.asap.cost.CostConstants;
import io.asap.cost.StatisticsCostModel;
import io.asap.input.Quantities;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.rules.AsapRules;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A small plan in which a few of the runtime's steps take most of the time or the memory.
 *
 * @param reachMillis how far back its query reads
 */
record Probe(Synthetic data, Plan plan, long reachMillis) {
  /** Leaves one way to answer a query: to merge the windows of states built as rows arrive. */
  private static final Deployment WINDOWS_ONLY =
      Deployment.DEFAULT
          .withRawRetention(0, 0)
          .with(Deployment.Capability.RAW_WINDOWS, false)
          .with(Deployment.Capability.KEPT_RESULTS, false)
          .withLayouts(Set.of(Layout.TUMBLING));

  static List<Probe> all() {
    SyntheticMetric one = SyntheticMetric.counters(1, "15s");
    SyntheticMetric many = SyntheticMetric.counters(2000, "15s");
    SyntheticMetric slow = SyntheticMetric.counters(1000, "1m");
    SyntheticTable.Column latency = SyntheticTable.measure("latency");
    SyntheticTable.Column service =
        new SyntheticTable.Column("service", SyntheticTable.Kind.TEXT, 50);
    SyntheticTable.Column visitor =
        new SyntheticTable.Column("visitor", SyntheticTable.Kind.INTEGER, 1_000_000);
    SyntheticTable events = SyntheticTable.of(50, "1s", service, visitor, latency);
    SyntheticTable numbers = SyntheticTable.of(50, "1s", latency);
    SyntheticTable texts =
        SyntheticTable.of(
            50, "1s", service, new SyntheticTable.Column("path", SyntheticTable.Kind.TEXT, 40));
    SyntheticTable shops =
        SyntheticTable.of(
            50, "1s", new SyntheticTable.Column("shop", SyntheticTable.Kind.TEXT, 1500), latency);
    String recent = SyntheticTable.last(10);
    return List.of(
        raw(many, "count_over_time(x[1m])", "10m"),
        raw(SyntheticMetric.gauges(300, "2s"), "count_over_time(x[1m])", "10m"),
        raw(SyntheticMetric.gauges(10_000, "5m"), "count_over_time(x[5m])", "30m"),
        raw(SyntheticMetric.gauges(100, "1s"), "max_over_time(x[1h])", "30s"),
        raw(SyntheticMetric.counters(400, "15s"), "sum(rate(x[6h]))", "1m"),
        raw(SyntheticMetric.counters(500, "15s"), "count_over_time(x[1m] offset 1h)", "15s"),
        raw(SyntheticMetric.gauges(500, "15s"), "count_over_time(x[2m])", "1s"),
        raw(many, "count_over_time(x{instance=\"host-1:9100\"}[1m])", "1s"),
        raw(many, "count_over_time(x[5m])", "15s"),
        raw(many, "sum by (job) (rate(x[5m]))", "15s"),
        raw(slow, "rate(x[2m]) / rate(x[3m])", "15s"),
        raw(
            slow,
            "max by (instance) (sum by (job, instance) (abs(min without (code) (x)) > 1))",
            "15s"),
        raw(SyntheticMetric.gauges(1000, "1m"), "topk(3, x)", "15s"),
        raw(SyntheticMetric.gauges(400, "1m"), "sort(x)", "15s"),
        raw(SyntheticMetric.gauges(8000, "2m"), "avg_over_time(x[6m])", "2m"),
        raw(one, "sum(rate(x[1m]))", "5s"),
        windows(many, "sum_over_time(x[10m])", "10m"),
        windows(slow, "sum_over_time(x{instance=\"host-1:9100\"}[10m])", "10m"),
        windows(SyntheticMetric.counters(10_000, "5m"), "sum_over_time(x[30m])", "30m"),
        windows(SyntheticMetric.gauges(400, "5s"), "sum_over_time(x[30m])", "10s"),
        windows(SyntheticMetric.counters(800, "30s"), "increase(x[2h])", "1m"),
        windows(
            shops, "SELECT shop, MAX(latency)" + SyntheticTable.last(40) + "GROUP BY shop", "30s"),
        windows(
            shops,
            "SELECT shop, COUNT(*) * 2"
                + SyntheticTable.last(1)
                + "GROUP BY shop HAVING COUNT(*) > 1",
            "30s"),
        windows(
            shops,
            "SELECT shop, COUNT(*) AS n"
                + SyntheticTable.last(20)
                + "GROUP BY shop ORDER BY n LIMIT 9",
            "2m"),
        windows(
            events,
            "SELECT service, COUNT(DISTINCT visitor)"
                + SyntheticTable.last(20)
                + "GROUP BY service",
            "30s"),
        raw(SyntheticMetric.gauges(300, "5s"), "quantile_over_time(0.75, x[20m])", "30s"),
        raw(events, "SELECT COUNT(DISTINCT visitor)" + recent, "10s"),
        windows(one, "sum_over_time(x[601s])", "10m"),
        windows(one, "sum_over_time(x[2d])", "15s"),
        windows(numbers, "SELECT SUM(latency)" + recent, "10m"),
        windows(events, "SELECT service, SUM(latency)" + recent + "GROUP BY service", "10m"),
        windows(events, "SELECT visitor, SUM(latency)" + recent + "GROUP BY visitor", "5m"),
        raw(
            events,
            "SELECT service, MAX(latency)" + SyntheticTable.last(45) + "GROUP BY service",
            "1m"),
        raw(numbers, "SELECT SUM(latency)" + SyntheticTable.last(1), "10m"),
        raw(texts, "SELECT COUNT(*)" + recent, "10s"),
        raw(events, "SELECT service, SUM(latency)" + recent + "GROUP BY service", "10s"),
        raw(texts, "SELECT service, path, COUNT(*)" + recent + "GROUP BY service, path", "10s"),
        raw(events, "SELECT SUM(latency)" + recent + "AND service = 'service-1'", "10s"),
        raw(events, "SELECT SUM(latency * 2), MAX(latency + 1)" + recent, "10s"),
        raw(
            events,
            "SELECT visitor, SUM(latency)" + SyntheticTable.last(2) + "GROUP BY visitor",
            "10s"));
  }

  private static Probe raw(Synthetic data, String query, String every) {
    Plan baseline = planner(data).baseline(workload(data, query, every));
    return new Probe(data, baseline, Trial.reachMillis(baseline));
  }

  private static Probe windows(Synthetic data, String query, String every) {
    Planning planning =
        planner(data).explore(workload(data, query, every).withDeployment(WINDOWS_ONLY));
    return new Probe(data, planning.select(), Trial.reachMillis(planning.baseline()));
  }

  private static Planner planner(Synthetic data) {
    return new Planner(
        AsapRules.ALL,
        new StatisticsCostModel(Usage.statistics(data)),
        new MilpSelector(Duration.ZERO));
  }

  private static Workload workload(Synthetic data, String query, String every) {
    Schedule schedule = Schedule.every(Quantities.millis(every));
    return Workload.of(new Query("probe", query, data.lower(query), schedule, Target.EXACT));
  }

  Usage predict(CostConstants constants) {
    return Usage.predicted(plan, data, constants);
  }
}
