package io.asap.server.ingest;

import java.util.Arrays;

/** The samples of one request, in runs that each belong to one series. It can be used again. */
public final class WriteBatch {
  private static final int FIRST_CAPACITY = 64;

  /** The decompressed request, at its start. */
  private byte[] message = new byte[0];

  long[] times = new long[FIRST_CAPACITY];
  double[] values = new double[FIRST_CAPACITY];
  int size;

  /** For each run, its series. Once the batch is admitted, each is a {@link SentSeries}. */
  LabelEncoding[] spellings = new LabelEncoding[FIRST_CAPACITY];

  /** For each run, the position after its last sample. */
  int[] ends = new int[FIRST_CAPACITY];

  /** For each run, how many native histograms came with it. */
  int[] histograms = new int[FIRST_CAPACITY];

  int runs;

  /** Empties the batch, and returns room for a decompressed request. */
  byte[] begin(int messageBytes) {
    size = 0;
    runs = 0;
    if (message.length < messageBytes) {
      message = new byte[messageBytes + Math.min(messageBytes / 4, 1 << 18)];
    }
    return message;
  }

  /** Returns the size of the largest request that it has room for. */
  int messageBytes() {
    return message.length;
  }

  void add(long time, double value) {
    if (size == times.length) {
      times = Arrays.copyOf(times, 2 * size);
      values = Arrays.copyOf(values, 2 * size);
    }
    times[size] = time;
    values[size++] = value;
  }

  /** Gives the samples that were added since the last run to a series. */
  void endRun(LabelEncoding spelling, int histogramCount) {
    if (runs == ends.length) {
      spellings = Arrays.copyOf(spellings, 2 * runs);
      ends = Arrays.copyOf(ends, 2 * runs);
      histograms = Arrays.copyOf(histograms, 2 * runs);
    }
    spellings[runs] = spelling;
    histograms[runs] = histogramCount;
    ends[runs++] = size;
  }

  /** Returns the position of a run's first sample. */
  int start(int run) {
    return run == 0 ? 0 : ends[run - 1];
  }

  /** Returns the times after another, oldest first. */
  long[] timesAfter(long time) {
    return Arrays.stream(times, 0, size).filter(later -> later > time).sorted().toArray();
  }

  /** Returns the newest time, or the smallest long if there is none. */
  long newest() {
    long newest = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      newest = Math.max(newest, times[i]);
    }
    return newest;
  }

  /** Returns the oldest time that the runtime may take, or the largest long if there is none. */
  long oldest() {
    return Arrays.stream(times, 0, size)
        .filter(time -> time > SentSeries.EARLIEST)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
