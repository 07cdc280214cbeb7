package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Iterables;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.memo.Candidate;
import io.asap.milp.MilpSelector;
import io.asap.milp.ReferenceEnumerator;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.PlanRuntime;
import io.asap.selection.Audit;
import io.asap.selection.Problem;
import io.asap.selection.Selection;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.sql.SqlFrontend;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.tools.Frameworks;
import org.junit.jupiter.api.Test;

/** Holds the solver and the guarantees against brute force, on real memos. */
class SelectionPropertyTest {
  private static final Schedule SCHEDULE = Schedule.every(10_000);
  private static final String P99 = "quantile_over_time(0.99, x[30s])";
  private static final String P50 = "quantile_over_time(0.5, x[30s])";
  private static final Statistics DENSE = statistics(1, 1);
  private static final int MOST_PLANS = 20_000;

  /** With no raw windows and no kept results, a memo stays small enough to list. */
  private static final Deployment SMALL =
      Deployment.DEFAULT
          .with(Deployment.Capability.RAW_WINDOWS, false)
          .with(Deployment.Capability.KEPT_RESULTS, false)
          .withLayouts(Set.of(Layout.TUMBLING));

  private static Statistics statistics(double series, double scrapeMillis) {
    return new Statistics(
        Map.of(
            "x",
            SourceStatistics.ofMetric(
                SourceStatistics.Origin.DECLARED, series, scrapeMillis, Map.of())));
  }

  @Test
  void theSolverFindsTheCheapestPlanOfARandomWorkload() {
    int compared = 0;
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      Workload workload = Workload.of(drawQuery("a", random), drawQuery("b", random));
      Deployment deployment =
          SMALL
              .withLayouts(
                  Set.of(NaiveQuery.pick(random, List.of(Layout.TUMBLING, Layout.SLIDING))))
              .withObjective(NaiveQuery.pick(random, List.of(Deployment.Objective.values())));
      Planning planning =
          Plans.explore(
              workload.withDeployment(deployment),
              statistics(
                  1 + random.nextInt(1000), NaiveQuery.pick(random, List.of(1, 100, 15_000))));
      Problem problem = planning.problem();
      List<Selection> all =
          new ReferenceEnumerator(problem).selections().limit(MOST_PLANS).toList();
      if (all.size() < MOST_PLANS) {
        double cheapest =
            all.stream()
                .mapToDouble(selection -> Audit.of(problem, selection).cost())
                .min()
                .orElseThrow();
        assertThat(planning.plan(new MilpSelector().select(problem)).cost())
            .as("seed %s", seed)
            .isCloseTo(cheapest + problem.fixed().cost(), withinPercentage(1e-4));
        compared++;
      }
    }
    assertThat(compared).isGreaterThanOrEqualTo(25);
  }

  private static Query drawQuery(String name, Random random) {
    String range = NaiveQuery.pick(random, List.of("MINUTE", "HOUR"));
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("x", new MetricTable("x"));
    String measure =
        NaiveQuery.pick(
            random,
            List.of(
                "SUM(val)",
                "AVG(val)",
                "MAX(val)",
                "MEDIAN(val)",
                "PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY val)"));
    String sql =
        "SELECT labels, "
            + measure
            + " FROM x WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' "
            + range
            + " GROUP BY labels";
    Target target =
        NaiveQuery.pick(
            random,
            List.of(
                Target.EXACT,
                Target.of(ErrorMetric.RELATIVE, 0.001),
                Target.of(ErrorMetric.RANK, 0.002)));
    return new Query(
        name,
        sql,
        new SqlFrontend(schema).lower(sql).rel(),
        Schedule.every(NaiveQuery.pick(random, List.of(10_000L, 60_000L))),
        target);
  }

  @Test
  void everyAdmissiblePlanOfAQuantileMeetsItsGuarantee() {
    Deployment deployment = SMALL.withLayouts(Set.of(Layout.values()));
    assertThat(runEveryPlan(P99, Target.of(ErrorMetric.RANK, 0.003), deployment))
        .isGreaterThan(100);
    assertThat(runEveryPlan(P99, Target.of(ErrorMetric.RELATIVE, 0.001), deployment))
        .isGreaterThan(100);
  }

  @Test
  void everyAdmissiblePlanOfASmallExactMemoIsExact() {
    assertThat(runEveryPlan(P50, Target.EXACT, Deployment.DEFAULT)).isGreaterThan(30);
  }

  private static int runEveryPlan(String text, Target target, Deployment deployment) {
    Planning planning =
        Plans.explore(
            Workload.of(Plans.promql("q", text, SCHEDULE, target)).withDeployment(deployment),
            DENSE);
    Latencies data = new Latencies();
    List<Selection> all = new ReferenceEnumerator(planning.problem()).selections().toList();
    int misses = 0;
    int answers = 0;
    for (Selection selection : all) {
      Plan plan = planning.plan(selection);
      Guarantee guarantee = plan.queries().get(0).guarantee();
      assertThat(target.isMetBy(guarantee)).as("%s for %s", guarantee, target).isTrue();
      for (double error : data.errors(plan, text.equals(P99) ? 0.99 : 0.5, guarantee.metric())) {
        answers++;
        if (error > guarantee.error() + 1e-12) {
          assertThat(guarantee.failureProbability())
              .as("error %s in%n%s", error, Plans.describe(plan))
              .isPositive();
          misses++;
        }
      }
    }
    assertThat((double) misses).isLessThanOrEqualTo(answers * target.failureProbability());
    return all.size();
  }

  @Test
  void twoReadersOfOneStateGroupCanPickDifferentSizes() {
    // A fine sketch once an hour is cheaper than a fine sketch every second.
    Planning planning =
        Plans.explore(
            Workload.of(
                    Plans.promql(
                        "coarse", P50, Schedule.every(1000), Target.of(ErrorMetric.RANK, 0.03)),
                    Plans.promql(
                        "fine", P99, Schedule.every(3_600_000), Target.of(ErrorMetric.RANK, 0.002)))
                .withDeployment(SMALL.withRawRetention(0, 29_000)),
            DENSE);
    Selection selection = new MilpSelector().select(planning.problem());
    Plan plan = planning.plan(selection);
    List<Candidate> read =
        Plans.nodes(plan, SummaryEstimate.class).stream()
            .map(node -> Plans.candidates(planning, selection, plan).get(node.inputs().get(0)))
            .toList();
    assertThat(read).extracting(Candidate::group).hasSize(2).containsOnly(read.get(0).group());
    assertThat(read).extracting(state -> state.traits().parameters()).doesNotHaveDuplicates();
  }

  @Test
  void aRatioSplitsItsErrorUnevenly() {
    String ratio =
        "quantile_over_time(0.5, x[1h]) / on () group_left quantile_over_time(0.5, y[1h])";
    Statistics statistics =
        new Statistics(Map.of("x", statistics(1000, 10).of("x"), "y", statistics(1, 10).of("x")));
    Plan plan =
        Plans.explore(
                Workload.of(
                    Plans.promql("q", ratio, SCHEDULE, Target.of(ErrorMetric.RELATIVE, 0.014))),
                statistics)
            .select();
    List<Double> alphas =
        Plans.nodes(plan, SummaryTumblingWindowChain.class).stream()
            .map(node -> node.traits().parameters().get("alpha").doubleValue())
            .toList();
    assertThat(alphas).hasSize(2);
    assertThat(alphas.get(0)).as("the many series get more than half").isGreaterThan(0.007);
    assertThat(plan.queries().get(0).guarantee().error())
        .isLessThanOrEqualTo(0.014)
        .isCloseTo((alphas.get(0) + alphas.get(1)) / 0.9, within(1e-12));
  }

  /** Log-normal samples of one series, with their sorted windows. */
  private static final class Latencies {
    private static final int PER_EVALUATION = 2000;
    private static final int EVALUATIONS = 5;

    private final long[] times =
        LongStream.rangeClosed(1, PER_EVALUATION * EVALUATIONS).map(i -> 5 * i).toArray();
    private final double[] values;
    private final List<double[]> windows = new ArrayList<>();

    Latencies() {
      Random random = new Random(7);
      values =
          DoubleStream.generate(() -> Math.exp(random.nextGaussian()))
              .limit(times.length)
              .toArray();
      for (int i = 1; i <= EVALUATIONS; i++) {
        windows.add(
            Arrays.stream(values, Math.max(0, i - 3) * PER_EVALUATION, i * PER_EVALUATION)
                .sorted()
                .toArray());
      }
    }

    List<Double> errors(Plan plan, double fraction, ErrorMetric metric) {
      PlanRuntime runtime = new PlanRuntime(plan);
      List<Double> errors = new ArrayList<>();
      for (int i = 1; i <= EVALUATIONS; i++) {
        runtime.addSamples(
            Labels.of(Labels.NAME, "x"),
            times,
            values,
            (i - 1) * PER_EVALUATION,
            i * PER_EVALUATION);
        runtime.advanceTo(i * 10_000L);
        double answer =
            (Double) Iterables.getOnlyElement(runtime.evaluate("q", i * 10_000L).rows())[1];
        double[] sorted = windows.get(i - 1);
        double rank = fraction * (sorted.length - 1);
        double truth =
            sorted[(int) rank] + (rank % 1) * (sorted[(int) rank + 1] - sorted[(int) rank]);
        double below = (double) Arrays.stream(sorted).filter(value -> value < answer).count();
        errors.add(
            metric == ErrorMetric.RANK
                ? Math.abs(below / sorted.length - fraction)
                : Math.abs(answer / truth - 1));
      }
      return errors;
    }
  }
}
