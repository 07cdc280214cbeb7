package io.asap.promql;

import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.util.regex.Pattern;

/** Admits only the lengths of time that Prometheus does: {@code 1h30m}, but not {@code 1.5h}. */
public final class PromqlDurations {
  /** Prometheus counts nanoseconds in 64 bits, which last about 292 years. */
  static final long MAX_MILLIS = Long.MAX_VALUE / 1_000_000;

  private static final Pattern FORM =
      Pattern.compile("0|(\\d+y)?(\\d+w)?(\\d+d)?(\\d+h)?(\\d+m)?(\\d+s)?(\\d+ms)?");

  private PromqlDurations() {}

  /** Returns a duration in milliseconds, or throws an {@link InputException}. */
  public static long parseMillis(String text) {
    if (text.isEmpty() || !FORM.matcher(text).matches()) {
      throw new InputException(
          Position.quote(text)
              + " is not a duration; write whole numbers with the units y, w, d, h, m, s and ms,"
              + " largest first, as in 1h30m");
    }
    // Every permitted duration is exact as a double, and a longer one cannot overflow.
    double millis = Durations.parse(text).orElseThrow().doubleValue();
    if (millis > MAX_MILLIS) {
      throw new InputException(Position.quote(text) + " is too long; the limit is 292 years");
    }
    return (long) millis;
  }
}
