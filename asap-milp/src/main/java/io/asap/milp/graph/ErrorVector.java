package io.asap.milp.graph;

import io.asap.accuracy.Guarantee;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import java.util.Arrays;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;

/**
 * The errors of all columns of one output, or a budget for them. Column c has its ε in slot 2c and
 * its δ in slot 2c + 1, since both compose as weighted sums. A slot past the end is zero.
 */
public record ErrorVector(DoubleList slots) {
  public static final ErrorVector ZERO = new ErrorVector(DoubleList.of());

  public static ErrorVector of(int size, IntToDoubleFunction values) {
    double[] slots = new double[size];
    Arrays.setAll(slots, values);
    return size == 0 ? ZERO : new ErrorVector(DoubleList.of(slots));
  }

  static ErrorVector of(Map<Integer, Guarantee> columns) {
    ErrorVector sum = ZERO;
    for (Map.Entry<Integer, Guarantee> column : columns.entrySet()) {
      sum =
          sum.plus(single(2 * column.getKey(), column.getValue().error()))
              .plus(single(2 * column.getKey() + 1, column.getValue().failureProbability()));
    }
    return sum;
  }

  static ErrorVector single(int slot, double value) {
    return value == 0 ? ZERO : of(slot + 1, each -> each == slot ? value : 0);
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
    return isZero() ? other : combine(other, Double::sum);
  }

  public ErrorVector minus(ErrorVector other) {
    return combine(other, (own, spent) -> own - spent);
  }

  public ErrorVector max(ErrorVector other) {
    return combine(other, Math::max);
  }

  private ErrorVector combine(ErrorVector other, DoubleBinaryOperator operator) {
    return other.isZero()
        ? this
        : of(Math.max(size(), other.size()), at -> operator.applyAsDouble(get(at), other.get(at)));
  }
}
