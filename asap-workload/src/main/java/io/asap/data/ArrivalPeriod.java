package io.asap.data;

/** The time over which rows arrive, from which their rate follows. Times must come in order. */
final class ArrivalPeriod {
  /** With fewer times, a long gap may be chance. */
  private static final int FEWEST_TIMES = 100;

  private long first;
  private long last;
  private long times;
  private long longestGap;

  void add(long time) {
    if (times == 0) {
      first = time;
    } else if (time == last) {
      return;
    } else {
      longestGap = Math.max(longestGap, time - last);
    }
    last = time;
    times++;
  }

  boolean isEmpty() {
    return times == 0;
  }

  long first() {
    return first;
  }

  long last() {
    return last;
  }

  /** Returns the time from the first row to the last, without a pause that is most of it. */
  long millis() {
    return last - first - (hasPause() ? longestGap : 0);
  }

  /** Returns how many gaps between times make up {@link #millis}. */
  long gaps() {
    return times - (hasPause() ? 2 : 1);
  }

  private boolean hasPause() {
    return times >= FEWEST_TIMES && 2 * longestGap > last - first;
  }
}
