package io.asap.runtime.storage;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SampleWindows;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The samples of the series of one stream, by their ids in its metric. */
public final class SeriesLog {
  private final List<@Nullable Series> all = new ArrayList<>();
  private int timeColumn = SampleRun.ABSENT;
  private int valueColumn = SampleRun.ABSENT;
  private long bytes;

  /** Adds a run to its series. The samples of an earlier owner of its id are dropped. */
  @SuppressWarnings("ReferenceEquality") // A template stands for its series by identity.
  public void add(SampleRun run) {
    while (all.size() <= run.id) {
      all.add(null);
    }
    Series series = all.get(run.id);
    bytes -= series == null ? 0 : series.bytes();
    if (series == null || series.template != run.template) {
      series = new Series(run.id, run.template);
      all.set(run.id, series);
    }
    timeColumn = run.timeColumn;
    valueColumn = run.valueColumn;
    series.add(run);
    bytes += series.bytes();
  }

  /** Returns the series that have samples after a time. */
  public List<Series> after(long time) {
    List<Series> found = new ArrayList<>();
    for (Series series : all) {
      if (series != null && series.newest() > time) {
        found.add(series);
      }
    }
    return found;
  }

  /** Returns the samples of an interval, as a batch of one step. */
  public Batch read(Interval interval, boolean alone, SampleWindows.Guard guard) {
    Series[] series = after(interval.start()).toArray(new Series[0]);
    Object[][] rows = new Object[series.length][];
    Arrays.setAll(rows, i -> series[i].template);
    return rows.length == 0
        ? Batch.EMPTY
        : Batch.ofWindows(
            rows,
            rows.length,
            rows[0].length,
            new SampleWindows(
                series,
                timeColumn,
                valueColumn,
                new long[] {interval.start()},
                new long[] {interval.end()},
                alone,
                guard));
  }

  /** Removes the samples of an interval. */
  public void clear(Interval interval) {
    for (Series series : after(interval.start())) {
      bytes -= series.bytes();
      series.splice(interval, new SampleRun(), null);
      bytes += series.bytes();
    }
  }

  /** Frees the samples up to about a time, and the series that have none left. */
  public void dropThrough(long time) {
    for (int id = 0; id < all.size(); id++) {
      Series series = all.get(id);
      if (series != null) {
        bytes -= series.bytes();
        series.dropThrough(time);
        if (series.isEmpty()) {
          all.set(id, null);
        } else {
          bytes += series.bytes();
        }
      }
    }
  }

  public long bytes() {
    return bytes + (long) HeapSizes.REFERENCE * all.size();
  }
}
