package io.asap.runtime;

import static java.util.Objects.requireNonNull;

import io.asap.family.TopItems;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.runtime.expression.Numbers;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;

/** Reads a row per top item from each state, and notes whether the choice is certified. */
final class TopKReadout implements RowOperator {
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

  @Override
  public void read(Evaluation evaluation, RowSink sink) {
    StateTable table = input.read(evaluation);
    Column column = table.column();
    boolean certified = true;
    Map<Double, Double> errors = new HashMap<>();
    for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
      TopItems top = (TopItems) requireNonNull(column.states().read(slot, statistic, evaluation));
      certified &= top.certified();
      for (TopItems.Scored item : top.items()) {
        Object[] row = row(table.key(slot), item);
        if (keyCount + item.columns().size() < row.length
            && row[row.length - 1] instanceof Number score) {
          errors.merge(score.doubleValue(), top.error(), Math::max);
        }
        sink.row(row);
      }
    }
    evaluation
        .trace()
        .restOn(certified ? Membership.CERTIFIED : Membership.UNCERTIFIED, new ScoreErrors(errors));
    // The sketch was sized so that the declared gap would certify it.
    if (!certified && statistic.exactMembership()) {
      evaluation.warn(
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
