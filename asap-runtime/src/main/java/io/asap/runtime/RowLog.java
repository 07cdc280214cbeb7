package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Rows in the order of their times, and of their arrival among equal times. */
final class RowLog {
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

  void add(long time, Object[] row) {
    if (sorted == entries.size() && (sorted == 0 || entries.get(sorted - 1).time <= time)) {
      sorted++;
    }
    entries.add(new Entry(time, row));
  }

  void read(Interval interval, StreamSink sink) {
    sort();
    int from = after(interval.start());
    int to = after(interval.end());
    RowSink untimed = from < to ? sink.untimed() : null;
    if (untimed != null) {
      RowBatch.send(from, to, position -> entries.get(position).row, untimed);
      return;
    }
    for (int i = from; i < to; i++) {
      Entry entry = entries.get(i);
      sink.row(entry.time, entry.row);
    }
  }

  void dropThrough(long time) {
    sort();
    entries.subList(0, after(time)).clear();
    sorted = entries.size();
  }

  /** Writes the rows after a time. */
  void write(long time, Encoder out) {
    sort();
    out.writeEach(
        entries.subList(after(time), entries.size()),
        entry -> {
          out.writeLong(entry.time);
          out.writeRow(entry.row);
        });
  }

  void restore(Decoder in) {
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

  long bytes() {
    return Sizes.ofAll(entries, entry -> Sizes.OBJECT + Long.BYTES + Sizes.ofRow(entry.row));
  }
}
