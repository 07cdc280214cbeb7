package io.asap.runtime.dataflow;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import io.asap.memo.Demands;
import io.asap.rel.Bucketing;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.analytic.WindowOperator;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.operator.AggregateOperator;
import io.asap.runtime.operator.EdgeStates;
import io.asap.runtime.operator.EnumerableOperator;
import io.asap.runtime.operator.FilterOperator;
import io.asap.runtime.operator.JoinOperator;
import io.asap.runtime.operator.ProjectOperator;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.RowOperators;
import io.asap.runtime.operator.SeriesScan;
import io.asap.runtime.operator.SortOperator;
import io.asap.runtime.operator.StateOperator;
import io.asap.runtime.operator.StateOperators;
import io.asap.runtime.operator.SubqueryOperator;
import io.asap.runtime.operator.UniqueCheckOperator;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.TableSource;
import io.asap.runtime.window.RawChain;
import io.asap.runtime.window.StateChain;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import io.asap.trait.Lifetime;
import io.asap.trait.Traits;
import io.asap.workload.EventTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;

/**
 * Makes the operator of a scheduled node from those of its inputs. The nodes of a plan and those of
 * a query beside it are all made here, so a query means the same whichever way it is served.
 */
final class OperatorFactory {
  private final SeriesStore series;
  private final Map<String, Source> sources;
  private final Counter merges;

  /** What its operators remember of their work on keys. */
  private final LongAdder heldBytes = new LongAdder();

  /**
   * The builds that keep nothing for later evaluations, with whether several readers share each.
   */
  private final Map<Counter, Boolean> builds = new HashMap<>();

  OperatorFactory(SeriesStore series, Map<String, Source> sources, Counter merges) {
    this.series = series;
    this.sources = sources;
    this.merges = merges;
  }

  long bytes() {
    return heldBytes.sum();
  }

  /** Returns a node without an operator. */
  static FlowNode describe(RelNode rel, List<FlowNode> inputs) {
    return new FlowNode(
        rel,
        inputs,
        null,
        SourceDependencies.of(rel, inputs.stream().map(FlowNode::dependencies).toList()),
        new Counter());
  }

  /** Gives a node an operator that takes the place of its own. */
  static FlowNode counted(FlowNode node, RowOperator operator) {
    Counter executions = node.executions();
    RowOperator counted =
        (context, sink) -> {
          executions.add(context.steps().count());
          operator.read(
              context,
              batch -> {
                context.checkAlive();
                sink.accept(batch);
              });
        };
    return node.with(counted);
  }

  static FlowNode countedStates(FlowNode node, StateOperator operator) {
    Counter executions = node.executions();
    StateOperator counted =
        context -> {
          executions.add(1);
          return operator.read(context);
        };
    return node.with(counted);
  }

  /** Returns a node without an operator, which sees only the input rows that pass a condition. */
  FlowNode withFilteredInput(FlowNode node, RexNode condition) {
    if (condition.isAlwaysTrue()) {
      return node;
    }
    FlowNode input = node.inputs().get(0);
    RowOperator rows = new FilterOperator(condition, input.rows(), compiler(node.rel()), heldBytes);
    return describe(node.rel(), List.of(input.with(rows)));
  }

  /** Gives a node that yields states its operator. */
  FlowNode states(FlowNode node) {
    RelNode rel = node.rel();
    FlowNode input = node.inputs().get(0);
    if (rel instanceof SummaryAgg build) {
      Optional<StateOperator> ofEdge = edgeStates(build, input);
      if (ofEdge.isPresent()) {
        return countedStates(node, ofEdge.get());
      }
      Traits traits = Traits.of(rel);
      if (traits.lifetime() != Lifetime.ACROSS_EVALUATIONS
          || !requireNonNull(traits.schedule()).isPredictable()) {
        builds.put(node.executions(), traits.lifetime() != Lifetime.NONE);
      }
      return countedStates(
          node, AggregateOperator.of(build, input.rows(), merges, heldBytes)::states);
    } else if (rel instanceof SummaryMerge merge) {
      Slice slice = merge.slice();
      Bucketing buckets = merge.buckets();
      if (slice != null && buckets != null) {
        return countedStates(
            node,
            input.as(StateChain.class).merge(slice, buckets, compiler(rel), heldBytes)::apply);
      }
      return countedStates(
          node,
          slice == null
              ? StateOperators.merge(
                  merge, node.inputs().stream().map(FlowNode::states).toList(), heldBytes)
              : input.as(StateChain.class).merge(slice, Traits.of(rel).layout())::apply);
    } else if (rel instanceof Filter filter) {
      return countedStates(
          node,
          StateOperators.filter(filter.getCondition(), input.states(), compiler(rel), heldBytes));
    }
    throw new IllegalArgumentException(rel.getRelTypeName() + " cannot yield states");
  }

  /**
   * Returns the way to build the states of a wide edge of a table. Rows that come from elsewhere
   * than the table, as in a shard, are read whole.
   */
  private Optional<StateOperator> edgeStates(SummaryAgg build, FlowNode input) {
    if (!(input.rel() instanceof TimeRange range)) {
      return Optional.empty();
    }
    FlowNode stream = input.inputs().get(0);
    List<Grid> strides = Demands.strides(range.slice(), Traits.of(build).schedule());
    if (strides.isEmpty()
        || !(sources.get(EventTable.of((TableScan) stream.scan().rel()).orElseThrow().name())
            instanceof TableSource table)) {
      return Optional.empty();
    }
    // The part that is wanted reaches the scan as a variable, so the view is compiled once.
    Object part = new Object();
    RowOperator scan =
        (context, sink) ->
            table.read((Interval) requireNonNull(context.shared().get(part)), true, context, sink);
    AggregateOperator ofPart = AggregateOperator.of(build, view(stream, scan), merges, heldBytes);
    StateOperator inParts =
        EdgeStates.of(
            range.slice(),
            strides,
            table,
            (times, context) -> {
              context.shared().put(part, times);
              return ofPart.states(context);
            },
            heldBytes);
    AggregateOperator whole = AggregateOperator.of(build, input.rows(), merges, heldBytes);
    return Optional.of(
        context -> table.hasArchive() ? inParts.read(context) : whole.states(context));
  }

  /**
   * Gives a node that yields rows its operator.
   *
   * @param checked adds to a readout the checks of the evidence that its bound rests on
   */
  FlowNode rows(FlowNode node, UnaryOperator<ReadContext> checked) {
    if (node.rel() instanceof TimeRange range) {
      return timeRange(node, range.slice());
    } else if (node.rel() instanceof Readout readout) {
      return counted(node, readout(readout, node.inputs().get(0), checked));
    }
    return counted(
        node, ownOperator(node).orElseGet(() -> EnumerableOperator.of(node.rel(), node.inputs())));
  }

  private FlowNode timeRange(FlowNode node, Slice slice) {
    FlowNode stream = node.inputs().get(0);
    EventTable table = EventTable.of((TableScan) stream.scan().rel()).orElseThrow();
    if (table instanceof MetricTable) {
      SeriesScan scan = new SeriesScan(series, table.name(), stream.matchers(), slice, heldBytes);
      return counted(node.with(node.dependencies().withScans(Set.of(scan))), view(stream, scan));
    } else if (sources.get(table.name()) instanceof TableSource rows) {
      checkArgument(rows.isPulled(), "a time range reads a query-time stream");
      return counted(node, view(stream, RowOperators.timeRange(slice, rows)));
    }
    return counted(
        node,
        (context, sink) -> {
          throw new UnavailableException(
              "no query of the workload reads %s, so its rows are not kept"
                  .formatted(table.name()));
        });
  }

  /** At query time, the filters and projections of a stream work on the rows of a time range. */
  private RowOperator view(FlowNode stream, RowOperator scan) {
    RowOperator input = stream.inputs().isEmpty() ? scan : view(stream.inputs().get(0), scan);
    RowOperator counted =
        (context, sink) ->
            input.read(
                context,
                batch -> {
                  stream.executions().add(batch.size);
                  sink.accept(batch);
                });
    return stream.inputs().isEmpty() ? counted : transform(stream.rel(), counted);
  }

  private RowOperator transform(RelNode rel, RowOperator input) {
    return rel instanceof Filter filter
        ? new FilterOperator(filter.getCondition(), input, compiler(rel), heldBytes)
        : new ProjectOperator(((Project) rel).getProjects(), input, compiler(rel), heldBytes);
  }

  /** Returns the runtime's own form of an operator, if it has one. */
  private Optional<RowOperator> ownOperator(FlowNode node) {
    RelNode rel = node.rel();
    List<FlowNode> inputs = node.inputs();
    if (rel instanceof Filter || (rel instanceof Project project && !project.containsOver())) {
      return Optional.of(transform(rel, inputs.get(0).rows()));
    } else if (rel instanceof Project project) {
      return WindowOperator.of(project, inputs.get(0).rows(), compiler(rel));
    } else if (rel instanceof Aggregate aggregate) {
      return AggregateOperator.of(aggregate, inputs.get(0).rows(), merges, heldBytes)
          .map(RowOperator.class::cast);

    } else if (rel instanceof Join join && JoinOperator.supports(join)) {
      return Optional.of(
          new JoinOperator(
              join, inputs.get(0).rows(), inputs.get(1).rows(), compiler(rel), heldBytes));
    } else if (rel instanceof RawDataMerge merge) {
      RawChain chain = inputs.get(0).as(RawChain.class);
      RowOperator oneStep = (context, sink) -> chain.read(merge.slice(), context, sink);
      return Optional.of(oneStep.stepwise());
    } else if (rel instanceof Subquery subquery) {
      return Optional.of(new SubqueryOperator(subquery, inputs.get(0).inBlocks()));
    } else if (rel instanceof UniqueCheck check) {
      return Optional.of(new UniqueCheckOperator(check, inputs.get(0).rows(), heldBytes));
    } else if (rel instanceof PartitionedSort sort) {
      return Optional.of(SortOperator.of(sort, inputs.get(0).rows(), compiler(rel), heldBytes));
    } else if (rel instanceof Sort sort && SortOperator.supports(sort)) {
      return Optional.of(SortOperator.of(sort, inputs.get(0).rows(), compiler(rel), heldBytes));
    } else if (rel instanceof Union union && union.all) {
      return Optional.of(
          RowOperators.unionAll(
              union, inputs.stream().map(FlowNode::rows).toList(), compiler(rel)));
    } else if (rel instanceof Values values) {
      return Optional.of(RowOperators.values(values, compiler(rel)));
    } else if (rel instanceof TableScan scan) {
      return scan.getTable().maybeUnwrap(ScannableTable.class).map(RowOperators::scan);
    }
    return Optional.empty();
  }

  /**
   * A readout of states that are built from rows does both at once, for all the steps of a range.
   * At a single step it leaves states that others share to their own operator.
   */
  private RowOperator readout(Readout rel, FlowNode input, UnaryOperator<ReadContext> checked) {
    RowOperator apart = StateOperators.readout(rel, input.states(), checked);
    Boolean shared = builds.get(input.executions());
    if (shared == null || rel.statistic() instanceof Statistic.TopK) {
      return apart;
    }
    RowOperator fused =
        counted(
                input,
                AggregateOperator.of(
                        (SummaryAgg) input.rel(), input.inputs().get(0).rows(), merges, heldBytes)
                    .with(rel, checked, heldBytes))
            .rows();
    return shared
        ? (context, sink) -> (context.steps().count() == 1 ? apart : fused).read(context, sink)
        : fused;
  }

  static ExpressionCompiler compiler(RelNode rel) {
    return new ExpressionCompiler(rel.getCluster().getRexBuilder());
  }
}
