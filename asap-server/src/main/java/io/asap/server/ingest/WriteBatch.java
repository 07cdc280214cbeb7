package io.asap.server.ingest;

import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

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

  int runs;

  final List<Histograms> histograms = new ArrayList<>(0);

  /** Null if the samples are added to those held. */
  @Nullable HistoryEdit edit;

  /** The one that its series are from. */
  @Nullable SeriesDictionary dictionary;

  /** The native histograms of a series, of which only the times are read. */
  record Histograms(LabelEncoding series, int count, Interval times) {}

  /** Empties the batch, and returns room for a decompressed request. */
  byte[] begin(int messageBytes) {
    size = 0;
    runs = 0;
    histograms.clear();
    edit = null;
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
  void endRun(LabelEncoding spelling) {
    if (runs == ends.length) {
      spellings = Arrays.copyOf(spellings, 2 * runs);
      ends = Arrays.copyOf(ends, 2 * runs);
    }
    spellings[runs] = spelling;
    ends[runs++] = size;
  }

  /** Returns the position of a run's first sample. */
  int start(int run) {
    return run == 0 ? 0 : ends[run - 1];
  }

  public int size() {
    return size;
  }

  /** Returns one of some series of which it has no sample, if there is one. */
  public Optional<Labels> anyMissing(List<Labels> series) {
    Set<Labels> missing = new TreeSet<>(series);
    for (int run = 0; run < runs && !missing.isEmpty(); run++) {
      missing.remove(spellings[run].series().labels());
    }
    return missing.stream().findFirst();
  }

  /** Leaves only the samples that pass a test, which is asked for those of each run in turn. */
  void retain(Function<SentSeries, SampleTest> tests) {
    int count = runs;
    runs = 0;
    size = 0;
    for (int run = 0, from = 0; run < count; run++) {
      SampleTest test = tests.apply(spellings[run].series());
      int kept = size;
      for (int to = ends[run]; from < to; from++) {
        if (test.passes(times[from], values[from])) {
          add(times[from], values[from]);
        }
      }
      if (size > kept) {
        endRun(spellings[run]);
      }
    }
  }

  interface SampleTest {
    boolean passes(long time, double value);
  }

  /** Leaves only what a read has asked for. Some servers answer with more. */
  public WriteBatch clip(SeriesSelector selector, Interval interval) {
    Predicate<Labels> selected = selector.compile();
    retain(
        series -> {
          boolean wanted = selected.test(series.labels());
          long[] newest = {interval.start()};
          return (time, value) -> {
            boolean passes = wanted && time > newest[0] && time <= interval.end();
            newest[0] = passes ? time : newest[0];
            return passes;
          };
        });
    return this;
  }

  /** Returns the newest time, or the smallest long if there is none. */
  public long newest() {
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
