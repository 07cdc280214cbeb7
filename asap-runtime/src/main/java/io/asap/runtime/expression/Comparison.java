package io.asap.runtime.expression;

import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** One of the commonest comparisons. It means what Calcite's code does, but allocates nothing. */
final class Comparison implements Expression {
  // The ways in which two values can stand. NaN is unordered with every value.
  private static final int LESS = 1;
  private static final int EQUAL = 2;
  private static final int GREATER = 4;
  private static final int UNORDERED = 8;

  /** How a NULL stands with every value. */
  private static final int UNKNOWN = 0;

  private enum Operands {
    WHOLE,
    DOUBLE,
    TEXT
  }

  private final Operands operands;
  private final int truths;
  private final Expression left;
  private final Expression right;

  private Comparison(Operands operands, RexCall call, ExpressionCompiler compiler) {
    this.operands = operands;
    this.truths = truthsOf(call.getKind());
    this.left = compiler.compile(call.operands.get(0));
    this.right = compiler.compile(call.operands.get(1));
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
    } else if (is(first, SqlTypeName.DOUBLE)
        && (is(second, SqlTypeName.DOUBLE) || Numbers.fitsLong(second.getType()))) {
      return Optional.of(Operands.DOUBLE);
    }
    return (call.isA(SqlKind.EQUALS) || call.isA(SqlKind.NOT_EQUALS))
            && isPlainText(first)
            && isPlainText(second)
        ? Optional.of(Operands.TEXT)
        : Optional.empty();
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
      case NOT_EQUALS -> LESS | GREATER | UNORDERED;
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
    if (first instanceof Number a && second instanceof Number b) {
      return operands == Operands.WHOLE
          ? order(a.longValue(), b.longValue())
          : order(a.doubleValue(), b.doubleValue());
    }
    return first instanceof String a && second instanceof String b
        ? (a.equals(b) ? EQUAL : UNORDERED)
        : UNKNOWN;
  }

  private static int order(long a, long b) {
    return (a < b ? LESS : 0) | (a == b ? EQUAL : 0) | (a > b ? GREATER : 0);
  }

  private static int order(double a, double b) {
    int order = (a < b ? LESS : 0) | (a == b ? EQUAL : 0) | (a > b ? GREATER : 0);
    return order == 0 ? UNORDERED : order;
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
