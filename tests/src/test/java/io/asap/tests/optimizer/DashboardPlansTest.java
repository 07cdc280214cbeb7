package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.milp.Component;
import io.asap.milp.MilpSelector;
import io.asap.milp.Search;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryAgg;
import io.asap.rel.WindowChain;
import io.asap.selection.Audit;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the planner chooses for templates, and for queries that are asked at any time. */
class DashboardPlansTest {
  private static final long DAY = 86_400_000;
  private static final Schedule ANY_TIME = Schedule.every(30_000).withAnyTime(true);
  private static final Schedule GRAPH = ANY_TIME.withHistory(3_600_000);
  private static final int SERIES = 30_000;
  private static final Statistics CLUSTER =
      new Statistics(
          Map.of(
              "x",
              SourceStatistics.ofMetric(
                  SourceStatistics.Origin.DECLARED,
                  SERIES,
                  30_000,
                  Map.of("cluster", 1.0, "ns", 12.0, "job", 20.0, "pod", 1500.0))));

  private static Query panel(String text) {
    return TemplateBindings.promql(text, text, GRAPH, Target.EXACT, "cluster", "ns", "pod");
  }

  private static Query query(String text, Schedule schedule) {
    return Plans.promql(text, text, schedule, Target.EXACT);
  }

  private static Plan plan(Statistics statistics, Query... queries) {
    return Plans.explore(Workload.of(queries), statistics).select();
  }

  private static List<PlanNode> kept(Plan plan) {
    return plan.nodes().stream()
        .filter(node -> node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS)
        .toList();
  }

  private static boolean matchesOnlyThroughTheIndex(Plan plan) {
    return Plans.nodes(plan, Filter.class).stream()
        .filter(node -> ((Filter) node.rel()).getCondition().toString().contains("LABEL_MATCHES"))
        .allMatch(node -> node.rel().getInput(0) instanceof TableScan);
  }

  @Test
  void smallResultOfManyValuesIsKeptOnceForAll() {
    Plan plan = plan(CLUSTER, panel("sum(rate(x{ns=~'.*'}[2m]))"));
    assertThat(matchesOnlyThroughTheIndex(plan)).as(Plans.describe(plan)).isFalse();
    assertThat(kept(plan))
        .singleElement()
        .satisfies(
            node -> {
              assertThat(node.kind()).isEqualTo(ResultKind.ROWS);
              assertThat(node.rel().explain()).contains("'ns')").doesNotContain("LABEL_MATCHES");
            });
  }

  @Test
  void otherTemplatesReadRawSamplesThroughTheIndex() {
    for (Plan plan :
        List.of(
            plan(CLUSTER, panel("sum(rate(x{pod=~'.*'}[2m]))")),
            plan(CLUSTER, panel("rate(x{ns=~'.*'}[2m])")),
            plan(CLUSTER, panel("sum(rate(x{cluster=~'.*'}[2m]))")),
            plan(
                Statistics.NONE, panel("sum(rate(x{ns=~'.*'}[2m]))"), panel("max(x{ns=~'.*'})")))) {
      assertThat(matchesOnlyThroughTheIndex(plan)).as(Plans.describe(plan)).isTrue();
      assertThat(kept(plan)).isEmpty();
    }
  }

  @Test
  void templateCostsTheSameWhateverValueStandsInItsText() {
    assertThat(plan(CLUSTER, panel("sum(x{pod=~'.*'})")).cost())
        .isEqualTo(plan(CLUSTER, panel("sum(x{pod='a'})")).cost());
  }

  @Test
  void queriesAskedAtAnyTimeShareNoEvaluation() {
    Plan plan =
        plan(
            Statistics.NONE,
            query("sum(rate(x[2m]))", ANY_TIME),
            query("max(rate(x[2m]))", ANY_TIME),
            query("min(rate(x[2m]))", ANY_TIME),
            query("sum(rate(x{code='500'}[2m])) / sum(rate(x[2m]))", ANY_TIME),
            query("avg(rate(x[2m]))", GRAPH));
    assertThat(plan.nodes())
        .filteredOn(node -> node.kind().isScheduled())
        .allMatch(node -> node.queries().size() == 1);
    assertThat(matchesOnlyThroughTheIndex(plan)).as(Plans.describe(plan)).isTrue();
    assertThat(Plans.nodes(plan, SummaryAgg.class)).isEmpty();
    assertThat(kept(plan)).singleElement().matches(node -> node.kind() == ResultKind.ROWS);
  }

  @Test
  void oneRequestComputesWhatItReadsTwiceOnce() {
    Plan plan = plan(Statistics.NONE, query("sum(rate(x[2m])) / max(rate(x[2m]))", ANY_TIME));
    assertThat(plan.nodes()).anyMatch(node -> node.traits().lifetime() == Lifetime.ONE_EVALUATION);
  }

  @Test
  void longRangeOfATemplateReadsOneChainForAllBindings() {
    Plan plan =
        plan(
            CLUSTER,
            TemplateBindings.promql(
                "q",
                "sum(increase(x{ns='a'}[7d]))",
                Schedule.every(2000).withAnyTime(true),
                Target.EXACT,
                "ns"));
    assertThat(Plans.nodes(plan, WindowChain.class))
        .as(Plans.describe(plan))
        .isNotEmpty()
        .noneMatch(node -> node.rel().explain().contains("LABEL_MATCHES"));
  }

  /** Returns how many days of all series the scan holds for its readers, as the solver saw it. */
  private static double daysHeld(List<Query> queries) {
    Planning planning =
        Plans.explore(
            new Workload(queries, Deployment.DEFAULT.withLayouts(Set.of()), Evidence.NONE),
            CLUSTER);
    Plan plan = planning.plan(planning.selection());
    assertThat(
            Audit.of(planning.problem(), planning.selection()).bytes()
                + planning.problem().fixed().bytes())
        .isCloseTo(plan.bytes(), withinPercentage(0.001));
    PlanNode scan = Plans.nodes(plan, TableScan.class).get(0);
    assertThat(scan.retainedMillis()).isEqualTo(30 * DAY);
    return scan.bytes()
        / (SERIES * (DAY / 30_000.0) * CostConstants.DEFAULT.get(Constant.SAMPLE_BYTES));
  }

  @Test
  void rawSamplesAreHeldOnlyOfTheSeriesThatPassFixedMatchers() {
    Query oneJob = query("sum(increase(x{job='a'}[30d]))", ANY_TIME);
    assertThat(daysHeld(List.of(oneJob, query("sum(rate(x[5m]))", ANY_TIME))))
        .isCloseTo(30.0 / 20, withinPercentage(25));
    List<Query> templates = new ArrayList<>();
    for (String matcher : List.of("ns='a'", "pod='b'")) {
      String text = "sum(increase(x{job='a', " + matcher + "}[30d]))";
      templates.add(TemplateBindings.promql(text, text, ANY_TIME, Target.EXACT, "ns", "pod"));
    }
    assertThat(daysHeld(templates)).isCloseTo(30.0 / 20, withinPercentage(25));
  }

  @Test
  void differentSeriesAddUpToNoMoreThanTheMetric() {
    List<Query> jobs =
        IntStream.range(0, 30)
            .mapToObj(job -> query("sum(increase(x{job='" + job + "'}[30d]))", ANY_TIME))
            .toList();
    assertThat(daysHeld(jobs.subList(0, 10))).isCloseTo(15, withinPercentage(5));
    assertThat(daysHeld(jobs)).isCloseTo(30, withinPercentage(5));
  }

  @Test
  void windowsThatCannotPayAreLeftOutAndThePlanIsAsCheap() {
    Schedule anyTime = Schedule.every(60_000).withAnyTime(true);
    Workload workload =
        Workload.of(
            Stream.of("2m", "5m", "10m", "20m", "1h", "6h")
                .flatMap(
                    range ->
                        Stream.of("rate(x[%s])", "sum(max_over_time(y{a='b'}[%s]))")
                            .map(text -> text.formatted(range)))
                .map(text -> Plans.promql(text, text, anyTime, Target.EXACT))
                .toArray(Query[]::new));
    for (long scrapeMillis : List.of(100, 5_000, 15_000, 60_000)) {
      SourceStatistics metric =
          SourceStatistics.ofMetric(
              SourceStatistics.Origin.DECLARED, 2000, (double) scrapeMillis, Map.of());
      Statistics statistics = new Statistics(Map.of("x", metric, "y", metric));
      Planning pruned = Plans.explore(workload, statistics);
      Planning all = Plans.exploreAll(workload, statistics);

      assertThat(pruned.select().cost()).isCloseTo(all.select().cost(), withinPercentage(1e-6));
      assertThat(pruned.memo().logical().size() < all.memo().logical().size())
          .isEqualTo(scrapeMillis > 100);
    }
  }

  @Test
  void narrowWindowsOfLongRangesAreLeftOutAndThePlanIsAsCheap() {
    Random random = new Random(1);
    List<String> texts =
        Stream.of("1h", "6h", "1d", "3d", "30d")
            .flatMap(
                range ->
                    Stream.of("rate(x[%s])", "rate(x{a='b'}[%s])", "sum(sum_over_time(x[%s]))")
                        .map(text -> text.formatted(range)))
            .toList();
    int fewer = 0;
    for (int draw = 0; draw < 24; draw++) {
      List<Query> queries = new ArrayList<>();
      for (String text : texts) {
        long interval = List.of(1_000, 15_000, 60_000, 60_000).get(random.nextInt(4));
        if (random.nextInt(3) == 0) {
          Schedule schedule = Schedule.every(interval).withAnyTime(random.nextInt(8) > 0);
          queries.add(Plans.promql(text, text, schedule, Target.EXACT));
        }
      }
      Workload workload =
          new Workload(
              queries,
              Deployment.DEFAULT.withObjective(
                  draw % 2 == 0 ? Deployment.Objective.COST : Deployment.Objective.LATENCY),
              Evidence.NONE);
      SourceStatistics metric =
          SourceStatistics.ofMetric(
              SourceStatistics.Origin.DECLARED,
              Math.pow(10, 1 + random.nextInt(4)),
              List.of(100.0, 15_000.0, 60_000.0).get(draw % 3),
              Map.of("a", Math.pow(10, random.nextInt(4))));
      Statistics statistics = new Statistics(Map.of("x", metric));
      Planning pruned = Plans.explore(workload, statistics);
      Planning all = Plans.exploreAll(workload, statistics);

      assertThat(pruned.select().cost())
          .as("draw %s", draw)
          .isCloseTo(all.select().cost(), withinPercentage(1));
      fewer +=
          pruned.memo().groups().stream()
                  .flatMap(group -> group.pruned().stream())
                  .anyMatch(grid -> grid.reason().startsWith("their memory costs more"))
              ? 1
              : 0;
    }
    assertThat(fewer).isGreaterThan(12);
  }

  @ParameterizedTest
  @CsvSource({
    "max_over_time(x[30d]), max_over_time(x[5d] offset 30d), 100000, 15000",
    "sum(rate(x[24h])), sum(rate(x[1296m])), 1000, 60000",
    "rate(x{a='b'}[1d]), rate(x[30m] offset 1d), 100000, 100"
  })
  void narrowWindowsStayIfABusierReaderHoldsThem(
      String rare, String busy, double series, double scrapeMillis) {
    Workload workload =
        Workload.of(
                Plans.promql("rare", rare, Schedule.every(60_000).withAnyTime(true), Target.EXACT),
                Plans.promql("busy", busy, Schedule.every(5_000).withAnyTime(true), Target.EXACT))
            .withDeployment(Deployment.DEFAULT.withObjective(Deployment.Objective.LATENCY));
    SourceStatistics metric =
        SourceStatistics.ofMetric(
            SourceStatistics.Origin.DECLARED, series, scrapeMillis, Map.of("a", 1.0));
    Statistics statistics = new Statistics(Map.of("x", metric));

    assertThat(Plans.explore(workload, statistics).select().cost())
        .isCloseTo(Plans.exploreAll(workload, statistics).select().cost(), withinPercentage(1e-6));
  }

  @Test
  void aRuleThatReadsOneResultManyTimesNeedsNoSolver() {
    String text = "((a != d) or (b != 0) or (c != d) or (e != d)) and changes(c[5m]) == 0";
    Query rule = Plans.promql("rule", text, Schedule.every(60_000).withAnyTime(true), Target.EXACT);
    Planning planning = Plans.explore(Workload.of(rule), Statistics.NONE);

    Search search = new MilpSelector().search(planning.problem());
    assertThat(search.components()).isNotEmpty().noneMatch(Component::usedSolver);
    assertThat(search.selection().gap()).isZero();
  }
}
