package io.asap.runtime.operator;

import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import io.asap.rel.Readout;
import io.asap.rel.SummaryEstimate;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Numbers;
import io.asap.runtime.state.StateColumn;
import java.math.RoundingMode;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A statistic to read from states, and the type to give it.
 *
 * @param checked adds to a read the checks of the evidence that its bound rests on
 */
public record StatisticReader(
    Statistic statistic,
    RelDataType type,
    RoundingMode rounding,
    UnaryOperator<ReadContext> checked) {
  /** An exact value loses the digits that its type cannot hold, as with Calcite's integer AVG. */
  public static StatisticReader exact(Statistic statistic, RelDataType type) {
    return new StatisticReader(statistic, type, RoundingMode.DOWN, UnaryOperator.identity());
  }

  /** An estimate is rounded to the nearest value that its type can hold. */
  static StatisticReader of(Readout rel, UnaryOperator<ReadContext> checked) {
    return new StatisticReader(
        rel.statistic(),
        rel.valueType(),
        rel instanceof SummaryEstimate ? RoundingMode.HALF_UP : RoundingMode.DOWN,
        checked);
  }

  public @Nullable Object of(States states, int slot, ExecutionContext context) {
    Object value = states.read(slot, statistic, checked.apply(context));
    return hasScaleOfColumn()
        ? Numbers.convertKeepingFraction(value, type, rounding)
        : Numbers.convert(value, type, rounding);
  }

  private boolean hasScaleOfColumn() {
    return statistic == Statistic.Plain.SUM
        || statistic == Statistic.Plain.MIN
        || statistic == Statistic.Plain.MAX
        || statistic instanceof Statistic.Quantile;
  }

  /** Returns the statistic of no rows. */
  @Nullable Object ofNothing(StateColumn.Factory factory, ExecutionContext context) {
    return of(factory.create().touch(0), 0, context);
  }
}
