package io.asap.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.asap.family.topk.TopItems;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.runtime.Membership;
import io.asap.runtime.ScoreErrors;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Numbers;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.rel.type.RelDataType;

/** Reads a row per top item from each state, and notes whether the choice is certified. */
final class TopKReadout {
  private final StateOperator input;
  private final Statistic.TopK statistic;
  private final int keyCount;
  private final RelDataType rowType;

  TopKReadout(Readout rel, Statistic.TopK statistic, StateOperator input) {
    this.input = input;
    this.statistic = statistic;
    this.keyCount = rel.getInput().getRowType().getFieldCount() - 1;
    this.rowType = rel.getRowType();
  }

  /** Reads the rows of a single step. */
  void read(ExecutionContext context, Consumer<Object[]> sink) {
    StateTable table = input.read(context);
    StateColumn column = table.column();
    boolean certified = true;
    Map<Double, Double> errors = new HashMap<>();
    for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
      TopItems top = (TopItems) requireNonNull(column.states().read(slot, statistic, context));
      certified &= top.certified();
      for (TopItems.Scored item : top.items()) {
        Object[] row = row(table.key(slot), item);
        if (keyCount + item.columns().size() < row.length
            && row[row.length - 1] instanceof Number score) {
          errors.merge(score.doubleValue(), top.error(), Math::max);
        }
        sink.accept(row);
      }
    }
    context
        .reads()
        .restOn(certified ? Membership.CERTIFIED : Membership.UNCERTIFIED, new ScoreErrors(errors));
    // The sketch was sized so that the declared gap would certify it.
    if (!certified && statistic.exactMembership()) {
      context.warn(
          ("the declared gap after rank %s does not hold here, so these may not be the true top items;"
                  + " lower rank_gap, or remove it to get the exact plan")
              .formatted(statistic.k()));
    }
  }

  private Object[] row(Object[] key, TopItems.Scored item) {
    Object[] row = Arrays.copyOf(key, rowType.getFieldCount());
    int column = keyCount;
    for (Object value : item.columns()) {
      row[column++] = value;
    }
    if (column < row.length) {
      RelDataType type = rowType.getFieldList().get(column).getType();
      row[column] = Numbers.convertKeepingFraction(item.score(), type, RoundingMode.HALF_UP);
    }
    return row;
  }
}
