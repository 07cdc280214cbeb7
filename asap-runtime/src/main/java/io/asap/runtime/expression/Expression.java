package io.asap.runtime.expression;

import org.jspecify.annotations.Nullable;

/** A scalar expression, ready to run. */
@FunctionalInterface
public interface Expression {
  @Nullable Object evaluate(Object[] row, Context context);

  /** Returns whether it is TRUE, rather than FALSE or NULL. */
  default boolean holds(Object[] row, Context context) {
    return evaluate(row, context) instanceof Boolean truth && truth;
  }

  /** Moves those of the first rows for which it holds to the front, and returns their number. */
  default int keep(Object[][] rows, int size, Context context) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (holds(rows[i], context)) {
        rows[kept++] = rows[i];
      }
    }
    return kept;
  }

  static Object[] evaluateAll(Expression[] expressions, Object[] row, Context context) {
    Object[] values = new Object[expressions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Leaves.valueOf(expressions[i], row, context);
    }
    return values;
  }
}
