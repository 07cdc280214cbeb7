package io.asap.runtime.batch;

import io.asap.time.Interval;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Consecutive samples of one series, oldest first: rows that differ only in time and value. Its
 * sender reuses it, so a receiver copies what it keeps.
 */
public final class SampleRun {
  /** Stands for a column that was projected away. */
  public static final int ABSENT = -1;

  public static final long STALE_BITS = 0x7ff0000000000002L;

  /** A small number for the series, which another may get once the series has gone. */
  public int id;

  /** The columns that the rows share. It is the same object in every run of a series. */
  public Object[] template = {};

  public int timeColumn = ABSENT;
  public int valueColumn = ABSENT;
  public long[] times = {};
  public double[] values = {};
  public int from;
  public int to;

  public static boolean isStale(double value) {
    return Double.doubleToRawLongBits(value) == STALE_BITS;
  }

  public int size() {
    return to - from;
  }

  /** Returns whether a column differs from row to row. */
  public boolean varies(int column) {
    return column == timeColumn || column == valueColumn;
  }

  /** Returns the position of the first sample after a time. */
  public int after(long time) {
    if (from == to || times[to - 1] <= time) {
      return to;
    }
    int found = Arrays.binarySearch(times, from, to, time);
    return found < 0 ? -found - 1 : found + 1;
  }

  public Object[] row(int position) {
    Object[] row = template.clone();
    if (timeColumn != ABSENT) {
      row[timeColumn] = times[position];
    }
    if (valueColumn != ABSENT) {
      row[valueColumn] = isStale(values[position]) ? null : (Object) values[position];
    }
    return row;
  }

  /** Makes this a view of some of another run's samples. */
  public SampleRun view(SampleRun other, int from, int to) {
    return view(other, other.times, other.values, from, to);
  }

  /** Makes this a view of some samples, as those of another run's series. */
  private SampleRun view(SampleRun series, long[] times, double[] values, int from, int to) {
    id = series.id;
    template = series.template;
    timeColumn = series.timeColumn;
    valueColumn = series.valueColumn;
    this.times = times;
    this.values = values;
    this.from = from;
    this.to = to;
    return this;
  }

  /** Adds a sample, in time order, to a run that has arrays of its own. */
  public void insert(long time, double value) {
    int position = after(time);
    reserve(to + 1);
    if (position < to) {
      System.arraycopy(times, position, times, position + 1, to - position);
      System.arraycopy(values, position, values, position + 1, to - position);
    }
    times[position] = time;
    values[position] = value;
    to++;
  }

  /** Adds some later samples of another run to one that has arrays of its own. */
  public void append(SampleRun other, int otherFrom, int otherTo) {
    int count = otherTo - otherFrom;
    reserve(to + count);
    System.arraycopy(other.times, otherFrom, times, to, count);
    System.arraycopy(other.values, otherFrom, values, to, count);
    to += count;
  }

  /** Returns a copy in which the samples of another run take the place of those in an interval. */
  public SampleRun spliced(Interval interval, SampleRun other) {
    SampleRun spliced = new SampleRun();
    spliced.append(this, from, after(interval.start()));
    spliced.append(other, other.from, other.to);
    spliced.append(this, after(interval.end()), to);
    return spliced;
  }

  /** Puts samples that were appended in stretches, each in order itself, in time order. */
  public void sort() {
    it.unimi.dsi.fastutil.Arrays.mergeSort(
        from,
        to,
        (a, b) -> Long.compare(times[a], times[b]),
        (a, b) -> {
          LongArrays.swap(times, a, b);
          DoubleArrays.swap(values, a, b);
        });
  }

  public void reserve(int capacity) {
    if (capacity > times.length) {
      times = Arrays.copyOf(times, Math.max(capacity, times.length + times.length / 2));
      values = Arrays.copyOf(values, times.length);
    }
  }
}
