package io.asap.runtime;

import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import io.asap.runtime.expression.Numbers;
import java.math.RoundingMode;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** A statistic to read from states, and the type to give it. */
record Reading(Statistic statistic, RelDataType type, RoundingMode rounding) {
  /** An exact value loses the digits that its type cannot hold, as with Calcite's integer AVG. */
  static Reading exact(Statistic statistic, RelDataType type) {
    return new Reading(statistic, type, RoundingMode.DOWN);
  }

  static Reading estimate(Statistic statistic, RelDataType type) {
    return new Reading(statistic, type, RoundingMode.HALF_UP);
  }

  @Nullable Object of(States states, int slot, ReadContext context) {
    Object value = states.read(slot, statistic, context);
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
  @Nullable Object ofNothing(Column.Factory factory, ReadContext context) {
    return of(factory.create().touch(0), 0, context);
  }
}
