package io.asap.server.ingest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The samples of one request, in runs that each belong to one series. */
public final class WriteBatch {
  public final List<Run> runs = new ArrayList<>();
  long[] times;
  double[] values;
  public int size;

  /** The samples at the positions {@code from} up to but not including {@code to}. */
  public record Run(SeriesNames.Name name, int from, int to, int histograms) {}

  public WriteBatch() {
    this(0);
  }

  public WriteBatch(int capacity) {
    times = new long[capacity + 1];
    values = new double[capacity + 1];
  }

  public void add(long time, double value) {
    if (size == times.length) {
      times = Arrays.copyOf(times, 2 * size);
      values = Arrays.copyOf(values, 2 * size);
    }
    times[size] = time;
    values[size++] = value;
  }

  /** Returns the times after another, oldest first. */
  long[] timesAfter(long time) {
    return Arrays.stream(times, 0, size).filter(later -> later > time).sorted().toArray();
  }

  /** Returns the newest time among some samples, or the smallest long if there are none. */
  long newest(int from, int to) {
    long newest = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      newest = Math.max(newest, times[i]);
    }
    return newest;
  }

  /** Removes the samples whose positions are in a set. */
  void remove(BitSet positions) {
    List<Run> before = List.copyOf(runs);
    runs.clear();
    size = 0;
    for (Run run : before) {
      int from = size;
      for (int i = positions.nextClearBit(run.from);
          i < run.to;
          i = positions.nextClearBit(i + 1)) {
        add(times[i], values[i]);
      }
      if (size > from) {
        runs.add(new Run(run.name, from, size, 0));
      }
    }
  }
}
