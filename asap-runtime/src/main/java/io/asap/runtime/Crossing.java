package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.ResultKind;
import io.asap.runtime.expression.ExpressionCompiler;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.util.ImmutableBitSet;

/** How the shards write their shares of a node's result, and how the finisher joins them. */
final class Crossing {
  static final RowOperator NO_ROWS = (evaluation, sink) -> {};

  /** The shares of one node, in the order of the shards. */
  @FunctionalInterface
  interface Shares {
    List<Decoder> open(Evaluation evaluation);
  }

  private Crossing() {}

  static Optional<AggregateOperator> aggregate(Aggregate rel, RowOperator input) {
    return AggregateOperator.of(rel, input, new Counter());
  }

  /** Returns whether a node crosses as the states of its groups. */
  static boolean isGrouping(PlanNode node, Placement placement) {
    return node.rel() instanceof Aggregate && placement.of(node) == Placement.Place.BOTH;
  }

  /** Returns the operator whose one row holds a shard's share. */
  static RowOperator send(PlanNode node, Placement placement, Dataflow shard) {
    BiConsumer<Evaluation, Encoder> writer = writer(node, placement, shard);
    return (evaluation, sink) ->
        sink.row(new Object[] {new ByteString(Bytes.of(out -> writer.accept(evaluation, out)))});
  }

  private static BiConsumer<Evaluation, Encoder> writer(
      PlanNode node, Placement placement, Dataflow shard) {
    if (isGrouping(node, placement)) {
      AggregateOperator part =
          aggregate((Aggregate) node.rel(), shard.rows(node.inputs().get(0))).orElseThrow();
      return (evaluation, out) -> part.group(evaluation).write(out);
    } else if (node.kind() == ResultKind.STATE) {
      return (evaluation, out) -> shard.states(node.id()).read(evaluation).write(out);
    }
    return (evaluation, out) ->
        out.writeEach(shard.rows(node.id()).rows(evaluation), out::writeRow);
  }

  static StateOperator receiveStates(PlanNode node, Shares shares) {
    ImmutableBitSet keys = ImmutableBitSet.range(node.rel().getRowType().getFieldCount() - 1);
    Counter merges = new Counter();
    return evaluation ->
        StateOperators.merge(
            shares.open(evaluation).stream().map(in -> StateTable.read(in, merges)).toList(),
            keys,
            0);
  }

  static RowOperator receiveRows(PlanNode node, Placement placement, Shares shares) {
    RelNode rel = node.rel();
    RowOperator rows =
        (evaluation, sink) ->
            shares.open(evaluation).forEach(in -> in.readEach(() -> sink.row(in.readRow())));
    if (placement.of(node) == Placement.Place.SHARDS) {
      return rows;
    } else if (rel instanceof Aggregate aggregate) {
      AggregateOperator whole = aggregate(aggregate, NO_ROWS).orElseThrow();
      return (evaluation, sink) -> {
        Grouping grouping = whole.group(evaluation);
        shares.open(evaluation).forEach(grouping::merge);
        whole.finish(grouping, evaluation, sink);
      };
    }
    // The first rows of all are among the first of each shard.
    ExpressionCompiler compiler = new ExpressionCompiler(rel.getCluster().getRexBuilder());
    return rel instanceof PartitionedSort sort
        ? Sorts.partitioned(sort, rows, compiler)
        : Sorts.sort((Sort) rel, rows, compiler);
  }
}
