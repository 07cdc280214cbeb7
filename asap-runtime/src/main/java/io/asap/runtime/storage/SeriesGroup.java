package io.asap.runtime.storage;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.disk.ChunkStore;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Series that are held for equally long, and whose old samples are sealed in the same pages. A
 * series keeps its slot for life, and no other gets it. Only the writer uses a group: each series'
 * head names the pages, so that a reader sees those and the samples in memory at one moment.
 *
 * <pre>
 *             sealed                      in memory
 *   slot 0    | c c | c c | c   |         c  head
 *   slot 1    | c c | c   |     |            head     ended
 *   slot 2    |     | c   | c c |         c  head     began later
 *              page  page  page
 * </pre>
 */
final class SeriesGroup {
  private final ChunkStore store;
  private final List<@Nullable Series> members;

  /** The {@linkplain Series#place place} of its first slot. */
  private final long firstPlace;

  private PageList pages;

  SeriesGroup(ChunkStore store, PageList pages, long firstPlace) {
    this.store = store;
    this.pages = pages;
    this.firstPlace = firstPlace;
    this.members = new ArrayList<>(Collections.nCopies(pages.slots, null));
  }

  PageList pages() {
    return pages;
  }

  List<Series> members() {
    return members.stream().filter(Objects::nonNull).toList();
  }

  boolean isFull() {
    return members.size() >= store.sizes().groupSeries();
  }

  void add(Series series) {
    members.add(null);
    put(members.size() - 1, series);
  }

  void put(int slot, Series series) {
    members.set(slot, series);
    series.group = this;
    series.place = firstPlace + slot;
  }

  private int slotOf(Series series) {
    return (int) (series.place - firstPlace);
  }

  /** Removes a series that has expired, and returns whether it was the last. */
  boolean remove(Series series) {
    members.set(slotOf(series), null);
    return members.stream().allMatch(Objects::isNull);
  }

  /**
   * Seals the chunks that take no more samples, once they fill a page or some of them are old.
   *
   * @param closedThrough the time up to which the samples of a series are not expected to change
   */
  void seal(ToLongFunction<Series> closedThrough, long oldThrough, boolean cached) {
    long bytes = 0;
    long oldest = Long.MAX_VALUE;
    for (Series series : members) {
      Head head = series == null ? Head.EMPTY : series.head();
      if (head.chunks.length > 0) {
        bytes += head.chunkBytes;
        oldest = Math.min(oldest, Chunks.firstTime(head.chunks[0]));
      }
    }
    if (bytes < store.sizes().pageBytes() && oldest > oldThrough) {
      return;
    }
    List<PageWriter.Piece> pieces = new ArrayList<>();
    int[] counts = new int[members.size()];
    bytes = 0;
    oldest = Long.MAX_VALUE;
    for (Series series : members()) {
      int slot = slotOf(series);
      long[][] chunks = series.head().chunks;
      long closed = chunks.length == 0 ? 0 : closedThrough.applyAsLong(series);
      for (long[] chunk : chunks) {
        long last = Chunks.lastTime(chunk);
        if (last > closed) {
          break;
        }
        pieces.add(new PageWriter.Piece(slot, chunk, last));
        counts[slot]++;
        bytes += (long) Long.BYTES * chunk.length;
        oldest = Math.min(oldest, last);
      }
    }
    if (bytes >= store.sizes().pageBytes() || oldest <= oldThrough) {
      pages = new PageWriter(store, members.size()).add(pages, pieces, cached);
      members().forEach(series -> series.seal(counts[slotOf(series)], pages, slotOf(series)));
    }
  }

  /**
   * Gives some members other samples in an interval. Those that are older than a sealed one of
   * their series go straight into pages, so history that is filled in takes no memory.
   */
  void splice(Interval interval, Map<Series, SampleRun> samples) {
    Map<Integer, PageWriter.Edit> onDisk = new HashMap<>();
    Map<Series, PageWriter.Edit> inMemory = new HashMap<>();
    samples.forEach(
        (series, run) -> {
          SealedSamples sealed = series.head().sealed;
          PageWriter.Edit edit = new PageWriter.Edit(interval, run);
          if (sealed != null && interval.end() < sealed.newest()) {
            onDisk.put(sealed.slot(), edit);
            return;
          }
          if (sealed != null && run.size() == 0 && series.isInMemoryOnlyIn(interval)) {
            // A series always has its newest sample in its head.
            SampleRun last = sealed.floor(interval.start());
            long start = (last.size() > 0 ? last.times[last.from] : sealed.oldest()) - 1;
            edit = new PageWriter.Edit(interval.hull(new Interval(start, start)), last);
          }
          inMemory.put(series, edit);
          if (sealed != null && edit.interval().start() < sealed.newest()) {
            onDisk.put(sealed.slot(), new PageWriter.Edit(edit.interval(), new SampleRun()));
          }
        });
    if (!onDisk.isEmpty()) {
      pages = new PageWriter(store, members.size()).edit(pages, onDisk);
    }
    for (Series series : members()) {
      SealedSamples sealed = series.head().sealed;
      PageWriter.Edit own = inMemory.get(series);
      if (sealed != null) {
        SampleRun added = own == null ? samples.get(series) : null;
        sealed =
            SealedSamples.of(
                pages,
                sealed.slot(),
                added == null || added.size() == 0
                    ? sealed.oldest()
                    : Math.min(sealed.oldest(), added.times[added.from]),
                own == null ? sealed.newest() : Math.min(sealed.newest(), own.interval().start()));
      }
      if (own != null) {
        series.splice(own.interval(), own.samples(), sealed);
      } else if (!onDisk.isEmpty()) {
        series.relocate(sealed);
      }
    }
  }

  /**
   * Forgets the pages in which no member has samples that are needed.
   *
   * @param dropped is told up to what time each member may have lost samples
   */
  void expire(ToLongFunction<Series> unneededThrough, ObjLongConsumer<Series> dropped) {
    List<Series> sealed = members().stream().filter(it -> it.head().sealed != null).toList();
    long[] unneeded = sealed.stream().mapToLong(unneededThrough).toArray();
    List<PageList.Entry> kept = new ArrayList<>();
    for (PageList.Entry entry : pages.entries) {
      boolean needed = false;
      for (int i = 0; i < unneeded.length && !needed; i++) {
        needed = newestIn(entry, sealed.get(i)) > unneeded[i];
      }
      if (needed) {
        kept.add(entry);
      } else {
        sealed.forEach(series -> dropped.accept(series, newestIn(entry, series)));
        entry.page().release();
      }
    }
    if (kept.size() < pages.entries.size()) {
      pages = new PageList(kept, members.size());
      sealed.forEach(series -> series.seal(0, pages, slotOf(series)));
    }
  }

  /** Returns a time that no sample of a series in a page is after. */
  private static long newestIn(PageList.Entry entry, Series series) {
    SealedSamples own = series.head().sealed;
    return own == null || entry.first() > own.newest() || entry.last() < own.oldest()
        ? Long.MIN_VALUE
        : Math.min(entry.last(), own.newest());
  }

  long bytes() {
    return 8L * HeapSizes.OBJECT + (long) HeapSizes.REFERENCE * members.size() + pages.bytes();
  }
}
