package io.asap.series;

import com.google.common.primitives.Doubles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Sample values as Prometheus writes them in labels and answers. */
public final class FloatText {
  private FloatText() {}

  /** Returns the fewest digits that read back as the value, with no exponent. */
  public static String format(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    }
    if (value == 0) {
      return 1 / value < 0 ? "-0" : "0";
    }
    BigDecimal shortest = BigDecimal.valueOf(value).stripTrailingZeros();
    // Before JDK 19, Double.toString may give more digits than are needed.
    while (shortest.precision() > 15) {
      BigDecimal shorter =
          new BigDecimal(value, new MathContext(shortest.precision() - 1, RoundingMode.HALF_EVEN));
      if (shorter.doubleValue() != value) {
        break;
      }
      shortest = shorter.stripTrailingZeros();
    }
    return shortest.toPlainString();
  }

  /** Returns the value of a text, or null if it is not a number. */
  static @Nullable Double parse(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      case "nan" -> Double.NaN;
      // Java would also take a type suffix, as in 1d.
      default ->
          !text.isEmpty() && !Character.isLetter(text.charAt(text.length() - 1))
              ? Doubles.tryParse(text)
              : null;
    };
  }
}
