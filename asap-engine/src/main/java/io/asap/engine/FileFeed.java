package io.asap.engine;

import com.google.common.collect.Iterators;
import io.asap.data.SeriesSamples;
import io.asap.data.StoredEventTable;
import io.asap.runtime.PlanRuntime;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Gives a runtime the rows of files in time order, and holds one slice of them at a time. */
final class FileFeed {
  private static final int CELLS_PER_SLICE = 1 << 15;

  /** Rows that are in memory. */
  private interface Slice {
    /** Returns the time of the last row. */
    long end();

    /** Adds the rows up to a time that have not been added yet. */
    void addTo(PlanRuntime runtime, long time);
  }

  private final Iterator<Slice> slices;
  private final LongSupplier cpuClock;
  private @Nullable Slice slice;
  private long readingNanos;

  private FileFeed(Iterator<Slice> slices, LongSupplier cpuClock) {
    this.slices = slices;
    this.cpuClock = cpuClock;
    read();
  }

  static FileFeed ofTable(StoredEventTable table, LongSupplier cpuClock) {
    int rowsPerSlice = Math.max(1, CELLS_PER_SLICE / table.columns().size());
    return new FileFeed(
        Iterators.transform(
            Iterators.partition(table.inTimeOrder().iterator(), rowsPerSlice),
            rows -> new TableSlice(table, rows)),
        cpuClock);
  }

  static FileFeed ofSamples(Iterator<List<SeriesSamples>> slices, LongSupplier cpuClock) {
    return new FileFeed(Iterators.transform(slices, SeriesSlice::new), cpuClock);
  }

  /** Returns the time of the last row in memory, or the end of time once all rows are added. */
  long horizon() {
    return slice == null ? Long.MAX_VALUE : slice.end();
  }

  /** Adds the rows up to a time that have not been added yet. */
  void addTo(PlanRuntime runtime, long time) {
    while (slice != null) {
      slice.addTo(runtime, time);
      if (slice.end() > time) {
        return;
      }
      read();
    }
  }

  /** Returns the time that was spent on reading rather than in the runtime. */
  long readingNanos() {
    return readingNanos;
  }

  private void read() {
    long before = cpuClock.getAsLong();
    slice = slices.hasNext() ? slices.next() : null;
    readingNanos += cpuClock.getAsLong() - before;
  }

  private static final class TableSlice implements Slice {
    private final StoredEventTable table;
    private final List<@Nullable Object[]> rows;
    private int next;

    TableSlice(StoredEventTable table, List<@Nullable Object[]> rows) {
      this.table = table;
      this.rows = rows;
    }

    @Override
    public long end() {
      return table.timeOf(rows.get(rows.size() - 1));
    }

    @Override
    public void addTo(PlanRuntime runtime, long time) {
      for (; next < rows.size() && table.timeOf(rows.get(next)) <= time; next++) {
        runtime.addRow(table.name(), rows.get(next));
      }
    }
  }

  private static final class SeriesSlice implements Slice {
    private final List<SeriesSamples> series;
    private final int[] next;
    private final long end;

    SeriesSlice(List<SeriesSamples> series) {
      this.series = series;
      this.next = new int[series.size()];
      this.end = series.stream().mapToLong(SeriesSamples::lastTime).max().orElseThrow();
    }

    @Override
    public long end() {
      return end;
    }

    @Override
    public void addTo(PlanRuntime runtime, long time) {
      for (int i = 0; i < series.size(); i++) {
        SeriesSamples one = series.get(i);
        long[] times = one.times();
        int from = next[i];
        if (from < times.length && times[from] <= time) {
          int found = Arrays.binarySearch(times, from, times.length, time);
          next[i] = found >= 0 ? found + 1 : -found - 1;
          runtime.addSamples(one.labels(), times, one.values(), from, next[i]);
        }
      }
    }
  }
}
