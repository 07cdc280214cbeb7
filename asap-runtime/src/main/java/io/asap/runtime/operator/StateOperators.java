package io.asap.runtime.operator;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.rel.SummaryMerge;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import io.asap.series.LabelMatcher;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** The scheduled operators that build, merge, filter and read states. */
public final class StateOperators {
  private StateOperators() {}

  public static StateOperator merge(
      SummaryMerge rel, List<StateOperator> inputs, LongAdder heldBytes) {
    int keyCount = rel.getInput(0).getRowType().getFieldCount() - 1;
    ImmutableBitSet keptKeys = ImmutableBitSet.range(keyCount).except(rel.droppedKeys());
    if (RowOperators.hasLabels(rel.getRowType())) {
      SeriesMerge merge = new SeriesMerge(keptKeys, inputs.size(), heldBytes);
      return context -> merge.of(inputs.stream().map(input -> input.read(context)).toList());
    }
    return context -> {
      List<StateTable> tables = inputs.stream().map(input -> input.read(context)).toList();
      return merge(
          tables, keptKeys, rel.droppedKeys().isEmpty() ? tables.get(0).column().size() : 0);
    };
  }

  public static StateTable merge(
      List<StateTable> tables, ImmutableBitSet keptKeys, int expectedKeys) {
    KeyIndex keys = new KeyIndex(keptKeys.toArray(), expectedKeys);
    StateColumn merged = tables.get(0).column().factory().create();
    merged.reserve(expectedKeys);
    for (StateTable table : tables) {
      StateColumn column = table.column();
      // The parts of a range mostly have the same series, in the same order.
      int found = -1;
      for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
        found = keys.slotOf(table.key(slot), found + 1);
        merged.merge(found, column, slot);
      }
    }
    return new StateTable(keys.snapshot(), keptKeys.cardinality(), merged);
  }

  public static StateOperator filter(
      RexNode condition, StateOperator input, ExpressionCompiler compiler, LongAdder heldBytes) {
    Expression test = compiler.compile(condition);
    if (LabelMatcher.in(condition).size() == RelOptUtil.conjunctions(condition).size()) {
      SeriesFilter filter = new SeriesFilter(heldBytes);
      return context -> filter.of(input.read(context), key -> test.holds(key, context));
    }
    return context -> {
      StateTable table = input.read(context);
      return table.filter(slot -> test.holds(table.key(slot), context));
    };
  }

  public static RowOperator readout(
      Readout rel, StateOperator input, UnaryOperator<ReadContext> checked) {
    if (rel.statistic() instanceof Statistic.TopK top) {
      return RowOperator.ofRows(new TopKReadout(rel, top, input)::read);
    }
    AggregateOperator.Output output =
        new AggregateOperator.Output(0, StatisticReader.of(rel, checked));
    int keyCount = rel.getRowType().getFieldCount() - 1;
    boolean hasSeries = RowOperators.hasLabels(rel.getRowType());
    RowOperator oneStep =
        (context, sink) -> {
          StateTable table = input.read(context);
          StateColumn column = table.column();
          if (keyCount == 0 && column.next(0) < 0) {
            sink.accept(
                Batch.plain(
                    new Object[][] {{output.reader().ofNothing(column.factory(), context)}}, 1));
            return;
          }
          Object[][] keys = new Object[column.size()][];
          Object values = output.newCells(keys.length);
          for (int row = 0, slot = column.next(0); slot >= 0; row++, slot = column.next(slot + 1)) {
            keys[row] = table.key(slot);
            AggregateOperator.Output.put(
                values, row, output.reader().of(column.states(), slot, context));
          }
          @Nullable Object[] cells = new Object[keyCount + 1];
          cells[keyCount] = values;
          Batch batch = Batch.columnar(keys, keys.length, 1, cells, null);
          if (hasSeries) {
            sink.accept(batch);
          } else {
            batch.forEachPlain(sink);
          }
        };
    return oneStep.stepwise();
  }
}
