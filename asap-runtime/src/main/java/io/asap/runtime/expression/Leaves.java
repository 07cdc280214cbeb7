package io.asap.runtime.expression;

import io.asap.runtime.batch.Batch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Columns and constants. Most operands are one, and a call would cost more than they do. */
final class Leaves {
  private Leaves() {}

  record Column(int index) implements Expression {
    @Override
    public @Nullable Object evaluate(Object[] row, Context context) {
      return row[index];
    }

    @Override
    public double[] numbers(Batch batch, Context context) {
      return batch.numbers(index);
    }
  }

  record Constant(@Nullable Object value) implements Expression {
    @Override
    public @Nullable Object evaluate(Object[] row, Context context) {
      return value;
    }

    @Override
    public double[] numbers(Batch batch, Context context) {
      double[] numbers = new double[batch.size * batch.steps];
      Arrays.fill(numbers, Batch.unbox(value));
      return numbers;
    }
  }

  /** Evaluates any expression, and a leaf without a call. */
  static @Nullable Object valueOf(Expression operand, Object[] row, Context context) {
    if (operand instanceof Column column) {
      return row[column.index];
    }
    return operand instanceof Constant constant ? constant.value : operand.evaluate(row, context);
  }
}
