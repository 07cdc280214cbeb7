package io.asap.milp;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * How far a search goes.
 *
 * @param presolves whether the presolve runs; tests switch it off to try the formulation alone
 * @param gap the share by which a solution may exceed the bound for the search to stop at once; if
 *     it is above zero, the solver is used only to find a first solution
 * @param deadlineNanos when, on {@link System#nanoTime}, a valid solution stops being improved
 */
record Effort(boolean presolves, double gap, long deadlineNanos) {
  private static final Duration FOREVER = Duration.ofDays(10_000);

  static Effort of(boolean presolves, Duration limit) {
    return new Effort(presolves, 0, 0).lasting(limit);
  }

  Effort lasting(Duration limit) {
    return new Effort(
        presolves, gap, System.nanoTime() + Comparators.min(limit, FOREVER).toNanos());
  }

  Effort within(double other) {
    return new Effort(presolves, other, deadlineNanos);
  }

  Duration remaining() {
    return Duration.ofNanos(Math.max(0, deadlineNanos - System.nanoTime()));
  }
}
