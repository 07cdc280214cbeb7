package io.asap.runtime.expression;

import io.asap.function.JavaFunction;
import io.asap.runtime.batch.Batch;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The operations on doubles. Over a batch each is one loop on primitive cells. */
final class DoubleOperations {
  private DoubleOperations() {}

  record Unary(DoubleUnaryOperator operator, Expression operand) implements Expression {
    @Override
    public @Nullable Object evaluate(Object[] row, Context context) {
      return Leaves.valueOf(operand, row, context) instanceof Number x
          ? (Object) operator.applyAsDouble(x.doubleValue())
          : null;
    }

    @Override
    public double[] numbers(Batch batch, Context context) {
      double[] x = operand.numbers(batch, context);
      double[] result = new double[x.length];
      for (int cell = 0; cell < x.length; cell++) {
        result[cell] = Batch.isNull(x[cell]) ? Batch.NULL : operator.applyAsDouble(x[cell]);
      }
      return result;
    }
  }

  record Binary(DoubleBinaryOperator operator, Expression left, Expression right)
      implements Expression {
    @Override
    public @Nullable Object evaluate(Object[] row, Context context) {
      return Leaves.valueOf(left, row, context) instanceof Number a
              && Leaves.valueOf(right, row, context) instanceof Number b
          ? (Object) operator.applyAsDouble(a.doubleValue(), b.doubleValue())
          : null;
    }

    @Override
    public double[] numbers(Batch batch, Context context) {
      double[] a = left.numbers(batch, context);
      double[] b = right.numbers(batch, context);
      double[] result = new double[a.length];
      for (int cell = 0; cell < a.length; cell++) {
        result[cell] =
            Batch.isNull(a[cell]) || Batch.isNull(b[cell])
                ? Batch.NULL
                : operator.applyAsDouble(a[cell], b[cell]);
      }
      return result;
    }
  }

  /** A comparison that is false if either side is NULL. */
  record Related(JavaFunction.Relation relation, Expression left, Expression right)
      implements Expression {
    @Override
    public Object evaluate(Object[] row, Context context) {
      return Leaves.valueOf(left, row, context) instanceof Number a
          && Leaves.valueOf(right, row, context) instanceof Number b
          && relation.holds(a.doubleValue(), b.doubleValue());
    }

    @Override
    public void narrow(Batch batch, Context context, boolean[] present) {
      double[] a = left.numbers(batch, context);
      double[] b = right.numbers(batch, context);
      for (int cell = 0; cell < a.length; cell++) {
        present[cell] =
            present[cell]
                && !Batch.isNull(a[cell])
                && !Batch.isNull(b[cell])
                && relation.holds(a[cell], b[cell]);
      }
    }
  }

  record IsNotNull(Expression operand) implements Expression {
    @Override
    public Object evaluate(Object[] row, Context context) {
      return Leaves.valueOf(operand, row, context) != null;
    }

    @Override
    public void narrow(Batch batch, Context context, boolean[] present) {
      double[] x = operand.numbers(batch, context);
      for (int cell = 0; cell < x.length; cell++) {
        present[cell] &= !Batch.isNull(x[cell]);
      }
    }
  }
}
