package io.asap.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.rel.TimeRange;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;

/** Runs the Java that the manual shows. */
class EmbeddingTest {
  private static final Path ROOT = Path.of(System.getProperty("asap.root"));

  @Test
  void planAWorkloadPushRowsAndEvaluate() {
    Path file = ROOT.resolve("examples/shop/shop.yaml");

    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    Guarantee guarantee = plan.queries().get(0).guarantee();

    long now = Instant.parse("2025-01-01T02:00:00Z").toEpochMilli();
    PlanRuntime runtime = new PlanRuntime(plan);
    runtime.addRow("orders", new Object[] {now - 2000, "north", "ada", 20L});
    runtime.addRow("orders", new Object[] {now - 1000, "north", "bo", 35L});
    runtime.advanceTo(now);
    List<Object[]> rows = runtime.evaluate("sales", now).rows();

    assertThat(guarantee).isEqualTo(Guarantee.EXACT);
    assertThat(rows).containsExactly(new Object[] {"north", 55L});
  }

  @Test
  void aRowsTableIsNamedInAnyCase() {
    Engine engine = Engine.load(List.of(ROOT.resolve("examples/shop/shop.yaml")), Defaults.NONE);
    PlanRuntime runtime = new PlanRuntime(engine.planner().baseline(engine.workload()));
    runtime.addRow("ORDERS", new Object[] {1000L, "north", "ada", 20L});
    assertThat(runtime.evaluate("sales", 3_600_000).rows())
        .containsExactly(new Object[] {"north", 20L});
  }

  @Test
  void planYourOwnAlgebra() {
    RelBuilder builder =
        RelBuilder.create(
            Frameworks.newConfigBuilder()
                .defaultSchema(Frameworks.createRootSchema(false))
                .build());
    RelNode samples = new MetricTable("latency").scan(builder.getCluster());
    builder.push(TimeRange.create(samples, MetricTable.TIME, Span.of(3_600_000, 0)));
    RelNode slowest =
        builder.aggregate(builder.groupKey(), builder.max(builder.field("val"))).build();

    Query query = new Query("slowest", "", slowest, Schedule.every(60_000), Target.EXACT);
    CostModel costs = new StatisticsCostModel(Statistics.NONE);
    Plan plan =
        new Planner(AsapRules.ALL, costs, new MilpSelector()).explore(Workload.of(query)).select();

    PlanRuntime runtime = new PlanRuntime(plan);
    runtime.addSample(Labels.of("__name__", "latency", "job", "api"), 30_000, 0.25);
    List<Object[]> rows = runtime.evaluate("slowest", 60_000).rows();

    assertThat(rows).containsExactly(new Object[] {0.25});
  }

  @Test
  void replayTheDataAndVerify() {
    Path file = ROOT.resolve("examples/shop/shop.yaml");

    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    List<Evaluation> answers = new ArrayList<>();
    engine.replay(plan).run(Range.all(), answers::add);
    boolean met = engine.verify(plan, Range.all(), share -> {}).passed();

    assertThat(answers).isNotEmpty().allMatch(answer -> answer.query().name().equals("sales"));
    assertThat(met).isTrue();
  }

  @Test
  void lowerPromql() {
    PromqlFrontend frontend = new PromqlFrontend(PromqlOptions.DEFAULT.withLookbackMillis(60_000));
    RelNode rel = frontend.lower("sum by (job) (rate(requests_total[5m]))");
    ResultType type = frontend.translate("up[5m]").type();

    assertThat(rel.getRowType().getFieldNames()).containsExactly("labels", "val");
    assertThat(type).isEqualTo(ResultType.MATRIX);
  }
}
