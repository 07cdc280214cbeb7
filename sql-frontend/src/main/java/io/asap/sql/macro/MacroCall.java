package io.asap.sql.macro;

import static java.util.Objects.requireNonNull;

import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.TimestampString;

/**
 * The operands of a {@link Macro}, and the means to build its expansion. As in PostgreSQL, a quoted
 * literal or a NULL takes the type that is asked for.
 */
public record MacroCall(String name, RexBuilder rex, List<RexNode> operands) {
  public int size() {
    return operands.size();
  }

  public RexNode get(int position) {
    return operands.get(position);
  }

  public RelDataType typeOf(int position) {
    return get(position).getType();
  }

  public boolean is(int position, SqlTypeName type) {
    return typeOf(position).getSqlTypeName() == type;
  }

  public boolean isTime(int position) {
    return is(position, SqlTypeName.TIMESTAMP) || is(position, SqlTypeName.DATE);
  }

  public boolean isInterval(int position) {
    return SqlTypeUtil.isInterval(typeOf(position));
  }

  public boolean isInteger(int position) {
    return SqlTypeUtil.isIntType(typeOf(position));
  }

  public boolean isFloating(int position) {
    return SqlTypeUtil.isApproximateNumeric(typeOf(position));
  }

  /** Returns whether an operand is a quoted literal or a NULL, which has no type of its own. */
  public boolean isUntyped(int position) {
    return is(position, SqlTypeName.NULL) || quoted(position).isPresent();
  }

  public Optional<String> quoted(int position) {
    return get(position) instanceof RexLiteral literal && literal.getTypeName() == SqlTypeName.CHAR
        ? Optional.ofNullable(literal.getValueAs(String.class))
        : Optional.empty();
  }

  /** Returns an operand that must be a quoted literal. */
  public String constant(int position) {
    return quoted(position).orElseThrow(() -> mismatch(position, "a text in quotes"));
  }

  /** Returns an operand as a timestamp. */
  public RexNode time(int position) {
    if (quoted(position).isPresent()) {
      return timestamp(TimeText.parse(constant(position)).shown());
    }
    require(position, isTime(position), "a time");
    return is(position, SqlTypeName.TIMESTAMP) && typeOf(position).getPrecision() >= 3
        ? get(position)
        : cast(get(position), type(SqlTypeName.TIMESTAMP));
  }

  public RexNode interval(int position) {
    if (quoted(position).isPresent()) {
      return IntervalText.parse(constant(position)).toRex(rex);
    }
    require(position, isInterval(position), "an interval");
    return isInterval(position)
        ? get(position)
        : cast(get(position), IntervalText.millisType(rex.getTypeFactory()));
  }

  public RexNode number(int position) {
    if (quoted(position).isPresent()) {
      return cast(
          get(position),
          type(
              constant(position).matches("\\s*[-+]?\\d{1,18}\\s*")
                  ? SqlTypeName.BIGINT
                  : SqlTypeName.DOUBLE));
    }
    require(position, SqlTypeUtil.isNumeric(typeOf(position)), "a number");
    return is(position, SqlTypeName.NULL)
        ? cast(get(position), type(SqlTypeName.INTEGER))
        : get(position);
  }

  public RexNode floating(int position) {
    return cast(number(position), type(SqlTypeName.DOUBLE));
  }

  public RexNode integer(int position) {
    require(position, isInteger(position) || isUntyped(position), "an integer");
    return cast(get(position), type(SqlTypeName.INTEGER));
  }

  public RexNode text(int position) {
    require(position, SqlTypeUtil.isCharacter(typeOf(position)), "a text");
    return is(position, SqlTypeName.NULL)
        ? cast(get(position), type(SqlTypeName.VARCHAR))
        : get(position);
  }

  private void require(int position, boolean fits, String wanted) {
    if (!fits && !is(position, SqlTypeName.NULL)) {
      throw mismatch(position, wanted);
    }
  }

  public InputException mismatch(int position, String wanted) {
    return new InputException(
        "argument %d of %s is a %s, but must be %s"
            .formatted(position + 1, name, typeOf(position), wanted));
  }

  /** Returns a type: for a timestamp with milliseconds, and for a decimal with no declared size. */
  public RelDataType type(SqlTypeName type) {
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType plain =
        type == SqlTypeName.TIMESTAMP ? types.createSqlType(type, 3) : types.createSqlType(type);
    return type == SqlTypeName.DECIMAL
        ? requireNonNull(types.getTypeSystem().deriveDecimalDivideType(types, plain, plain))
        : plain;
  }

  public RexNode cast(RexNode value, RelDataType type) {
    RelDataType target =
        rex.getTypeFactory().createTypeWithNullability(type, value.getType().isNullable());
    if (RexUtil.isNullLiteral(value, true)) {
      return rex.makeNullLiteral(target);
    }
    return target.equals(value.getType()) ? value : rex.makeAbstractCast(target, value, false);
  }

  public RexNode call(SqlOperator operator, RexNode... arguments) {
    return rex.makeCall(operator, arguments);
  }

  /** Returns a call of a type, which is NULL if an argument is. */
  public RexNode call(RelDataType type, SqlOperator operator, RexNode... arguments) {
    boolean nullable =
        Arrays.stream(arguments).anyMatch(argument -> argument.getType().isNullable());
    return rex.makeCall(
        rex.getTypeFactory().createTypeWithNullability(type, nullable),
        operator,
        List.of(arguments));
  }

  public RexNode timestamp(long millis) {
    return rex.makeTimestampLiteral(TimestampString.fromMillisSinceEpoch(millis), 3);
  }

  public RexNode literal(String text) {
    return rex.makeLiteral(text);
  }

  public RexNode literal(long number) {
    return rex.makeExactLiteral(BigDecimal.valueOf(number));
  }

  /** Returns the value of a literal number, or the milliseconds or months of a literal interval. */
  public static Optional<BigDecimal> valueOf(RexNode node) {
    return node instanceof RexLiteral literal && literal.getValue() instanceof BigDecimal value
        ? Optional.of(value)
        : Optional.empty();
  }
}
