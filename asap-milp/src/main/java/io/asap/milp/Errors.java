package io.asap.milp;

import io.asap.accuracy.Guarantee;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The errors of all columns of one output. Each column has two slots, for ε and δ, since both
 * compose as weighted sums. A slot past the end is zero.
 */
final class Errors {
  static final Errors NONE = new Errors(new double[0]);

  private final double[] slots;

  private Errors(double[] slots) {
    this.slots = slots;
  }

  /** Takes ownership of the array. */
  static Errors of(double[] slots) {
    int size = slots.length;
    while (size > 0 && slots[size - 1] == 0) {
      size--;
    }
    return size == 0 ? NONE : new Errors(size == slots.length ? slots : Arrays.copyOf(slots, size));
  }

  static Errors of(Map<Integer, Guarantee> columns) {
    if (columns.isEmpty()) {
      return NONE;
    }
    double[] slots = new double[failureSlot(Collections.max(columns.keySet())) + 1];
    columns.forEach(
        (column, guarantee) -> {
          slots[errorSlot(column)] = guarantee.error();
          slots[failureSlot(column)] = guarantee.failureProbability();
        });
    return of(slots);
  }

  static int errorSlot(int column) {
    return 2 * column;
  }

  static int failureSlot(int column) {
    return 2 * column + 1;
  }

  static boolean isErrorSlot(int slot) {
    return slot % 2 == 0;
  }

  int size() {
    return slots.length;
  }

  double get(int slot) {
    return slot < slots.length ? slots[slot] : 0;
  }

  boolean isNone() {
    return slots.length == 0;
  }

  boolean isFinite() {
    return isNone() || Arrays.stream(slots).allMatch(Double::isFinite);
  }

  boolean isAtMost(Errors other) {
    for (int slot = 0; slot < slots.length; slot++) {
      if (slots[slot] > other.get(slot)) {
        return false;
      }
    }
    return true;
  }

  Errors plus(Errors other) {
    return isNone() ? other : other.isNone() ? this : combine(other, Double::sum);
  }

  Errors min(Errors other) {
    return isAtMost(other) ? this : combine(other, Math::min);
  }

  Errors max(Errors other) {
    return other.isAtMost(this) ? this : combine(other, Math::max);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Errors that && Arrays.equals(slots, that.slots);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(slots);
  }

  private Errors combine(Errors other, DoubleBinaryOperator operator) {
    double[] result = new double[Math.max(size(), other.size())];
    Arrays.setAll(result, slot -> operator.applyAsDouble(get(slot), other.get(slot)));
    return of(result);
  }
}
