package io.asap.runtime.batch;

import org.jspecify.annotations.Nullable;

/**
 * What a batch of series holds at each step: their samples in that step's window. Nothing is read
 * until an operator asks, so windows that overlap are not copied.
 *
 * @param series per row of the batch
 * @param valueColumn {@link SampleRun#ABSENT} if it was projected away; likewise the time
 * @param starts per step, the time after which its window begins; they ascend, as the ends do
 * @param alone whether its operator yields no other batch in this execution
 */
@SuppressWarnings("ArrayRecordComponent") // They are read, never compared.
public record SampleWindows(
    SampleReader[] series,
    int timeColumn,
    int valueColumn,
    long[] starts,
    long[] ends,
    boolean alone,
    Guard guard) {

  /**
   * Keeps a reader from what the writer does to the series meanwhile. It is asked after reading.
   */
  public interface Guard {
    /** For series that never change. */
    Guard NONE = () -> {};

    /** Throws if samples have expired or changed since the batch was made. */
    void check();

    /** Returns what to read in the place of a series that has taken samples too new to count. */
    default @Nullable SampleReader before(SampleReader series) {
      return null;
    }
  }

  public SampleWindows withColumns(int timeColumn, int valueColumn) {
    return new SampleWindows(series, timeColumn, valueColumn, starts, ends, alone, guard);
  }

  SampleWindows select(int[] rows, int count) {
    SampleReader[] selected = new SampleReader[count];
    for (int i = 0; i < count; i++) {
      selected[i] = series[rows[i]];
    }
    return new SampleWindows(selected, timeColumn, valueColumn, starts, ends, alone, guard);
  }

  SampleWindows amongOthers() {
    return new SampleWindows(series, timeColumn, valueColumn, starts, ends, false, guard);
  }

  /** Returns a run into which to read. */
  public SampleRun newRun() {
    SampleRun run = new SampleRun();
    run.timeColumn = timeColumn;
    run.valueColumn = valueColumn;
    return run;
  }

  /** Reads the samples that a row has in any of the windows. */
  public void read(int row, SampleRun into) {
    read(row, starts[0], ends[ends.length - 1], into);
  }

  /** Reads the same, but may leave out the samples before the newest of the first window. */
  public void readFromNewest(int row, SampleRun into) {
    long newest = series[row].floor(ends[0]);
    boolean skips = newest > starts[0] && guard.before(series[row]) == null;
    read(row, skips ? newest - 1 : starts[0], ends[ends.length - 1], into);
  }

  void read(int row, long start, long end, SampleRun into) {
    series[row].read(start, end, into);
    SampleReader before = guard.before(series[row]);
    if (before != null) {
      before.read(start, end, into);
    }
  }
}
