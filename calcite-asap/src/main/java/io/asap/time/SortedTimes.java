package io.asap.time;

import java.util.function.IntToLongFunction;

/** Searches times that ascend, wherever they are held. */
public final class SortedTimes {
  private SortedTimes() {}

  /** Returns the first position, among so many with ascending times, that is after a time. */
  public static int after(long time, int size, IntToLongFunction times) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (times.applyAsLong(middle) <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
