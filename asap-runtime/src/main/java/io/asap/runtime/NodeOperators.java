package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.ScannableTable;

/** The operators of a plan's nodes so far, and how to make the next from those of its inputs. */
final class NodeOperators {
  private final Plan plan;
  private final Counter merges;
  private final Map<Integer, EventStream> streams = new HashMap<>();
  private final Map<Integer, Chain> chains = new HashMap<>();
  private final Map<Integer, RowOperator> rows = new HashMap<>();
  private final Map<Integer, StateOperator> states = new HashMap<>();
  private final List<RowTransform> transforms = new ArrayList<>();
  private final IdentityHashMap<RexBuilder, ExpressionCompiler> compilers = new IdentityHashMap<>();

  NodeOperators(Plan plan, Counter merges) {
    this.plan = plan;
    this.merges = merges;
  }

  void put(int node, EventStream stream) {
    streams.put(node, stream);
  }

  void put(int node, Chain chain) {
    chains.put(node, chain);
  }

  void put(int node, RowOperator operator) {
    rows.put(node, operator);
  }

  void put(int node, StateOperator operator) {
    states.put(node, operator);
  }

  RowOperator rows(int node) {
    return requireNonNull(rows.get(node), "a node that yields no rows is read as rows");
  }

  StateOperator states(int node) {
    return requireNonNull(states.get(node), "a node that yields no states is read as states");
  }

  Map<Integer, Chain> chains() {
    return chains;
  }

  EventStream streamInto(PlanNode node) {
    return input(streams, node);
  }

  StateOperator stateOperator(PlanNode node) {
    RelNode rel = node.rel();
    if (rel instanceof SummaryAgg build) {
      return StateOperators.build(build, input(rows, node), merges);
    } else if (rel instanceof SummaryMerge merge) {
      Slice slice = merge.slice();
      return slice == null
          ? StateOperators.merge(merge, inputs(states, node))
          : ((StateChain) input(chains, node)).merge(slice, node.traits().layout());
    } else if (rel instanceof Filter filter) {
      return StateOperators.filter(
          compiler(rel).compile(filter.getCondition()), input(states, node));
    }
    throw new IllegalArgumentException(rel.getRelTypeName() + " cannot yield states");
  }

  RowOperator rowOperator(PlanNode node) {
    RelNode rel = node.rel();
    ExpressionCompiler compiler = compiler(rel);
    if (rel instanceof TimeRange range) {
      return RowOperators.timeRange(range.slice(), streamInto(node));
    } else if (rel instanceof RawDataMerge merge) {
      return ((RawChain) input(chains, node)).merge(merge.slice());
    } else if (rel instanceof Readout readout) {
      return FactChecks.checked(
          plan,
          node,
          StateOperators.readout(
              readout, input(states, node), PremiseChecks.ofReadout(plan, node)));
    } else if (rel instanceof Subquery subquery) {
      return RowOperators.subquery(subquery, input(rows, node));
    } else if (rel instanceof PartitionedSort sort) {
      return Sorts.partitioned(sort, input(rows, node), compiler);
    } else if (rel instanceof UniqueCheck check) {
      return RowOperators.uniqueCheck(check, input(rows, node));
    }
    return PremiseChecks.ofTable(
        plan,
        node,
        standardOperator(node, compiler)
            .orElseGet(() -> new EnumerableOperator(node, plan.nodes(), this::rows)));
  }

  /** Returns the runtime's own form of one of Calcite's operators, if it has one. */
  private Optional<RowOperator> standardOperator(PlanNode node, ExpressionCompiler compiler) {
    RelNode rel = node.rel();
    List<RowOperator> inputs = inputs(rows, node);
    if (rel instanceof Filter || (rel instanceof Project project && !project.containsOver())) {
      return Optional.of(transform(rel).over(inputs.get(0)));
    } else if (rel instanceof Aggregate aggregate) {
      return AggregateOperator.of(aggregate, inputs.get(0), merges).map(RowOperator.class::cast);
    } else if (rel instanceof Join join && JoinOperator.supports(join)) {
      return Optional.of(new JoinOperator(join, inputs.get(0), inputs.get(1), compiler));
    } else if (rel instanceof Sort sort && Sorts.supports(sort)) {
      return Optional.of(Sorts.sort(sort, inputs.get(0), compiler));
    } else if (rel instanceof Union union && union.all) {
      return Optional.of(RowOperators.unionAll(union, inputs, compiler));
    } else if (rel instanceof Values values) {
      return Optional.of(RowOperators.values(values, compiler));
    } else if (rel instanceof TableScan scan) {
      return scan.getTable().maybeUnwrap(ScannableTable.class).map(RowOperators::scan);
    }
    return Optional.empty();
  }

  RowTransform transform(RelNode rel) {
    RowTransform transform = new RowTransform(rel, compiler(rel));
    transforms.add(transform);
    return transform;
  }

  private ExpressionCompiler compiler(RelNode rel) {
    return compilers.computeIfAbsent(rel.getCluster().getRexBuilder(), ExpressionCompiler::new);
  }

  private static <T> T input(Map<Integer, T> operators, PlanNode node) {
    return inputs(operators, node).get(0);
  }

  private static <T> List<T> inputs(Map<Integer, T> operators, PlanNode node) {
    checkArgument(
        operators.keySet().containsAll(node.inputs()),
        "node %s, a %s, cannot read what its inputs yield",
        node.id(),
        node.rel().getRelTypeName());
    return node.inputs().stream().map(input -> requireNonNull(operators.get(input))).toList();
  }

  /** Returns about how many bytes filters, projections and expressions hold in caches. */
  long cachedBytes() {
    return transforms.stream().mapToLong(RowTransform::bytes).sum()
        + compilers.values().stream().mapToLong(ExpressionCompiler::bytes).sum();
  }
}
