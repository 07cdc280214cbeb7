package io.asap.promql;

import io.asap.workload.InputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as Prometheus writes them: {@code 1h30m}, {@code 250ms}, {@code 0}. */
public final class PromqlDurations {
  /** Prometheus counts nanoseconds in 64 bits, which last about 292 years. */
  static final long MAX_MILLIS = Long.MAX_VALUE / 1_000_000;

  private static final Pattern FORM =
      Pattern.compile(
          "0|(?:(\\d+)y)?(?:(\\d+)w)?(?:(\\d+)d)?(?:(\\d+)h)?(?:(\\d+)m)?(?:(\\d+)s)?(?:(\\d+)ms)?");
  private static final long[] UNIT_MILLIS = {
    31_536_000_000L, 604_800_000, 86_400_000, 3_600_000, 60_000, 1000, 1
  };

  private PromqlDurations() {}

  /** Returns a duration in milliseconds, or throws an {@link InputException}. */
  public static long parseMillis(String text) {
    Matcher parts = FORM.matcher(text);
    if (text.isEmpty() || !parts.matches()) {
      throw new InputException(
          Position.quote(text)
              + " is not a duration; write whole numbers with the units y, w, d, h, m, s and ms,"
              + " largest first, as in 1h30m");
    }
    // Every permitted duration is exact as a double, and a longer one cannot overflow.
    double millis = 0;
    for (int unit = 0; unit < UNIT_MILLIS.length; unit++) {
      String count = parts.group(unit + 1);
      millis += count == null ? 0 : Double.parseDouble(count) * UNIT_MILLIS[unit];
    }
    if (millis > MAX_MILLIS) {
      throw new InputException(Position.quote(text) + " is too long; the limit is 292 years");
    }
    return (long) millis;
  }
}
