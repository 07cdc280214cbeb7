package io.asap.runtime;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import io.asap.runtime.expression.Expression;
import io.asap.trait.Traits;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.util.ImmutableBitSet;

/** The scheduled operators that build, merge, filter and read states. */
final class StateOperators {
  private StateOperators() {}

  static StateOperator build(SummaryAgg rel, RowOperator input, Counter merges) {
    Summary summary = rel.summary();
    Column.Factory factory =
        new Column.Factory(summary.family(), Traits.of(rel).parameters(), merges);
    List<Grouping.Measure> measures = List.of(new Grouping.Measure(factory, summary.arguments()));
    return new StateOperator() {
      private int keysLastTime;

      @Override
      public StateTable read(Evaluation evaluation) {
        Grouping grouping =
            new Grouping(summary.keys(), measures, evaluation.maxRows(), keysLastTime);
        input.read(evaluation, grouping);
        keysLastTime = grouping.keys().size();
        return grouping.table(0);
      }
    };
  }

  static StateOperator merge(SummaryMerge rel, List<StateOperator> inputs) {
    int keyCount = rel.getInput(0).getRowType().getFieldCount() - 1;
    ImmutableBitSet keptKeys = ImmutableBitSet.range(keyCount).except(rel.droppedKeys());
    return evaluation -> {
      List<StateTable> tables = inputs.stream().map(input -> input.read(evaluation)).toList();
      return merge(
          tables, keptKeys, rel.droppedKeys().isEmpty() ? tables.get(0).column().size() : 0);
    };
  }

  static StateTable merge(List<StateTable> tables, ImmutableBitSet keptKeys, int expectedKeys) {
    KeyIndex keys = new KeyIndex(keptKeys, expectedKeys);
    Column merged = tables.get(0).column().factory().create();
    merged.reserve(expectedKeys);
    for (StateTable table : tables) {
      Column column = table.column();
      // The parts of a range mostly have the same series, in the same order.
      int found = -1;
      for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
        found = keys.slotOf(table.key(slot), found + 1);
        merged.merge(found, column, slot);
      }
    }
    return new StateTable(keys.snapshot(), merged);
  }

  static StateOperator filter(Expression condition, StateOperator input) {
    return evaluation -> input.read(evaluation).filter(key -> condition.holds(key, evaluation));
  }

  static RowOperator readout(Readout rel, StateOperator input, UnaryOperator<ReadContext> checked) {
    if (rel.statistic() instanceof Statistic.TopK top) {
      return new TopKReadout(rel, top, input);
    }
    Reading reading =
        rel instanceof SummaryEstimate
            ? Reading.estimate(rel.statistic(), rel.valueType())
            : Reading.exact(rel.statistic(), rel.valueType());
    int keyCount = rel.getRowType().getFieldCount() - 1;
    return (evaluation, sink) -> {
      StateTable table = input.read(evaluation);
      Column column = table.column();
      ReadContext context = checked.apply(evaluation);
      if (keyCount == 0 && column.next(0) < 0) {
        sink.row(new Object[] {reading.ofNothing(column.factory(), evaluation)});
      }
      for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
        Object[] row = Arrays.copyOf(table.key(slot), keyCount + 1);
        row[keyCount] = reading.of(column.states(), slot, context);
        sink.row(row);
      }
    };
  }
}
