package io.asap.runtime.expression;

import org.jspecify.annotations.Nullable;

/** AND or OR, which is settled by its first operand that has the decisive value. */
final class Connective implements Expression {
  private final Expression[] operands;
  private final boolean decisive;

  Connective(Expression[] operands, boolean decisive) {
    this.operands = operands;
    this.decisive = decisive;
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    boolean unknown = false;
    for (Expression operand : operands) {
      Object value = operand.evaluate(row, context);
      if (value == null) {
        unknown = true;
      } else if ((boolean) value == decisive) {
        return decisive;
      }
    }
    return unknown ? null : !decisive;
  }

  /** To a condition, NULL is as good as FALSE. */
  @Override
  public boolean holds(Object[] row, Context context) {
    for (Expression operand : operands) {
      if (operand.holds(row, context) == decisive) {
        return decisive;
      }
    }
    return !decisive;
  }

  @Override
  public int keep(Object[][] rows, int size, Context context) {
    if (decisive) {
      return Expression.super.keep(rows, size, context);
    }
    int kept = size;
    for (Expression conjunct : operands) {
      kept = conjunct.keep(rows, kept, context);
    }
    return kept;
  }
}
