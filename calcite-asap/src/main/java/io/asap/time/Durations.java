package io.asap.time;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes lengths of time in PromQL's units: {@code 1h30m}, {@code 250ms}. */
public final class Durations {
  private static final Map<String, Long> MILLIS =
      Map.of(
          "ms", 1L,
          "s", 1000L,
          "m", 60_000L,
          "h", 3_600_000L,
          "d", 86_400_000L,
          "w", 7 * 86_400_000L,
          "y", 365 * 86_400_000L);
  private static final List<String> WRITTEN_UNITS = List.of("d", "h", "m", "s", "ms");
  private static final Pattern PART = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+) ?(ms|[smhdwy]) ?");

  private Durations() {}

  /** Returns the milliseconds in {@code 1h30m}, {@code 1.5h} or {@code 0}; empty for other text. */
  public static Optional<BigDecimal> parse(String text) {
    BigDecimal sum = BigDecimal.ZERO;
    if (text.equals("0")) {
      return Optional.of(sum);
    }
    Matcher part = PART.matcher(text);
    do {
      if (!part.lookingAt()) {
        return Optional.empty();
      }
      BigDecimal unit = BigDecimal.valueOf(millisOf(part.group(2)));
      sum = sum.add(new BigDecimal(part.group(1)).multiply(unit));
    } while (part.region(part.end(), text.length()).regionStart() < text.length());
    return Optional.of(sum);
  }

  public static String format(long millis) {
    if (millis == 0) {
      return "0s";
    }
    StringBuilder text = new StringBuilder(millis < 0 ? "-" : "");
    long rest = Math.abs(millis);
    for (String unit : WRITTEN_UNITS) {
      if (rest >= millisOf(unit)) {
        text.append(rest / millisOf(unit)).append(unit);
        rest %= millisOf(unit);
      }
    }
    return text.toString();
  }

  private static long millisOf(String unit) {
    return requireNonNull(MILLIS.get(unit));
  }
}
