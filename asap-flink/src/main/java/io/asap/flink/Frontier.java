package io.asap.flink;

import io.asap.time.Span;
import java.util.concurrent.TimeUnit;

/**
 * The time that a live stream has reached. The newest time would not do, since one wrong date would
 * make every later event late. So two lines in a row must have reached it, and so must the clock.
 */
final class Frontier {
  /** A time that is further ahead of the clock says nothing of the stream. */
  private static final long SKEW_MILLIS = TimeUnit.HOURS.toMillis(1);

  private long last = -Span.FOREVER;
  private long beforeLast = -Span.FOREVER;

  void add(long time, long now) {
    if (time <= now + SKEW_MILLIS) {
      beforeLast = last;
      last = Math.min(time, now);
    }
  }

  long time() {
    return Math.min(last, beforeLast);
  }
}
