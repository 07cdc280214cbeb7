package io.asap.input;

import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numbers, lengths of time and sizes. */
public final class Quantities {
  private static final String DECIMAL = "(?:\\d+\\.?\\d*|\\.\\d+)";

  private static final Pattern SIZE = Pattern.compile("(" + DECIMAL + ") ?([a-z]*) ?");
  private static final long MAX_MILLIS = 1000 * 365 * 86_400_000L;
  private static final Map<String, Long> BYTES =
      Map.of(
          "b", 1L,
          "kb", 1000L,
          "mb", 1_000_000L,
          "gb", 1_000_000_000L,
          "tb", 1_000_000_000_000L,
          "kib", 1L << 10,
          "mib", 1L << 20,
          "gib", 1L << 30,
          "tib", 1L << 40);

  private Quantities() {}

  /** Returns whether a text is a decimal number, perhaps with an exponent. */
  public static boolean isNumber(String text) {
    // Every cell of a file comes here, and a regular expression takes ten times as long.
    int start = afterSign(text, 0);
    int end = afterDigits(text, start);
    int digits = end - start;
    if (text.startsWith(".", end)) {
      start = end + 1;
      end = afterDigits(text, start);
      digits += end - start;
    }
    if (digits > 0 && (text.startsWith("e", end) || text.startsWith("E", end))) {
      start = afterSign(text, end + 1);
      end = afterDigits(text, start);
      digits = end - start;
    }
    return digits > 0 && end == text.length();
  }

  private static int afterSign(String text, int at) {
    return text.startsWith("-", at) || text.startsWith("+", at) ? at + 1 : at;
  }

  static int afterDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }

  /** Parses a finite number. */
  public static double number(String text) {
    if (!isNumber(text) || Double.isInfinite(Double.parseDouble(text))) {
      throw new InputException("'" + text + "' is not a number; write one like 20, 0.01 or 1e6");
    }
    return Double.parseDouble(text);
  }

  /** Returns the value of a sample, which may be NaN or infinite, or null if it is no number. */
  public static @Nullable Double sampleValue(String text) {
    if (isNumber(text)) {
      return Double.valueOf(text);
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> null;
    };
  }

  /** Parses a length of time such as {@code 1h30m} into milliseconds. */
  public static long millis(String text) {
    BigDecimal millis = Durations.parse(text).orElse(null);
    if (millis == null) {
      throw new InputException(
          "'%s' is not a duration; write one like 30s or 1h30m, in ms, s, m, h, d, w or y"
              .formatted(text));
    } else if (millis.stripTrailingZeros().scale() > 0 || millis.doubleValue() > MAX_MILLIS) {
      throw new InputException("'" + text + "' must be whole milliseconds, and at most 1000y");
    }
    return millis.longValue();
  }

  /** Parses a length of time that is not zero. */
  public static long positiveMillis(String text) {
    long millis = millis(text);
    if (millis == 0) {
      throw new InputException("'" + text + "' is too short; it must be at least 1ms");
    }
    return millis;
  }

  /** Parses a size such as {@code 2GiB}. A bare number counts bytes. */
  public static double bytes(String text) {
    Matcher size =
        SIZE.matcher(
            isNumber(text) ? text + "b" : text.toLowerCase(Locale.ROOT).replaceAll("i$", "ib"));
    Long unit = size.matches() ? BYTES.get(size.group(2)) : null;
    if (unit == null) {
      throw new InputException("'" + text + "' is not a size; write one like 512MiB or 2GB");
    }
    return new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit)).doubleValue();
  }
}
