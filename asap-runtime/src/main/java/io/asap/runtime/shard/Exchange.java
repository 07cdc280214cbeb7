package io.asap.runtime.shard;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.ResultKind;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.operator.AggregateOperator;
import io.asap.runtime.operator.Grouping;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.SortOperator;
import io.asap.runtime.operator.StateOperator;
import io.asap.runtime.operator.StateOperators;
import io.asap.runtime.state.StateTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.util.ImmutableBitSet;

/** How the shards write their shares of a node's result, and how the finisher joins them. */
final class Exchange {
  static final RowOperator NO_ROWS = (context, sink) -> {};

  /** The shares of one node, in the order of the shards. */
  @FunctionalInterface
  interface Shares {
    List<Decoder> open(ExecutionContext context);
  }

  private Exchange() {}

  static Optional<AggregateOperator> aggregate(Aggregate rel, RowOperator input) {
    return AggregateOperator.of(rel, input, new Counter(), new LongAdder());
  }

  /** Returns whether a node crosses as the states of its groups. */
  static boolean isGrouping(PlanNode node, Placement placement) {
    return node.rel() instanceof Aggregate && placement.of(node) == Placement.Place.BOTH;
  }

  /** Returns the operator whose one row holds a shard's share. */
  static RowOperator send(PlanNode node, Placement placement, Dataflow shard) {
    BiConsumer<ExecutionContext, Encoder> writer = writer(node, placement, shard);
    return RowOperator.ofRows(
        (context, sink) ->
            sink.accept(
                new Object[] {new ByteString(Bytes.of(out -> writer.accept(context, out)))}));
  }

  private static BiConsumer<ExecutionContext, Encoder> writer(
      PlanNode node, Placement placement, Dataflow shard) {
    if (isGrouping(node, placement)) {
      AggregateOperator part =
          aggregate((Aggregate) node.rel(), shard.rows(node.inputs().get(0))).orElseThrow();
      return (context, out) -> part.group(context).write(out);
    } else if (node.kind() == ResultKind.STATE) {
      return (context, out) -> shard.states(node.id()).read(context).write(out);
    }
    return (context, out) -> out.writeEach(shard.rows(node.id()).rows(context), out::writeRow);
  }

  static StateOperator receiveStates(PlanNode node, Shares shares) {
    ImmutableBitSet keys = ImmutableBitSet.range(node.rel().getRowType().getFieldCount() - 1);
    Counter merges = new Counter();
    return context ->
        StateOperators.merge(
            shares.open(context).stream().map(in -> StateTable.read(in, merges)).toList(), keys, 0);
  }

  static RowOperator receiveRows(PlanNode node, Placement placement, Shares shares) {
    RelNode rel = node.rel();
    RowOperator rows =
        RowOperator.ofRows(
            (context, sink) ->
                shares.open(context).forEach(in -> in.readEach(() -> sink.accept(in.readRow()))));
    if (placement.of(node) == Placement.Place.SHARDS) {
      return rows;
    } else if (rel instanceof Aggregate aggregate) {
      AggregateOperator whole = aggregate(aggregate, NO_ROWS).orElseThrow();
      return (context, sink) -> {
        Grouping grouping = whole.group(context);
        shares.open(context).forEach(grouping::merge);
        whole.finish(grouping, context, sink);
      };
    }
    // The first rows of all are among the first of each shard.
    ExpressionCompiler compiler = new ExpressionCompiler(rel.getCluster().getRexBuilder());
    return rel instanceof PartitionedSort sort
        ? SortOperator.of(sort, rows, compiler, new LongAdder())
        : SortOperator.of((Sort) rel, rows, compiler, new LongAdder());
  }
}
