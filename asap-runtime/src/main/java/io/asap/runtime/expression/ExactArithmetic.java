package io.asap.runtime.expression;

import static java.util.Objects.requireNonNull;

import io.asap.function.EvaluationException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Arithmetic on integers, which fails rather than wraps around, and on decimals. */
record ExactArithmetic(SqlKind kind, RelDataType type, Expression left, Expression right)
    implements Expression {
  /** Returns the operation, or nothing if it is left to Calcite. */
  static Optional<Expression> of(RexCall call, ExpressionCompiler compiler) {
    RelDataType type = call.getType();
    boolean isExact =
        call.operands.stream()
            .map(RexNode::getType)
            .allMatch(each -> Numbers.fitsLong(each) || SqlTypeUtil.isDecimal(each));
    // Calcite rounds a quotient to its type, unless that has room for every digit.
    boolean isPlain =
        Numbers.fitsLong(type)
            ? call.operands.stream().map(RexNode::getType).allMatch(Numbers::fitsLong)
            : SqlTypeUtil.isDecimal(type)
                && (!call.isA(SqlKind.DIVIDE) || type.getScale() > Numbers.MAX_PADDED_SCALE);
    return isExact && isPlain
        ? Optional.of(
            new ExactArithmetic(
                call.getKind(),
                type,
                compiler.compile(call.operands.get(0)),
                compiler.compile(call.operands.get(1))))
        : Optional.empty();
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    if (!(Leaves.valueOf(left, row, context) instanceof Number a
        && Leaves.valueOf(right, row, context) instanceof Number b)) {
      return null;
    } else if ((kind == SqlKind.DIVIDE || kind == SqlKind.MOD)
        && (b instanceof BigDecimal decimal ? decimal.signum() : b.longValue()) == 0) {
      throw new EvaluationException("division by zero");
    } else if (type.getSqlTypeName() == SqlTypeName.DECIMAL) {
      return of(Numbers.decimal(a), Numbers.decimal(b));
    }
    try {
      return Numbers.convert(of(a.longValue(), b.longValue()), type, RoundingMode.DOWN);
    } catch (ArithmeticException | EvaluationException e) {
      throw new EvaluationException(
          "integer overflow: the result is out of range for %s; cast an operand to a wider type"
              .formatted(type),
          e);
    }
  }

  private long of(long a, long b) {
    return switch (kind) {
      case PLUS -> Math.addExact(a, b);
      case MINUS -> Math.subtractExact(a, b);
      case TIMES -> Math.multiplyExact(a, b);
      case DIVIDE -> b == -1 ? Math.negateExact(a) : a / b;
      default -> a % b;
    };
  }

  private BigDecimal of(BigDecimal a, BigDecimal b) {
    return switch (kind) {
      case PLUS -> a.add(b);
      case MINUS -> a.subtract(b);
      case TIMES -> a.multiply(b);
      case DIVIDE ->
          requireNonNull(
              (BigDecimal)
                  Numbers.convert(a.divide(b, MathContext.DECIMAL64), type, RoundingMode.DOWN));
      default -> a.remainder(b);
    };
  }
}
