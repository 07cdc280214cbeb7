package io.asap.runtime.storage;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.asap.runtime.batch.TimeLimits;

/** The times at which rows have arrived since results were last checked against them. */
public final class ChangeLog {
  private long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;

  /**
   * Times before {@link #recentFrom}, kept apart because the results between them and the present
   * may be impossible to compute again.
   */
  private final RangeSet<Long> stragglers = TreeRangeSet.create();

  private long recentFrom = TimeLimits.NEVER;
  private long oldest = Long.MAX_VALUE;

  void recentFrom(long time) {
    recentFrom = time;
  }

  void add(long from, long through) {
    oldest = Math.min(oldest, from);
    if (from < recentFrom) {
      stragglers.add(Range.closed(from, through));
    } else {
      first = Math.min(first, from);
      last = Math.max(last, through);
    }
  }

  /** Returns the oldest time changed, or the largest long if there is none. */
  public long oldest() {
    return oldest;
  }

  boolean isEmpty() {
    return oldest == Long.MAX_VALUE;
  }

  /** Returns whether a change may lie in {@code (start, end]}. */
  public boolean touch(long start, long end) {
    return start < end
        && oldest <= end
        && ((first <= end && start < last) || stragglers.intersects(Range.openClosed(start, end)));
  }

  void clear() {
    first = Long.MAX_VALUE;
    last = Long.MIN_VALUE;
    oldest = Long.MAX_VALUE;
    stragglers.clear();
  }
}
