package io.asap.rollup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.family.distinct.Hll;
import io.asap.family.quantile.DdSketch;
import io.asap.function.Statistic;
import io.asap.normalize.Rewrites;
import io.asap.plan.MaterializedPlan;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.Readout;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Grid;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apiguardian.api.API;

/**
 * Lowers a plan to roll-up tables and plain algebra. Chains that differ only in their measure
 * become the columns of one table.
 */
@API(status = API.Status.STABLE)
public final class RollUpPlan {
  private static final double GUESSED_KEY_VALUES = 10;

  private final Plan plan;
  private final Map<String, Definition> definitions = new TreeMap<>();
  private final SetMultimap<String, String> tablesOfQuery = LinkedHashMultimap.create();

  /** A roll-up, and its expressions. The keys are in the order of their digests. */
  private record Definition(
      RollUp shape,
      TableScan scan,
      Collection<RexNode> keys,
      Collection<RexNode> conditions,
      Map<String, RowMeasure> states) {
    RollUp rollUp() {
      return shape.withStates(states.keySet());
    }
  }

  private RollUpPlan(Plan plan, ToDoubleFunction<SummaryTumblingWindowChain> rowsPerWindow) {
    this.plan = plan;
    for (PlanNode node : plan.nodes()) {
      if (node.rel() instanceof SummaryTumblingWindowChain chain && !chain.boundariesOnly()) {
        Definition table =
            define(chain, node.traits().parameters(), rowsPerWindow.applyAsDouble(chain));
        definitions.putIfAbsent(table.shape.name(), table);
        node.queries().forEach(query -> tablesOfQuery.put(query, table.shape.name()));
      }
    }
  }

  /**
   * Returns a materialization for each roll-up table, and each query rewritten to read those tables
   * and the edges of its range. A table must hold the current result of its {@code queryRel}. A
   * query that no table serves is returned as it was given.
   *
   * @param queries the stock algebra of the plan's queries, by name
   */
  public static MaterializedPlan lower(Plan plan, Map<String, RelNode> queries) {
    Map<String, RelNode> rewritten = new LinkedHashMap<>(queries);
    MaterializedPlan lowered =
        lower(
            plan,
            ImmutableMap.copyOf(Maps.transformValues(queries, Rewrites::relational)),
            chain -> Math.pow(GUESSED_KEY_VALUES, chain.summary().keys().cardinality()));
    rewritten.putAll(lowered.queries());
    return new MaterializedPlan(lowered.materializations(), rewritten);
  }

  /**
   * Does the same for relational queries, given the size of each chain, and returns only those it
   * rewrote.
   */
  @API(status = API.Status.INTERNAL)
  public static MaterializedPlan lower(
      Plan plan,
      Map<String, RelNode> queries,
      ToDoubleFunction<SummaryTumblingWindowChain> rowsPerWindow) {
    return new RollUpPlan(plan, rowsPerWindow).rewrite(queries);
  }

  private MaterializedPlan rewrite(Map<String, RelNode> queries) {
    Set<String> used = new TreeSet<>();
    queries.forEach(
        (name, query) -> {
          for (RollUpRead read : rewriter(name, table -> true).reads(query)) {
            used.add(read.rollUp().name());
            requireNonNull(definitions.get(read.rollUp().name())).states.putAll(read.states());
          }
        });
    Map<String, RelOptMaterialization> tables =
        Maps.toMap(used, name -> materialize(requireNonNull(definitions.get(name))));
    Map<String, RelNode> rewritten = new LinkedHashMap<>();
    queries.forEach(
        (name, query) ->
            rewriter(name, used::contains)
                .rewrite(
                    query, rollUp -> typesOf(requireNonNull(tables.get(rollUp.name())).tableRel))
                .ifPresent(rel -> rewritten.put(name, rel)));
    return new MaterializedPlan(List.copyOf(tables.values()), rewritten);
  }

  private RollUpRewriter rewriter(String query, Predicate<String> isKept) {
    boolean allowsHll =
        plan.queries().stream()
            .filter(planned -> planned.query().name().equals(query))
            .allMatch(
                planned ->
                    planned.guarantee().failureProbability() >= HllRows.LEAST_FAILURE_PROBABILITY);
    Predicate<Statistic> countsDistinct =
        it -> it == Statistic.Plain.COUNT_DISTINCT || it instanceof Statistic.DistinctEstimate;
    return new RollUpRewriter(
        tablesOfQuery.get(query).stream()
            .filter(isKept)
            .map(name -> requireNonNull(definitions.get(name)).rollUp())
            .toList(),
        sketchSize(query, DdSketch.class, it -> it instanceof Statistic.Quantile),
        allowsHll ? sketchSize(query, Hll.class, countsDistinct) : Parameters.NONE);
  }

  /**
   * Returns the size of a family's sketches in a query's plan, if that reads every statistic of a
   * kind from one of that size. The query's guarantee then holds whichever of them is estimated.
   */
  private Parameters sketchSize(
      String query, Class<? extends Family> family, Predicate<Statistic> kind) {
    Set<Parameters> sizes = new HashSet<>();
    for (PlanNode node : Iterables.filter(plan.nodes(), it -> it.queries().contains(query))) {
      if (node.rel() instanceof Readout readout && kind.test(readout.statistic())) {
        sizes.add(
            family.isInstance(readout.family())
                ? plan.nodes().get(node.inputs().get(0)).traits().parameters()
                : Parameters.NONE);
      } else if (node.rel() instanceof Aggregate aggregate
          && aggregate.getAggCallList().stream()
              .anyMatch(call -> Statistic.of(call.withFilter(-1)).filter(kind).isPresent())) {
        sizes.add(Parameters.NONE);
      }
    }
    return sizes.size() == 1 ? sizes.iterator().next() : Parameters.NONE;
  }

  private static Definition define(
      SummaryTumblingWindowChain chain, Parameters size, double rowsPerWindow) {
    Coverage state = Coverage.of(chain);
    TableScan scan = (TableScan) state.base();
    EventTable table = state.table().orElseThrow();
    RollUpBuilder builder = new RollUpBuilder(chain.getCluster());
    List<RexNode> own = new ArrayList<>(state.keys());
    if (state.family() instanceof DdSketch) {
      own.add(DdSketchRows.of(state.arguments().get(0), size).key(builder));
    } else if (state.family() instanceof Hll) {
      own.add(HllRows.orExact(state.arguments().get(0), size).key(builder));
    } else if (state.family().equals(Families.DISTINCT_VALUES)) {
      own.add(state.arguments().get(0));
    }
    Map<String, RexNode> keys = new TreeMap<>();
    own.forEach(key -> keys.put(Digests.of(key, scan), key));
    Map<String, RexNode> conditions = new LinkedHashMap<>();
    state.conditions().forEach(condition -> conditions.put(Digests.of(condition, scan), condition));
    Grid grid = chain.grid();
    double events = table.rowsPerSecond().orElse(1) * grid.widthMillis() / 1000;
    RollUp shape =
        new RollUp(
            table.name(),
            grid,
            keys.keySet(),
            conditions.keySet(),
            Set.of(),
            rowsPerWindow,
            events);
    return new Definition(shape, scan, keys.values(), conditions.values(), new TreeMap<>());
  }

  private static RelOptMaterialization materialize(Definition table) {
    RollUp rollUp = table.rollUp();
    RelOptCluster cluster = table.scan.getCluster();
    EventTable events = EventTable.of(table.scan).orElseThrow();
    RollUpBuilder b = new RollUpBuilder(cluster);
    RexNode time = RexInputRef.of(events.timeColumn(), table.scan.getRowType());
    RexNode kept = b.and(Iterables.concat(List.of(b.isNotNull(time)), table.conditions));
    RexNode window = rollUp.windowOf(b.getRexBuilder(), time);
    b.push(LogicalFilter.create(events.scan(cluster), kept));
    b.project(Iterables.concat(List.of(window), table.keys, b.fields()));
    int keys = 1 + table.keys.size();
    List<RelBuilder.AggCall> states = new ArrayList<>();
    for (RowMeasure state : table.states.values()) {
      List<RexNode> arguments = Stream.ofNullable(state.argument()).toList();
      states.add(b.aggregateCall(state.function(), RexUtil.shift(arguments, keys)));
    }
    b.aggregateByKeys(keys, states);
    RelNode query = b.rename(rollUp.columns()).build();
    TableScan stored = rollUp.scan(cluster, typesOf(query));
    return new RelOptMaterialization(stored, query, null, stored.getTable().getQualifiedName());
  }

  private static Map<String, RelDataType> typesOf(RelNode rel) {
    return ImmutableMap.copyOf(rel.getRowType().getFieldList());
  }
}
