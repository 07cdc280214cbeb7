package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.ObjectArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Rows in the order of their times, and of their arrival among equal times. The times lie apart, so
 * that a range is found and copied without fetching a row.
 */
public final class RowLog {
  private final LongArrayList times = new LongArrayList();
  private final ObjectArrayList<Object[]> rows = ObjectArrayList.wrap(new Object[0][]);

  /** How many rows are in order. The rest are sorted in when next read. */
  private int sorted;

  public void add(long time, Object[] row) {
    if (sorted == times.size() && (sorted == 0 || times.getLong(sorted - 1) <= time)) {
      sorted++;
    }
    times.add(time);
    rows.add(row);
  }

  void read(Interval interval, StreamSink sink) {
    sort();
    for (int i = after(interval.start()), to = after(interval.end()); i < to; i++) {
      sink.row(times.getLong(i), rows.get(i));
    }
  }

  /** Returns the rows of an interval, in a list that does not change with the log. */
  public List<Object[]> rows(Interval interval) {
    sort();
    int from = after(interval.start());
    return Arrays.asList(copy(from, Math.max(from, after(interval.end()))));
  }

  private Object[][] copy(int from, int to) {
    return Arrays.copyOfRange(rows.elements(), from, to);
  }

  public boolean isEmpty() {
    return times.isEmpty();
  }

  /** Removes the rows of an interval. */
  public void clear(Interval interval) {
    sort();
    int from = after(interval.start());
    remove(from, Math.max(from, after(interval.end())));
  }

  public void dropThrough(long time) {
    sort();
    remove(0, after(time));
  }

  private void remove(int from, int to) {
    times.removeElements(from, to);
    rows.removeElements(from, to);
    sorted = times.size();
  }

  /** Returns a writer, for any thread, of the rows that it now has after a time. */
  public Consumer<Encoder> capture(long time) {
    sort();
    long[] laterTimes = Arrays.copyOfRange(times.elements(), after(time), sorted);
    Object[][] later = copy(after(time), sorted);
    return out -> {
      out.writeLong(later.length);
      for (int i = 0; i < later.length; i++) {
        out.writeLong(laterTimes[i]);
        out.writeRow(later[i]);
      }
    };
  }

  public void restore(Decoder in) {
    in.readEach(() -> add(in.readLong(), in.readRow()));
  }

  private void sort() {
    int size = times.size();
    if (sorted < size) {
      int from = after(Arrays.stream(times.elements(), sorted, size).min().orElseThrow());
      long[] oldTimes = Arrays.copyOfRange(times.elements(), from, size);
      Object[][] oldRows = copy(from, size);
      int[] order = IntStream.range(0, size - from).toArray();
      IntArrays.stableSort(order, (a, b) -> Long.compare(oldTimes[a], oldTimes[b]));
      for (int i = 0; i < order.length; i++) {
        times.set(from + i, oldTimes[order[i]]);
        rows.set(from + i, oldRows[order[i]]);
      }
      sorted = size;
    }
  }

  /** Returns the position of the first sorted row after a time. */
  private int after(long time) {
    return SortedTimes.after(time, sorted, times::getLong);
  }

  public long bytes() {
    return HeapSizes.ofAll(rows, row -> Long.BYTES + HeapSizes.ofRow(row));
  }
}
