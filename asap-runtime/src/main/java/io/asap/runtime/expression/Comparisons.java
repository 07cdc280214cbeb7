package io.asap.runtime.expression;

import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;

/** The commonest comparisons, which mean what Calcite's code for them does but allocate nothing. */
final class Comparisons {
  // The ways in which two values can stand. NaN is unordered with every value.
  private static final int LESS = 1;
  private static final int EQUAL = 2;
  private static final int GREATER = 4;
  private static final int UNORDERED = 8;

  private Comparisons() {}

  /** Returns a comparison, or nothing if it is left to Calcite. */
  static Optional<Expression> of(RexCall call, ExpressionCompiler compiler) {
    RexNode first = call.operands.get(0);
    RexNode second = call.operands.get(1);
    int truths = truthsOf(call.getKind());
    if (areWhole(first.getType(), second.getType())) {
      Expression left = compiler.compile(first);
      Expression right = compiler.compile(second);
      return Optional.of(
          (row, context) ->
              (Leaves.valueOf(left, row, context) instanceof Number a
                      && Leaves.valueOf(right, row, context) instanceof Number b)
                  ? holds(truths, order(a.longValue(), b.longValue()))
                  : null);
    } else if (is(first, SqlTypeName.DOUBLE)
        && (is(second, SqlTypeName.DOUBLE) || Numbers.fitsLong(second.getType()))) {
      Expression left = compiler.compile(first);
      Expression right = compiler.compile(second);
      return Optional.of(
          (row, context) ->
              (Leaves.valueOf(left, row, context) instanceof Number a
                      && Leaves.valueOf(right, row, context) instanceof Number b)
                  ? holds(truths, order(a.doubleValue(), b.doubleValue()))
                  : null);
    } else if ((call.isA(SqlKind.EQUALS) || call.isA(SqlKind.NOT_EQUALS))
        && isPlainText(first)
        && isPlainText(second)) {
      Expression left = compiler.compile(first);
      Expression right = compiler.compile(second);
      return Optional.of(
          (row, context) ->
              (Leaves.valueOf(left, row, context) instanceof String a
                      && Leaves.valueOf(right, row, context) instanceof String b)
                  ? holds(truths, order(a, b))
                  : null);
    }
    return Optional.empty();
  }

  private static int truthsOf(SqlKind kind) {
    return switch (kind) {
      case EQUALS -> EQUAL;
      case NOT_EQUALS -> LESS | GREATER | UNORDERED;
      case LESS_THAN -> LESS;
      case LESS_THAN_OR_EQUAL -> LESS | EQUAL;
      case GREATER_THAN -> GREATER;
      case GREATER_THAN_OR_EQUAL -> GREATER | EQUAL;
      default -> throw new IllegalArgumentException(kind + " is no comparison");
    };
  }

  private static boolean holds(int truths, int order) {
    return (truths & order) != 0;
  }

  private static int order(long a, long b) {
    return a < b ? LESS : a > b ? GREATER : EQUAL;
  }

  private static int order(double a, double b) {
    return a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
  }

  private static int order(String a, String b) {
    return a.equals(b) ? EQUAL : UNORDERED;
  }

  private static boolean areWhole(RelDataType first, RelDataType second) {
    return (Numbers.fitsLong(first) && Numbers.fitsLong(second))
        || (first.getSqlTypeName() == SqlTypeName.TIMESTAMP
            && second.getSqlTypeName() == SqlTypeName.TIMESTAMP);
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
}
