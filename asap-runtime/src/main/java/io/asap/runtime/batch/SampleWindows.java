package io.asap.runtime.batch;

/**
 * What a batch of series holds at each step: their samples in that step's window. Nothing is read
 * until an operator asks, so windows that overlap are not copied.
 *
 * @param series per row of the batch
 * @param valueColumn {@link SampleRun#ABSENT} if it was projected away; likewise the time
 * @param starts per step, the time after which its window begins; they ascend, as the ends do
 * @param alone whether its operator yields no other batch in this execution
 * @param check throws if samples have expired since the batch was made; to be run after reading
 */
@SuppressWarnings("ArrayRecordComponent") // They are read, never compared.
public record SampleWindows(
    SampleReader[] series,
    int timeColumn,
    int valueColumn,
    long[] starts,
    long[] ends,
    boolean alone,
    Runnable check) {

  public SampleWindows withColumns(int timeColumn, int valueColumn) {
    return new SampleWindows(series, timeColumn, valueColumn, starts, ends, alone, check);
  }

  SampleWindows select(int[] rows, int count) {
    SampleReader[] selected = new SampleReader[count];
    for (int i = 0; i < count; i++) {
      selected[i] = series[rows[i]];
    }
    return new SampleWindows(selected, timeColumn, valueColumn, starts, ends, alone, check);
  }

  SampleWindows amongOthers() {
    return new SampleWindows(series, timeColumn, valueColumn, starts, ends, false, check);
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
    series[row].read(starts[0], ends[ends.length - 1], into);
  }
}
