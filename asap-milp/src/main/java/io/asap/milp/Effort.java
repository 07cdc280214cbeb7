package io.asap.milp;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * How far a search goes.
 *
 * @param gap the share by which a solution may exceed the bound for the search to stop at once; if
 *     it is above zero, the solver is used only to find a first solution
 * @param deadlineNanos when, on {@link System#nanoTime}, a valid solution stops being improved
 */
record Effort(double gap, long deadlineNanos) {
  private static final Duration FOREVER = Duration.ofDays(10_000);

  /** Returns the effort of a search for the optimum. */
  static Effort lasting(Duration limit) {
    return new Effort(0, System.nanoTime() + Comparators.min(limit, FOREVER).toNanos());
  }

  Duration remaining() {
    return Duration.ofNanos(Math.max(0, deadlineNanos - System.nanoTime()));
  }
}
