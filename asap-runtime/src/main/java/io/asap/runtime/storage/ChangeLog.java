package io.asap.runtime.storage;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.asap.runtime.batch.TimeLimits;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** The times at which rows have arrived since results were last checked against them. */
public final class ChangeLog {
  private static final int MOST_UNSORTED = 1 << 15;
  private static final int KEPT_ROOM = 16;

  private long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;

  /**
   * Times before {@link #recentFrom}, kept apart because the results between them and the present
   * may be impossible to compute again.
   */
  private final RangeSet<Long> stragglers = TreeRangeSet.create();

  /** The ends of further such ranges. A backfill has one a row, and mostly no result to drop. */
  private final LongArrayList unsorted = new LongArrayList();

  private long recentFrom = TimeLimits.NEVER;
  private long oldest = Long.MAX_VALUE;

  void recentFrom(long time) {
    recentFrom = time;
  }

  void add(long from, long through) {
    oldest = Math.min(oldest, from);
    if (from < recentFrom) {
      unsorted.add(from);
      unsorted.add(through);
      if (unsorted.size() >= MOST_UNSORTED) {
        sort();
      }
    } else {
      first = Math.min(first, from);
      last = Math.max(last, through);
    }
  }

  /** Returns the oldest time changed, or the largest long if there is none. */
  public long oldest() {
    return oldest;
  }

  /** Returns whether a change may lie in {@code (start, end]}. */
  public boolean touch(long start, long end) {
    if (start >= end || oldest > end) {
      return false;
    }
    sort();
    return (first <= end && start < last) || stragglers.intersects(Range.openClosed(start, end));
  }

  private void sort() {
    for (int i = 0; i < unsorted.size(); i += 2) {
      stragglers.add(Range.closed(unsorted.getLong(i), unsorted.getLong(i + 1)));
    }
    unsorted.clear();
  }

  void clear() {
    first = Long.MAX_VALUE;
    last = Long.MIN_VALUE;
    oldest = Long.MAX_VALUE;
    stragglers.clear();
    unsorted.clear();
    unsorted.trim(KEPT_ROOM);
  }
}
