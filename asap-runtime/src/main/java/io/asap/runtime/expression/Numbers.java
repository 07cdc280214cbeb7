package io.asap.runtime.expression;

import io.asap.function.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Converts numbers to the class in which Calcite holds a type. */
public final class Numbers {
  /** A larger scale is only a bound, so values are not padded to it. */
  static final int MAX_PADDED_SCALE = 38;

  private Numbers() {}

  /** Returns whether a type is of integers that a long can hold. */
  static boolean fitsLong(RelDataType type) {
    return SqlTypeUtil.isIntType(type) && type.getSqlTypeName() != SqlTypeName.UBIGINT;
  }

  /**
   * Returns a value as a type holds it. Anything but a number of a numeric type is left as it is.
   *
   * @throws EvaluationException if the type cannot hold the number
   */
  public static @Nullable Object convert(
      @Nullable Object value, RelDataType type, RoundingMode rounding) {
    if (!(value instanceof Number number)) {
      return value;
    }
    try {
      return switch (type.getSqlTypeName()) {
        case DOUBLE, FLOAT -> number instanceof Double ? value : (Object) number.doubleValue();
        case REAL -> number.floatValue();
        case BIGINT, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> whole(number, rounding);
        case INTEGER, DATE, TIME -> Math.toIntExact(whole(number, rounding));
        case SMALLINT -> BigDecimal.valueOf(whole(number, rounding)).shortValueExact();
        case TINYINT -> BigDecimal.valueOf(whole(number, rounding)).byteValueExact();
        case DECIMAL -> scaled(decimal(number), type.getScale(), rounding);
        default -> value;
      };
    } catch (ArithmeticException | NumberFormatException e) {
      throw new EvaluationException(
          number + " is out of range for " + type + "; cast the argument to a wider type", e);
    }
  }

  /**
   * Converts a sum of a column's values, or one of them. Calcite gives a database's NUMERIC without
   * a declared scale the scale 0, though its values have fractions, so that scale does not round.
   */
  public static @Nullable Object convertKeepingFraction(
      @Nullable Object value, RelDataType type, RoundingMode rounding) {
    if (value instanceof Number number
        && type.getSqlTypeName() == SqlTypeName.DECIMAL
        && type.getScale() == 0) {
      BigDecimal decimal = decimal(number);
      // A sketch holds doubles, whose ".0" is no digit of the column.
      if (number instanceof BigDecimal || decimal.stripTrailingZeros().scale() > 0) {
        return decimal;
      }
    }
    return convert(value, type, rounding);
  }

  private static BigDecimal scaled(BigDecimal number, int scale, RoundingMode rounding) {
    if (scale <= MAX_PADDED_SCALE) {
      return scale == RelDataType.SCALE_NOT_SPECIFIED ? number : number.setScale(scale, rounding);
    }
    BigDecimal cut =
        number.scale() < scale ? number : number.setScale(scale, rounding).stripTrailingZeros();
    return cut.scale() < 0 ? cut.setScale(0, rounding) : cut;
  }

  private static long whole(Number number, RoundingMode rounding) {
    return number instanceof Long || number instanceof Integer
        ? number.longValue()
        : decimal(number).setScale(0, rounding).longValueExact();
  }

  /** Returns a finite number with all its digits. */
  public static BigDecimal decimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    } else if (number instanceof BigInteger integer) {
      return new BigDecimal(integer);
    }
    return number instanceof Double || number instanceof Float
        ? BigDecimal.valueOf(number.doubleValue())
        : BigDecimal.valueOf(number.longValue());
  }
}
