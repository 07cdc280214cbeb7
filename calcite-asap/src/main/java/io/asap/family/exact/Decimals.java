package io.asap.family.exact;

import com.google.common.math.BigIntegerMath;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Arithmetic on exact numbers. A result is cut toward zero after more digits than any column has,
 * so truncating or rounding it gives what doing so to the true result would.
 */
final class Decimals {
  private static final int EXTRA_DIGITS = 40;

  private Decimals() {}

  static BigDecimal of(Object number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return number instanceof Double value
        ? BigDecimal.valueOf(value)
        : BigDecimal.valueOf(((Number) number).longValue());
  }

  static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    return dividend.divide(
        divisor, Math.max(0, dividend.scale()) + EXTRA_DIGITS, RoundingMode.DOWN);
  }

  static BigDecimal sqrt(BigDecimal square) {
    int scale = Math.max(0, square.scale());
    return new BigDecimal(
        BigIntegerMath.sqrt(square.movePointRight(2 * scale).toBigInteger(), RoundingMode.DOWN),
        scale);
  }
}
