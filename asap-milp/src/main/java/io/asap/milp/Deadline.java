package io.asap.milp;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long startNanos, Duration limit) {
  static Deadline after(Duration limit) {
    return new Deadline(System.nanoTime(), limit);
  }

  Duration remaining() {
    Duration remaining = limit.minusNanos(System.nanoTime() - startNanos);
    return remaining.isNegative() ? Duration.ZERO : remaining;
  }

  boolean hasPassed() {
    return remaining().isZero();
  }

  /** Returns the moment when half of the remaining time is gone. */
  Deadline halfway() {
    return after(remaining().dividedBy(2));
  }
}
