package io.asap.milp.graph;

import io.asap.accuracy.Guarantee;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import java.util.Arrays;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;

/**
 * The errors of all columns of one output. Column c has its ε in slot 2c and its δ in slot 2c + 1,
 * since both compose as weighted sums. A slot past the end is zero.
 */
public record ErrorVector(DoubleList slots) {
  public static final ErrorVector ZERO = new ErrorVector(DoubleList.of());

  static ErrorVector of(int slot, double value) {
    if (value == 0) {
      return ZERO;
    }
    double[] slots = new double[slot + 1];
    slots[slot] = value;
    return new ErrorVector(DoubleList.of(slots));
  }

  static ErrorVector of(Map<Integer, Guarantee> columns) {
    ErrorVector sum = ZERO;
    for (Map.Entry<Integer, Guarantee> column : columns.entrySet()) {
      sum =
          sum.plus(of(2 * column.getKey(), column.getValue().error()))
              .plus(of(2 * column.getKey() + 1, column.getValue().failureProbability()));
    }
    return sum;
  }

  public int size() {
    return slots.size();
  }

  public double get(int slot) {
    return slot < slots.size() ? slots.getDouble(slot) : 0;
  }

  public boolean isZero() {
    return slots.isEmpty();
  }

  public boolean isAtMost(ErrorVector other) {
    for (int slot = 0; slot < size(); slot++) {
      if (get(slot) > other.get(slot)) {
        return false;
      }
    }
    return true;
  }

  public ErrorVector plus(ErrorVector other) {
    return isZero() ? other : other.isZero() ? this : combine(other, Double::sum);
  }

  public ErrorVector max(ErrorVector other) {
    return other.isAtMost(this) ? this : combine(other, Math::max);
  }

  private ErrorVector combine(ErrorVector other, DoubleBinaryOperator operator) {
    double[] result = new double[Math.max(size(), other.size())];
    Arrays.setAll(result, slot -> operator.applyAsDouble(get(slot), other.get(slot)));
    return new ErrorVector(DoubleList.of(result));
  }
}
