package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.Arrays;

/**
 * Consecutive samples of one series, oldest first: rows that differ only in time and value. Its
 * sender reuses it, so a receiver copies what it keeps.
 */
final class Run {
  /** Stands for a column that was projected away. */
  static final int ABSENT = -1;

  static final long STALE_BITS = 0x7ff0000000000002L;

  /** A small number for the series, which another may get once the series has gone. */
  int id;

  /** The columns that the rows share. It is the same object in every run of a series. */
  Object[] template = {};

  int timeColumn = ABSENT;
  int valueColumn = ABSENT;
  long[] times = {};
  double[] values = {};
  int from;
  int to;

  static boolean isStale(double value) {
    return Double.doubleToRawLongBits(value) == STALE_BITS;
  }

  int size() {
    return to - from;
  }

  /** Returns whether a column differs from row to row. */
  boolean varies(int column) {
    return column == timeColumn || column == valueColumn;
  }

  /** Returns the position of the first sample after a time. */
  int after(long time) {
    if (from == to || times[to - 1] <= time) {
      return to;
    }
    int found = Arrays.binarySearch(times, from, to, time);
    return found < 0 ? -found - 1 : found + 1;
  }

  Object[] row(int position) {
    Object[] row = template.clone();
    if (timeColumn != ABSENT) {
      row[timeColumn] = times[position];
    }
    if (valueColumn != ABSENT && !isStale(values[position])) {
      row[valueColumn] = values[position];
    }
    return row;
  }

  /** Makes this a view of some of another run's samples. */
  Run view(Run other, int from, int to) {
    return view(other, other.times, other.values, from, to);
  }

  /** Makes this a view of some samples, as those of another run's series. */
  Run view(Run series, long[] times, double[] values, int from, int to) {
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

  /** Returns some of these samples in arrays of their own. */
  Run copy(int from, int to) {
    Run copy = new Run().view(this, 0, to - from);
    copy.times = Arrays.copyOfRange(times, from, to);
    copy.values = Arrays.copyOfRange(values, from, to);
    return copy;
  }

  /** Adds a sample, in time order, to a run that has arrays of its own. */
  void insert(long time, double value) {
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

  /** Adds another run's samples to the end of one that has arrays of its own. */
  void append(Run later) {
    reserve(to + later.size());
    System.arraycopy(later.times, later.from, times, to, later.size());
    System.arraycopy(later.values, later.from, values, to, later.size());
    to += later.size();
  }

  /** Removes the oldest samples from a run that has arrays of its own. */
  void dropFirst(int count) {
    to -= count;
    System.arraycopy(times, count, times, 0, to);
    System.arraycopy(values, count, values, 0, to);
  }

  void reserve(int capacity) {
    if (capacity > times.length) {
      resize(Math.max(capacity, times.length + times.length / 2));
    }
  }

  void resize(int capacity) {
    times = Arrays.copyOf(times, capacity);
    values = Arrays.copyOf(values, capacity);
  }

  void write(Encoder out) {
    out.writeLong(id);
    out.writeRow(template);
    out.writeLong(timeColumn);
    out.writeLong(valueColumn);
    Series samples = new Series(this);
    samples.add(this);
    samples.write(Times.NEVER, out);
  }

  static Run read(Decoder in) {
    Run run = new Run();
    run.id = in.readInt();
    run.template = in.readRow();
    run.timeColumn = in.readInt();
    run.valueColumn = in.readInt();
    return run.readSamples(in);
  }

  /** Adds the samples that a {@link Series} wrote to a run that has arrays of its own. */
  Run readSamples(Decoder in) {
    in.readEach(() -> Chunks.unpack(Chunks.read(in), this));
    return this;
  }

  long bytes() {
    return 5 * Sizes.OBJECT + (long) (Long.BYTES + Double.BYTES) * times.length;
  }
}
