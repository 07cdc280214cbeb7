package io.asap.runtime.expression;

import io.asap.function.SqlOrder;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** A comparison of numbers, times, truth values or texts, in {@link SqlOrder}. */
final class Comparison implements Expression {
  // The ways in which two values can stand.
  private static final int LESS = 1;
  private static final int EQUAL = 2;
  private static final int GREATER = 4;

  /** How a NULL stands with every value. */
  private static final int UNKNOWN = 0;

  private enum Operands {
    WHOLE,
    DOUBLE,
    DECIMAL,
    /** Values of one class, of which only equality is asked. */
    EQUATED,
    ORDERED
  }

  private final Operands operands;
  private final int truths;
  private final Expression left;
  private final Expression right;

  private Comparison(Operands operands, RexCall call, ExpressionCompiler compiler) {
    this.operands = operands;
    this.truths = truthsOf(call.getKind());
    this.left = prepared(compiler.compile(call.operands.get(0)), operands);
    this.right = prepared(compiler.compile(call.operands.get(1)), operands);
  }

  /** A decimal constant would be converted for each row. */
  private static Expression prepared(Expression operand, Operands operands) {
    return operands == Operands.DOUBLE
            && operand instanceof Leaves.Constant constant
            && constant.value() instanceof Number number
        ? new Leaves.Constant(number.doubleValue())
        : operand;
  }

  /** Returns a comparison, or nothing if it is left to Calcite. */
  static Optional<Expression> of(RexCall call, ExpressionCompiler compiler) {
    return operandsOf(call).map(operands -> new Comparison(operands, call, compiler));
  }

  private static Optional<Operands> operandsOf(RexCall call) {
    RexNode first = call.operands.get(0);
    RexNode second = call.operands.get(1);
    if (areWhole(first.getType(), second.getType())) {
      return Optional.of(Operands.WHOLE);
    } else if (isSigned(first.getType()) && isSigned(second.getType())) {
      return Optional.of(
          SqlTypeUtil.isApproximateNumeric(first.getType())
                  || SqlTypeUtil.isApproximateNumeric(second.getType())
              ? Operands.DOUBLE
              : Operands.DECIMAL);
    } else if ((isPlainText(first) && isPlainText(second))
        || (is(first, SqlTypeName.BOOLEAN) && is(second, SqlTypeName.BOOLEAN))) {
      return Optional.of(
          call.isA(SqlKind.EQUALS) || call.isA(SqlKind.NOT_EQUALS)
              ? Operands.EQUATED
              : Operands.ORDERED);
    }
    return Optional.empty();
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    int order = order(row, context);
    return order == UNKNOWN ? null : (truths & order) != 0;
  }

  @Override
  public int keep(Object[][] rows, int size, Context context) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      Object[] row = rows[i];
      // With no branch on the outcome, the processor goes on to fetch the next rows' values.
      rows[kept] = row;
      kept += Integer.signum(truths & order(row, context));
    }
    return kept;
  }

  private static int truthsOf(SqlKind kind) {
    return switch (kind) {
      case EQUALS -> EQUAL;
      case NOT_EQUALS -> LESS | GREATER;
      case LESS_THAN -> LESS;
      case LESS_THAN_OR_EQUAL -> LESS | EQUAL;
      case GREATER_THAN -> GREATER;
      case GREATER_THAN_OR_EQUAL -> GREATER | EQUAL;
      default -> throw new IllegalArgumentException(kind + " is no comparison");
    };
  }

  private int order(Object[] row, Context context) {
    Object first = Leaves.valueOf(left, row, context);
    Object second = first == null ? null : Leaves.valueOf(right, row, context);
    if (first == null || second == null) {
      return UNKNOWN;
    }
    int sign =
        switch (operands) {
          case WHOLE -> Long.compare(((Number) first).longValue(), ((Number) second).longValue());
          case DOUBLE ->
              SqlOrder.compare(((Number) first).doubleValue(), ((Number) second).doubleValue());
          case DECIMAL ->
              Numbers.decimal((Number) first).compareTo(Numbers.decimal((Number) second));
          case EQUATED -> first.equals(second) ? 0 : 1;
          case ORDERED -> SqlOrder.compare(first, second);
        };
    return LESS << (sign + 1);
  }

  private static boolean areWhole(RelDataType first, RelDataType second) {
    return (Numbers.fitsLong(first) && Numbers.fitsLong(second))
        || (first.getFamily() == second.getFamily()
            && first.getFamily() instanceof SqlTypeFamily family
            && (SqlTypeUtil.isInterval(first)
                || family == SqlTypeFamily.DATE
                || (first.getSqlTypeName() == SqlTypeName.TIMESTAMP
                    && second.getSqlTypeName() == SqlTypeName.TIMESTAMP)));
  }

  private static boolean is(RexNode operand, SqlTypeName type) {
    return operand.getType().getSqlTypeName() == type;
  }

  /** Neither padding nor a collator has a say in whether such text is equal. */
  private static boolean isPlainText(RexNode operand) {
    SqlCollation collation = operand.getType().getCollation();
    return (is(operand, SqlTypeName.VARCHAR)
            || (is(operand, SqlTypeName.CHAR)
                && operand instanceof RexLiteral literal
                && !String.valueOf(literal.getValueAs(String.class)).endsWith(" ")))
        && (collation == null || collation.getCollator() == null);
  }

  private static boolean isSigned(RelDataType type) {
    return SqlTypeUtil.isNumeric(type)
        && !SqlTypeName.UNSIGNED_TYPES.contains(type.getSqlTypeName());
  }
}
