package io.asap.tests.promql;

import com.google.common.base.Suppliers;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.format.PlanFormat;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;

/** Some cases over one set of data, planned as one workload and run on that data. */
final class ScriptRun {
  /** How often an instant query is said to recur, so that windows are worth keeping for it. */
  private static final long INTERVAL_MILLIS = 30_000;

  /** So many samples that reading them again for each evaluation is the dearest plan. */
  private static final SourceStatistics DENSE =
      SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 1000, 1, Map.of());

  /** Any valid plan must give the right answers, so there is no need to wait for the best. */
  private static final Duration SOLVER_TIME = Duration.ofMillis(500);

  private final Supplier<Plan> plan;
  private final Supplier<PlanRuntime> runtime;

  private ScriptRun(List<Script.Load> loads, Supplier<Plan> planning) {
    this.plan = Suppliers.memoize(planning::get);
    this.runtime = Suppliers.memoize(() -> load(new PlanRuntime(throughFile(plan.get())), loads));
  }

  static ScriptRun baseline(List<Script.Load> loads, List<Query> queries) {
    return new ScriptRun(loads, () -> planner(loads).baseline(workload(queries)));
  }

  static ScriptRun optimized(List<Script.Load> loads, List<Query> queries) {
    return new ScriptRun(loads, () -> planner(loads).explore(workload(queries)).select());
  }

  static Query query(Script.Case test, RelNode rel) {
    Script.Steps steps = test.steps();
    Schedule schedule =
        Schedule.every(steps.step() == 0 ? INTERVAL_MILLIS : steps.step(), steps.start())
            .withHistory(steps.end() - steps.start());
    return new Query(test.name(), test.query(), rel, schedule, Target.EXACT);
  }

  List<Object[]> evaluate(Script.Case test, long time) {
    return runtime.get().evaluate(test.name(), time).rows();
  }

  boolean usesWindowStates(Script.Case test) {
    return plan.get().nodes().stream()
        .anyMatch(
            node ->
                node.rel() instanceof SummaryTumblingWindowChain
                    && node.queries().contains(test.name()));
  }

  /** The scripts use every function, so they also show that a plan file can name them all. */
  private static Plan throughFile(Plan plan) {
    return PlanFormat.read(PlanFormat.write(plan, List.of()).toString());
  }

  private static Workload workload(List<Query> queries) {
    return new Workload(queries, Deployment.DEFAULT, Evidence.NONE);
  }

  private static Planner planner(List<Script.Load> loads) {
    Map<String, SourceStatistics> sources = new HashMap<>(Map.of(MetricTable.ALL.name(), DENSE));
    loads.stream()
        .flatMap(load -> load.series().stream())
        .forEach(series -> sources.put(series.labels().getOrDefault(Labels.NAME, ""), DENSE));
    return new Planner(
        AsapRules.ALL,
        new StatisticsCostModel(new Statistics(sources)),
        new MilpSelector(SOLVER_TIME));
  }

  private static PlanRuntime load(PlanRuntime runtime, List<Script.Load> loads) {
    // A later load of a series replaces its earlier samples at the same times.
    Map<Labels, NavigableMap<Long, Double>> samples = new LinkedHashMap<>();
    for (Script.Load load : loads) {
      for (ScriptSeries series : load.series()) {
        NavigableMap<Long, Double> values =
            samples.computeIfAbsent(series.labels(), labels -> new TreeMap<>());
        long time = 0;
        for (ScriptSeries.Point point : series.points()) {
          if (point.kind() == ScriptSeries.Kind.FLOAT || point.kind() == ScriptSeries.Kind.STALE) {
            values.put(
                time, point.kind() == ScriptSeries.Kind.FLOAT ? point.value() : PlanRuntime.STALE);
          }
          time += load.stepMillis();
        }
      }
    }
    samples.forEach(
        (labels, values) ->
            values.forEach((time, value) -> runtime.addSample(labels, time, value)));
    return runtime;
  }
}
