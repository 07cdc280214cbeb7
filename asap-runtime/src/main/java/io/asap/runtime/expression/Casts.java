package io.asap.runtime.expression;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.asap.function.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The commonest casts. They mean what Calcite's do, and say which value does not fit. */
final class Casts {
  private Casts() {}

  /** Returns the cast of a value that is not NULL, or nothing if it is left to Calcite. */
  static Optional<UnaryOperator<Object>> of(RelDataType from, RelDataType to) {
    boolean toNumber =
        Numbers.fitsLong(to) || SqlTypeUtil.isDecimal(to) || SqlTypeUtil.isApproximateNumeric(to);
    if (toNumber && SqlTypeUtil.isCharacter(from)) {
      return Optional.of(text -> number(parse((String) text, to), to));
    } else if (toNumber
        && (Numbers.fitsLong(from)
            || SqlTypeUtil.isDecimal(from)
            || from.getSqlTypeName() == SqlTypeName.DOUBLE)) {
      return Optional.of(value -> number((Number) value, to));
    }
    return Numbers.fitsLong(from)
            && to.getSqlTypeName() == SqlTypeName.VARCHAR
            && to.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED
        ? Optional.of(Object::toString)
        : Optional.empty();
  }

  private static Object number(Number value, RelDataType type) {
    Object converted = requireNonNull(Numbers.convert(value, type, RoundingMode.DOWN));
    if (converted instanceof BigDecimal decimal
        && decimal.signum() != 0
        && decimal.precision() - decimal.scale() > type.getPrecision() - type.getScale()) {
      throw new EvaluationException(
          "%s is out of range for %s; cast it to a wider type".formatted(value, type));
    }
    return converted;
  }

  private static Number parse(String text, RelDataType type) {
    String digits = text.strip();
    try {
      if (SqlTypeUtil.isApproximateNumeric(type) && digits.matches("(?i)[-+]?(nan|inf|infinity)")) {
        return Ascii.toLowerCase(digits).endsWith("nan")
            ? Double.NaN
            : digits.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      } else if (Numbers.fitsLong(type)) {
        return new BigInteger(digits);
      }
      BigDecimal number = new BigDecimal(digits);
      if (Math.abs(number.scale()) > 10_000) {
        throw new NumberFormatException("too many digits");
      }
      return number.signum() == 0 && digits.startsWith("-") ? (Number) (-0.0) : number;
    } catch (NumberFormatException e) {
      throw new EvaluationException(
          "the text '%s' is not a number of the type %s; correct the value"
              .formatted(Ascii.truncate(text, 60, "..."), type),
          e);
    }
  }

  /** Returns what a caller has bound to a parameter, as the parameter's type holds it. */
  static @Nullable Object ofParameter(@Nullable Object value, RexDynamicParam parameter) {
    RelDataType type = parameter.getType();
    if (value instanceof String text && SqlTypeUtil.isNumeric(type)) {
      return number(parse(text, type), type);
    } else if (value instanceof Number number && SqlTypeUtil.isDecimal(type)) {
      return Numbers.decimal(number);
    } else if (value instanceof Number && SqlTypeUtil.isCharacter(type)) {
      return value.toString();
    } else if (value != null
        && !(value instanceof Number)
        && (SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isDatetime(type))) {
      throw new EvaluationException(
          "parameter %d is a %s, but was given %s"
              .formatted(parameter.getIndex() + 1, type, value));
    }
    return Numbers.convert(value, type, RoundingMode.DOWN);
  }
}
