package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.memo.Demands;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.runtime.PlanRuntime;
import io.asap.selection.InfeasibleException;
import io.asap.series.Labels;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.Timing;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work and memory, counted rather than timed. */
class ScalingTest {
  private static final long MINUTE = 60_000;
  private static final long DAY = 1440 * MINUTE;
  private static final Schedule EVERY_MINUTE = Schedule.every(MINUTE);
  private static final Statistics SLO_DATA =
      new Statistics(
          Map.of(
              "x",
              SourceStatistics.ofMetric(
                  SourceStatistics.Origin.DECLARED,
                  1000,
                  15_000,
                  Map.of("job", 10.0, "code", 5.0))));

  /** For a short range at a slow pace, raw rows or plain merges rightly cost less than sliding. */
  private static final Deployment SLIDING =
      Deployment.DEFAULT
          .withLayouts(Set.of(Layout.SLIDING))
          .with(Deployment.Capability.RAW_WINDOWS, false)
          .withRawRetention(0, MINUTE);

  private static Workload slo(String... ranges) {
    return Workload.of(
        Arrays.stream(ranges)
            .map(
                range ->
                    Plans.promql(
                        range,
                        "sum by (job) (rate(x{code='500'}[W])) / sum by (job) (rate(x[W]))"
                            .replace("W", range),
                        EVERY_MINUTE,
                        Target.EXACT))
            .toArray(Query[]::new));
  }

  @ParameterizedTest
  @EnumSource(Deployment.Objective.class)
  void burnRatesShareOnePerSeriesStructure(Deployment.Objective objective) {
    Workload workload =
        slo("5m", "30m", "1h", "6h", "1d")
            .withDeployment(SLIDING.withLayouts(Set.of(Layout.values())).withObjective(objective));
    Plan plan = Plans.explore(workload, SLO_DATA).select();
    assertThat(Plans.nodes(plan, WindowChain.class))
        .as(Plans.describe(plan))
        .singleElement()
        .satisfies(chain -> assertThat(chain.queries()).hasSize(5))
        .satisfies(chain -> assertThat(chain.retainedMillis()).isEqualTo(DAY));
    assertThat(Plans.nodes(plan, TimeRange.class)).isEmpty();
  }

  @Test
  void mergesPerEvaluationDoNotGrowWithTheRange() {
    double hour = mergesPerEvaluation("1h", 60);
    assertThat(hour).isPositive();
    assertThat(mergesPerEvaluation("1d", 1440)).isLessThan(1.1 * hour);
    assertThat(mergesPerEvaluation("30d", 43_200)).isLessThan(1.1 * hour);
  }

  /** Averages over one whole turn of the window, once it is full. */
  private static double mergesPerEvaluation(String range, int minutes) {
    PlanRuntime runtime =
        new PlanRuntime(Plans.explore(slo(range).withDeployment(SLIDING), SLO_DATA).select());
    Labels series = Labels.of(Labels.NAME, "x", "job", "api", "code", "500");
    long before = 0;
    for (int minute = 1; minute <= 2 * minutes; minute++) {
      runtime.addSample(series, minute * MINUTE - 30_000, 2.0 * minute - 1);
      runtime.addSample(series, minute * MINUTE, 2.0 * minute);
      runtime.advanceTo(minute * MINUTE);
      assertThat(runtime.evaluate(range, minute * MINUTE).rows()).hasSize(1);
      before = minute == minutes ? runtime.merges() : before;
    }
    return (double) (runtime.merges() - before) / minutes;
  }

  @ParameterizedTest
  @EnumSource(Deployment.Objective.class)
  void aCostCountedOnceIsWorkDoneOnce(Deployment.Objective objective) {
    Workload workload =
        Workload.of(
            Plans.promql("a", "sum(rate(x[1h]))", EVERY_MINUTE, Target.EXACT),
            Plans.promql("b", "max(rate(x[1h]))", EVERY_MINUTE, Target.EXACT),
            Plans.promql(
                "graph", "min(rate(x[5m]))", EVERY_MINUTE.withHistory(10 * MINUTE), Target.EXACT),
            Plans.promql("slow", "avg(rate(x[1h]))", Schedule.every(5 * MINUTE), Target.EXACT));
    Plan plan =
        Plans.explore(
                workload.withDeployment(Deployment.DEFAULT.withObjective(objective)), SLO_DATA)
            .select();
    PlanRuntime runtime = new PlanRuntime(plan);
    Map<Integer, Long> warm = new HashMap<>();
    for (long now = MINUTE; now <= 120 * MINUTE; now += MINUTE) {
      runtime.addSample(Labels.of(Labels.NAME, "x"), now, (double) now);
      runtime.advanceTo(now);
      for (Query query : workload.queries()) {
        for (long time = now - query.schedule().historyMillis();
            time <= now && now % query.schedule().intervalMillis() == 0;
            time += MINUTE) {
          runtime.evaluate(query.name(), time);
        }
      }
      if (now == 60 * MINUTE) {
        plan.nodes().forEach(node -> warm.put(node.id(), runtime.executions(node.id())));
      }
    }
    assertThat(plan.nodes())
        .filteredOn(node -> node.kind().isScheduled())
        .isNotEmpty()
        .allSatisfy(
            node ->
                assertThat(runtime.executions(node.id()) - warm.get(node.id()))
                    .as("node %s of%n%s", node.id(), Plans.describe(plan))
                    .isEqualTo(Math.round(3600 * Demands.workSchedule(node.traits()).perSecond())));
  }

  @Test
  void aTighterBudgetMovesWorkToQueryTime() {
    Plan free = planWithin(Double.POSITIVE_INFINITY, SLO_DATA, Deployment.Objective.LATENCY);
    Plan tight = planWithin(0.99 * free.bytes(), SLO_DATA, Deployment.Objective.LATENCY);
    assertThat(Iterables.getLast(free.nodes()).traits().timing()).isEqualTo(Timing.INGESTION_TIME);
    assertThat(tight.nodes()).allMatch(node -> node.traits().timing() == Timing.QUERY_TIME);
    assertThat(tight.bytes()).isLessThanOrEqualTo(0.99 * free.bytes());
  }

  @Test
  void aTighterBudgetGivesUpPartialMerges() {
    Statistics dense =
        new Statistics(
            Map.of(
                "x",
                SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 1000, 100, Map.of())));
    Deployment windows = SLIDING.withLayouts(Set.of(Layout.SLIDING, Layout.TUMBLING));
    double budget = 1.001 * planHourly(windows.withLayouts(Set.of(Layout.TUMBLING)), dense).bytes();
    Plan free = planHourly(windows, dense);
    Plan tight = planHourly(windows.withMemoryBytes(budget), dense);
    assertThat(Plans.nodes(free, SummaryMerge.class).get(0).traits().layout())
        .isEqualTo(Layout.SLIDING);
    assertThat(Plans.nodes(tight, SummaryMerge.class).get(0).traits().layout())
        .isEqualTo(Layout.TUMBLING);
    assertThat(tight.bytes()).isLessThanOrEqualTo(budget);
  }

  @Test
  void anImpossibleBudgetNamesWhatDoesNotFit() {
    assertThatThrownBy(() -> planWithin(1000, SLO_DATA, Deployment.Objective.COST))
        .isInstanceOf(InfeasibleException.class)
        .hasMessageContaining("raw rows of x")
        .hasMessageContaining("hourly");
  }

  private static Plan planWithin(
      double bytes, Statistics statistics, Deployment.Objective objective) {
    return planHourly(
        Deployment.DEFAULT.withObjective(objective).withMemoryBytes(bytes), statistics);
  }

  private static Plan planHourly(Deployment deployment, Statistics statistics) {
    Query query = Plans.promql("hourly", "sum(rate(x[1h]))", Schedule.every(1000), Target.EXACT);
    return Plans.explore(Workload.of(query).withDeployment(deployment), statistics).select();
  }

  @Test
  void memoryStaysFlatWhileSeriesAreReplaced() {
    Workload workload =
        Workload.of(
            Plans.promql(
                "rate",
                "sum by (job) (rate(x[1h]))",
                EVERY_MINUTE.withHistory(30 * MINUTE),
                Target.EXACT),
            Plans.promql(
                "p99",
                "quantile_over_time(0.99, x[30m])",
                EVERY_MINUTE.withAnyTime(true),
                Target.of(ErrorMetric.RELATIVE, 0.02)));
    Planning planning = Plans.explore(workload, SLO_DATA);
    for (Plan plan :
        List.of(
            planning.select(),
            planning.plan(
                Plans.preferring(
                    planning, each -> each.rel() instanceof SummaryMerge, new Random(2))))) {
      PlanRuntime runtime = new PlanRuntime(plan);
      long[] peaks = new long[4];
      for (int minute = 0; minute < 4 * 600; minute++) {
        for (int pod = minute; pod < minute + 20; pod++) {
          runtime.addSample(
              Labels.of(Labels.NAME, "x", "job", "job-" + pod / 50, "pod", "pod-" + pod),
              minute * MINUTE,
              100 + minute % 7);
        }
        runtime.advanceTo(minute * MINUTE);
        runtime.evaluate("rate", minute * MINUTE);
        runtime.evaluate("p99", minute * MINUTE);
        peaks[minute / 600] = Math.max(peaks[minute / 600], runtime.bytes());
      }
      assertThat(peaks[1]).isPositive();
      assertThat((double) peaks[3]).isLessThan(1.05 * peaks[1]);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rate(x[2h])", "rate(x[1m] @ 600)"})
  void predictsNoLessThanHalfOfWhatIsHeld(String text) {
    Workload workload =
        Workload.of(Plans.promql("q", text, Schedule.every(60 * MINUTE), Target.EXACT));
    SourceStatistics everySecond =
        SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 1, 1000, Map.of());
    Plan plan = Plans.explore(workload, new Statistics(Map.of("x", everySecond))).select();
    PlanRuntime runtime = new PlanRuntime(plan);
    for (long time = 0; time <= 300 * MINUTE; time += 1000) {
      runtime.addSample(Labels.of(Labels.NAME, "x"), time, (double) time);
      runtime.advanceTo(time);
    }
    assertThat((double) runtime.bytes()).as(Plans.describe(plan)).isLessThan(2 * plan.bytes());
  }
}
