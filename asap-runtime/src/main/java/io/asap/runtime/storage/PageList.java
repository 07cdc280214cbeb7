package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.time.SortedTimes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The sealed pages of a {@link SeriesGroup} at one moment. It never changes. Pages may overlap in
 * time, but a series has each of its samples in just one.
 */
final class PageList {
  static final PageList EMPTY = new PageList(List.of(), 0);

  /** A page whose samples lie from one time through another. */
  record Entry(long first, long last, SealedChunk<Page> page) {}

  /** By their last times. */
  final List<Entry> entries;

  /** No page has samples in this slot or a later one. */
  final int slots;

  private final long[] lasts;

  /** Per entry, the earliest time in it and in those after it. */
  private final long[] earliest;

  PageList(List<Entry> entries, int slots) {
    this.entries = entries.stream().sorted(Comparator.comparingLong(Entry::last)).toList();
    this.slots = slots;
    this.lasts = new long[entries.size()];
    this.earliest = new long[entries.size() + 1];
    earliest[entries.size()] = Long.MAX_VALUE;
    for (int i = entries.size() - 1; i >= 0; i--) {
      lasts[i] = this.entries.get(i).last;
      earliest[i] = Math.min(earliest[i + 1], this.entries.get(i).first);
    }
  }

  /** Returns the time of the oldest sample, or the largest long if there is none. */
  long first() {
    return earliest[0];
  }

  /** Returns the last time of the page that ends first, or the largest long if there is none. */
  long firstEnd() {
    return lasts.length == 0 ? Long.MAX_VALUE : lasts[0];
  }

  /** Puts a slot's samples in {@code (start, end]} in an empty run, with some around them. */
  void unpack(int slot, long start, long end, SampleRun into) {
    boolean inOrder = true;
    for (int i = SortedTimes.after(start, lasts.length, at -> lasts[at]);
        i < lasts.length && earliest[i] <= end;
        i++) {
      Entry entry = entries.get(i);
      if (entry.first <= end) {
        int seam = into.to;
        entry.page.get().unpack(slot, start, end, into);
        inOrder &= seam == 0 || seam == into.to || into.times[seam - 1] < into.times[seam];
      }
    }
    if (!inOrder) {
      into.sort();
    }
  }

  void write(Encoder out) {
    out.writeLong(slots);
    out.writeEach(
        entries,
        entry -> {
          entry.page.write(out);
          out.writeLong(entry.last - entry.first);
        });
  }

  static PageList read(Decoder in, ChunkStore store) {
    int slots = in.readInt();
    List<Entry> entries = new ArrayList<>();
    in.readEach(
        () -> {
          SealedChunk<Page> page = store.restore(in, Page.FORMAT);
          long last = page.key().time();
          entries.add(new Entry(last - in.readLong(), last, page));
        });
    return new PageList(entries, slots);
  }

  long bytes() {
    return (long) (SealedChunk.HEAP_BYTES + 3 * HeapSizes.OBJECT) * entries.size();
  }
}
