package io.asap.data;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells from the order of rows which pass of autumn's repeated hour a local time means. In 01:50,
 * 02:40, 02:20, 03:10 the clock went back before 02:20, so that is in the second pass.
 */
final class RepeatedHour {
  /** A row may be this part of the hour out of order without showing that the clock went back. */
  private static final int DISORDER = 12;

  private final boolean oneRowToATime;
  private @Nullable LongSet taken;
  private long first;
  private long previous;
  private long step;
  private long rowsAtPrevious;
  private long rowsBeforeStep;

  private RepeatedHour(boolean oneRowToATime) {
    this.oneRowToATime = oneRowToATime;
  }

  static RepeatedHour ofTable() {
    return new RepeatedHour(false);
  }

  /** In a series, a local time that comes twice is in both passes, whatever the order. */
  static RepeatedHour ofSeries() {
    return new RepeatedHour(true);
  }

  /** Returns the time of the next row, given its time in the first pass and in the second. */
  long resolve(long earlier, long later) {
    long time = earlier == later || rowsAtPrevious == 0 ? earlier : choose(earlier, later);
    if (rowsAtPrevious == 0) {
      first = time;
    } else if (time != previous) {
      step = time - previous;
      rowsBeforeStep = rowsAtPrevious;
      rowsAtPrevious = 0;
    }
    previous = time;
    rowsAtPrevious++;
    if (earlier == later || !oneRowToATime) {
      return time;
    }
    if (taken == null) {
      taken = new LongOpenHashSet();
    }
    long other = earlier + later - time;
    return !taken.add(time) && taken.add(other) ? other : time;
  }

  private long choose(long earlier, long later) {
    long hour = later - earlier;
    if (Math.abs(step) == hour
        && rowsAtPrevious == rowsBeforeStep
        && (previous == earlier || previous == later)) {
      // Hourly rows never go back: the hour just has twice as many.
      return earlier + later - previous;
    }
    long slack = hour / DISORDER;
    boolean newestFirst = previous < first || (previous == first && previous > later);
    if (newestFirst) {
      return later > previous + slack && earlier <= previous + slack ? earlier : later;
    }
    return earlier < previous - slack && later >= previous - slack ? later : earlier;
  }
}
