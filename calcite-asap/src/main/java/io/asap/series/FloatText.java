package io.asap.series;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.primitives.Doubles;
import java.math.BigDecimal;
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
    // Before JDK 19, Double.toString may give more digits than are needed.
    return new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros().toPlainString();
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
