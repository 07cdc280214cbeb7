package io.asap.runtime.batch;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * The times at which a query is evaluated in one execution.
 *
 * @param stepMillis the time from one to the next; 0 for a single time that belongs to no range
 */
public record Steps(long first, long stepMillis, int count) {
  public Steps {
    checkArgument(count == 1 || (count > 1 && stepMillis > 0), "steps must ascend");
  }

  public static Steps at(long time) {
    return new Steps(time, 0, 1);
  }

  /** Returns the steps from one time up to another, which is not earlier. */
  public static Steps between(long first, long last, long stepMillis) {
    return new Steps(first, stepMillis, Math.toIntExact((last - first) / stepMillis + 1));
  }

  public long time(int step) {
    return first + step * stepMillis;
  }

  public long last() {
    return time(count - 1);
  }

  public boolean isRange() {
    return stepMillis > 0;
  }

  public Steps slice(int from, int count) {
    return new Steps(time(from), stepMillis, count);
  }
}
