package io.asap.runtime.expression;

import io.asap.runtime.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * A scalar expression, ready to run on a row or on all the cells of a batch. Threads may share it.
 */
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

  /** Returns its value in each cell of a batch whose row is present. */
  default @Nullable Object[] objects(Batch batch, Context context) {
    @Nullable Object[] values = new Object[batch.size * batch.steps];
    for (int step = 0; step < batch.steps; step++) {
      Context atStep = context.atStep(batch.firstStep + step);
      for (int row = 0, cell = step; row < batch.size; row++, cell += batch.steps) {
        values[cell] = batch.isPresent(cell) ? evaluate(batch.row(row, step), atStep) : null;
      }
    }
    return values;
  }

  /** Returns the same if it is numeric, in an array that must not be changed. */
  default double[] numbers(Batch batch, Context context) {
    @Nullable Object[] values = objects(batch, context);
    double[] numbers = new double[values.length];
    for (int cell = 0; cell < values.length; cell++) {
      numbers[cell] = Batch.unbox(values[cell]);
    }
    return numbers;
  }

  /** Clears those of the cells marked as present in which it does not hold. */
  default void narrow(Batch batch, Context context, boolean[] present) {
    @Nullable Object[] truths = objects(batch.withPresent(present), context);
    for (int cell = 0; cell < truths.length; cell++) {
      present[cell] = truths[cell] instanceof Boolean truth && truth;
    }
  }

  /** Returns the conjunction of some conditions. */
  static Expression all(Expression[] conditions) {
    return conditions.length == 1 ? conditions[0] : new Connective(conditions, false);
  }

  static Object[] evaluateAll(Expression[] expressions, Object[] row, Context context) {
    Object[] values = new Object[expressions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Leaves.valueOf(expressions[i], row, context);
    }
    return values;
  }
}
