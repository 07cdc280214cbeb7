package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Rows in the order of their times, and of their arrival among equal times. */
public final class RowLog {
  private static final class Entry {
    final long time;
    final Object[] row;

    Entry(long time, Object[] row) {
      this.time = time;
      this.row = row;
    }
  }

  private final List<Entry> entries = new ArrayList<>();

  /** How many entries are in order. The rest are sorted in when next read. */
  private int sorted;

  public void add(long time, Object[] row) {
    if (sorted == entries.size() && (sorted == 0 || entries.get(sorted - 1).time <= time)) {
      sorted++;
    }
    entries.add(new Entry(time, row));
  }

  void read(Interval interval, StreamSink sink) {
    between(interval).forEach(entry -> sink.row(entry.time, entry.row));
  }

  /** Returns the rows of an interval, in a list that does not change with the log. */
  public List<Object[]> rows(Interval interval) {
    List<Entry> found = between(interval);
    Object[][] rows = new Object[found.size()][];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = found.get(i).row;
    }
    return Arrays.asList(rows);
  }

  private List<Entry> between(Interval interval) {
    sort();
    int from = after(interval.start());
    return entries.subList(from, Math.max(from, after(interval.end())));
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Removes the rows of an interval. */
  public void clear(Interval interval) {
    between(interval).clear();
    sorted = entries.size();
  }

  public void dropThrough(long time) {
    sort();
    entries.subList(0, after(time)).clear();
    sorted = entries.size();
  }

  /** Returns a writer, for any thread, of the rows that it now has after a time. */
  public Consumer<Encoder> capture(long time) {
    sort();
    List<Entry> later = List.copyOf(entries.subList(after(time), entries.size()));
    return out ->
        out.writeEach(
            later,
            entry -> {
              out.writeLong(entry.time);
              out.writeRow(entry.row);
            });
  }

  public void restore(Decoder in) {
    in.readEach(() -> add(in.readLong(), in.readRow()));
  }

  private void sort() {
    if (sorted < entries.size()) {
      long oldest = Long.MAX_VALUE;
      for (Entry entry : entries.subList(sorted, entries.size())) {
        oldest = Math.min(oldest, entry.time);
      }
      entries
          .subList(after(oldest), entries.size())
          .sort(Comparator.comparingLong(entry -> entry.time));
      sorted = entries.size();
    }
  }

  /** Returns the position of the first sorted entry after a time. */
  private int after(long time) {
    return SortedTimes.after(time, sorted, position -> entries.get(position).time);
  }

  public long bytes() {
    return HeapSizes.ofAll(
        entries, entry -> HeapSizes.OBJECT + Long.BYTES + HeapSizes.ofRow(entry.row));
  }
}
