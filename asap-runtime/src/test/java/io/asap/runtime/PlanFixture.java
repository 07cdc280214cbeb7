package io.asap.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Basis;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.Summary;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.WindowChain;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Builds plans by hand. An operator that is given no traits runs at query time and keeps nothing.
 */
final class PlanFixture {
  final RelOptCluster cluster;
  private final IdentityHashMap<RelNode, Long> retained = new IdentityHashMap<>();
  private final IdentityHashMap<RelNode, Integer> ids = new IdentityHashMap<>();
  private final List<PlanNode> nodes = new ArrayList<>();
  private final long latenessMillis;

  PlanFixture(long latenessMillis) {
    this.latenessMillis = latenessMillis;
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    cluster = RelOptCluster.create(planner, new RexBuilder(new JavaTypeFactoryImpl()));
  }

  static Labels series(int number) {
    return Labels.of(Labels.NAME, "m", "i", Integer.toString(number));
  }

  RelBuilder builder() {
    return RelFactories.LOGICAL_BUILDER.create(cluster, null);
  }

  RelNode held(RelNode rel, Timing timing, Layout layout, long retainedMillis) {
    Lifetime lifetime = rel instanceof WindowChain ? Lifetime.ACROSS_EVALUATIONS : Lifetime.NONE;
    RelNode physical = Traits.of(rel).with(layout).with(timing, lifetime, null).applyTo(rel);
    retained.put(physical, retainedMillis);
    return physical;
  }

  /** Scans the metric {@code m}. */
  RelNode scan(Timing timing, long retainedMillis) {
    return held(new MetricTable("m").scan(cluster), timing, null, retainedMillis);
  }

  /** Scans a table {@code (ts, n)}. */
  RelNode table(Timing timing, long retainedMillis) {
    return held(scan(new Events()), timing, null, retainedMillis);
  }

  RelNode scan(org.apache.calcite.schema.Table table) {
    RelDataType rowType = table.getRowType(cluster.getTypeFactory());
    return LogicalTableScan.create(
        cluster,
        RelOptTableImpl.create(null, rowType, List.of("t"), table, type -> null),
        List.of());
  }

  static RelNode kept(RelNode rel, Timing timing, Lifetime lifetime, Schedule schedule) {
    return Traits.of(rel).with(timing, lifetime, schedule).applyTo(rel);
  }

  /** Returns the summary of a metric, per series, from which a statistic is read. */
  Summary perSeries(Statistic statistic) {
    return new Summary(
        Families.exact(statistic, doubleType()).orElseThrow(),
        ImmutableBitSet.of(MetricTable.LABELS),
        statistic.isOrdered() ? List.of(2, 1) : List.of(2));
  }

  RelNode chain(
      Statistic statistic, Timing timing, Layout layout, long width, long retainedMillis) {
    return held(
        SummaryTumblingWindowChain.create(
            scan(timing, 0), 1, new Grid(width, 0), perSeries(statistic), false),
        timing,
        layout == Layout.LEVELS ? layout : Layout.TUMBLING,
        retainedMillis);
  }

  static RelNode merge(RelNode chain, Layout layout, Slice slice) {
    RelNode merge = SummaryMerge.ofWindows(chain, slice);
    return Traits.of(merge).with(layout).applyTo(merge);
  }

  RelNode read(RelNode states, Statistic statistic) {
    return FinalizeExactAccumulator.create(states, statistic, doubleType());
  }

  /** Returns a statistic of each series over a span, through a chain of 10 ms windows. */
  RelNode windowed(Statistic statistic, Timing timing, Layout layout, Span span) {
    RelNode chain = chain(statistic, timing, layout, 10, Math.max(0, -span.startMillis()));
    return read(merge(chain, layout, Slice.all(span)), statistic);
  }

  RelDataType doubleType() {
    RelDataTypeFactory types = cluster.getTypeFactory();
    return types.createTypeWithNullability(types.createSqlType(SqlTypeName.DOUBLE), true);
  }

  /** Returns a runtime whose queries are named {@code q0}, {@code q1} and so on. */
  PlanRuntime runtime(RelNode... roots) {
    return runtime(DataContexts.EMPTY, roots);
  }

  PlanRuntime runtime(DataContext data, RelNode... roots) {
    List<PlannedQuery> queries = new ArrayList<>();
    for (RelNode root : roots) {
      Query query = new Query("q" + queries.size(), "", root, Schedule.every(10), Target.EXACT);
      queries.add(new PlannedQuery(query, id(root), List.of(), Basis.NONE, Map.of()));
    }
    Deployment deployment = Deployment.DEFAULT.withLatenessMillis(latenessMillis);
    return new PlanRuntime(new Plan(nodes, queries, deployment, Evidence.NONE, 0, 0), data);
  }

  int id(RelNode rel) {
    if (!ids.containsKey(rel)) {
      List<Integer> inputs = rel.getInputs().stream().map(this::id).toList();
      ids.put(rel, nodes.size());
      nodes.add(
          new PlanNode(nodes.size(), rel, inputs, retained.getOrDefault(rel, 0L), List.of(), 0, 0));
    }
    return ids.get(rel);
  }

  /** Returns the last column of an answer by its first. */
  static Map<Object, Object> byKey(PlanRuntime runtime, String query, long time) {
    Map<Object, Object> values = new HashMap<>();
    for (Object[] row : runtime.evaluate(query, time).rows()) {
      assertThat(values).doesNotContainKey(row[0]);
      values.put(row[0], row[row.length - 1]);
    }
    return values;
  }

  static List<String> lines(PlanRuntime runtime, long time) {
    return runtime.evaluate("q0", time).rows().stream().map(Arrays::toString).toList();
  }

  private static final class Events extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return "t";
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("ts", SqlTypeName.TIMESTAMP, 3)
          .add("n", SqlTypeName.INTEGER)
          .build();
    }
  }
}
