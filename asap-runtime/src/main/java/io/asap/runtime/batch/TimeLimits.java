package io.asap.runtime.batch;

import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.time.Instant;

/** The limits of event time. */
public final class TimeLimits {
  /** Before every time that a span can reach, yet far from overflow. */
  public static final long NEVER = -4 * Span.FOREVER;

  private TimeLimits() {}

  /** Adds two lengths of time, either of which may be endless. */
  public static long plus(long millis, long moreMillis) {
    return Math.min(
        Span.FOREVER, Math.min(Span.FOREVER, millis) + Math.min(Span.FOREVER, moreMillis));
  }

  public static void check(long time) {
    if (time <= -Span.FOREVER / 2 || time >= Span.FOREVER / 2) {
      throw new InputException(
          "the time " + time + " is out of range; give milliseconds since 1970");
    }
  }

  public static String format(Interval interval) {
    return "(" + format(interval.start()) + ", " + format(interval.end()) + "]";
  }

  public static String format(long time) {
    return Instant.ofEpochMilli(time).toString();
  }
}
