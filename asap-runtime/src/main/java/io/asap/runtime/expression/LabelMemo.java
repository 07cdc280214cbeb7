package io.asap.runtime.expression;

import io.asap.series.Labels;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the values of an expression that reads one label set and nothing else. Equal values
 * become one object, so that later operators can compare them by identity.
 */
final class LabelMemo implements Expression {
  private static final int MAX_ENTRIES = 1 << 20;
  private static final int SPARE_ENTRIES = 64;
  private static final int ENTRY_BYTES = 24;
  private static final int VALUE_BYTES = 96;

  private final Expression expression;
  private final int column;
  private IdentityHashMap<Labels, Object> values = new IdentityHashMap<>();
  private Map<Object, Object> distinct = new HashMap<>();
  private long epoch;
  private long callsInEpoch;

  LabelMemo(Expression expression, int column) {
    this.expression = expression;
    this.column = column;
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    if (!(row[column] instanceof Labels labels)) {
      return expression.evaluate(row, context);
    }
    if (epoch != context.epoch()) {
      // Most entries went unused, so their series have gone.
      forgetIfLargerThan(2 * callsInEpoch + SPARE_ENTRIES);
      epoch = context.epoch();
      callsInEpoch = 0;
    }
    callsInEpoch++;
    Object value = values.get(labels);
    if (value == null) {
      value = expression.evaluate(row, context);
      if (value != null) {
        forgetIfLargerThan(MAX_ENTRIES);
        value = distinct.computeIfAbsent(value, first -> first);
        values.put(labels, value);
      }
    }
    return value;
  }

  private void forgetIfLargerThan(long entries) {
    if (values.size() > entries) {
      values = new IdentityHashMap<>();
      distinct = new HashMap<>();
    }
  }

  long bytes() {
    return (long) ENTRY_BYTES * values.size() + (long) VALUE_BYTES * distinct.size();
  }
}
