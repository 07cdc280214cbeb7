package io.asap.runtime.storage;

import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Seals new pages for a group, and works out the list that follows an earlier one. */
final class PageWriter {
  /** An edit joins pages only until it holds this many of their samples unpacked. */
  private static final int MOST_JOINED_SAMPLES = 1 << 16;

  /** A chunk, and the slot of its series. */
  @SuppressWarnings("ArrayRecordComponent") // It is read, never compared.
  record Piece(int slot, long[] chunk, long last) {}

  /** The samples that take the place of a slot's in an interval. */
  record Edit(Interval interval, SampleRun samples) {}

  private final ChunkStore store;
  private final int slots;
  private final List<PageList.Entry> entries = new ArrayList<>();

  PageWriter(ChunkStore store, int slots) {
    this.store = store;
    this.slots = slots;
  }

  /**
   * Returns a list with further chunks.
   *
   * @param cached whether they are likely to be read soon
   */
  PageList add(PageList earlier, List<Piece> pieces, boolean cached) {
    entries.addAll(earlier.entries);
    seal(pieces, cached);
    return new PageList(entries, slots);
  }

  /**
   * Returns a list in which some slots have other samples. The pages that lose samples are written
   * anew. Small pages nearby take the new samples in, so that many short edits leave few pages.
   */
  PageList edit(PageList earlier, Map<Integer, Edit> edits) {
    Interval edited = edits.values().stream().map(Edit::interval).reduce(Interval::hull).get();
    long reach = edited.end() - edited.start();
    List<SampleRun> joined = Stream.generate(SampleRun::new).limit(slots).toList();
    edits.forEach(
        (slot, edit) -> joined.get(slot).append(edit.samples, edit.samples.from, edit.samples.to));
    boolean adds = joined.stream().anyMatch(run -> run.size() > 0);
    long joinedSamples = 0;
    for (PageList.Entry entry : earlier.entries) {
      long distance = Math.max(entry.first() - edited.end(), edited.start() + 1 - entry.last());
      boolean joins =
          adds
              && distance <= reach
              && entry.page().size() < store.sizes().pageBytes() / 2
              && joinedSamples < MOST_JOINED_SAMPLES;
      if (!joins && (distance > 0 || !loses(entry.page().get(), edits))) {
        entries.add(entry);
        continue;
      }
      List<SampleRun> left = unedited(entry.page().get(), edits);
      entry.page().release();
      if (joinedSamples < MOST_JOINED_SAMPLES && distance <= reach) {
        for (int slot = 0; slot < left.size(); slot++) {
          joined.get(slot).append(left.get(slot), 0, left.get(slot).to);
          joinedSamples += left.get(slot).to;
        }
      } else {
        seal(pack(left), false);
      }
    }
    joined.forEach(SampleRun::sort);
    seal(pack(joined), false);
    return new PageList(entries, slots);
  }

  private static boolean loses(Page page, Map<Integer, Edit> edits) {
    SampleRun run = new SampleRun();
    for (Map.Entry<Integer, Edit> edit : edits.entrySet()) {
      Interval interval = edit.getValue().interval;
      run.to = 0;
      page.unpack(edit.getKey(), interval.start(), interval.end(), run);
      if (run.after(interval.start()) < run.after(interval.end())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the samples of each slot that no edit replaces. */
  private static List<SampleRun> unedited(Page page, Map<Integer, Edit> edits) {
    List<SampleRun> runs = new ArrayList<>();
    for (int slot = 0; slot < page.slots(); slot++) {
      SampleRun all = new SampleRun();
      page.unpack(slot, TimeLimits.NEVER, Span.FOREVER, all);
      Edit edit = edits.get(slot);
      runs.add(edit == null ? all : all.spliced(edit.interval, new SampleRun()));
    }
    return runs;
  }

  private static List<Piece> pack(List<SampleRun> runs) {
    List<Piece> pieces = new ArrayList<>();
    for (int slot = 0; slot < runs.size(); slot++) {
      SampleRun run = runs.get(slot);
      for (int from = 0; from < run.to; from += Chunks.SAMPLES) {
        int to = Math.min(run.to, from + Chunks.SAMPLES);
        pieces.add(new Piece(slot, Chunks.pack(run, from, to), run.times[to - 1]));
      }
    }
    return pieces;
  }

  /** Cuts chunks by time into pages, each with about one chunk of every series at least. */
  private void seal(List<Piece> pieces, boolean cached) {
    if (pieces.isEmpty()) {
      return;
    }
    long bytes = pieces.stream().mapToLong(piece -> (long) Long.BYTES * piece.chunk.length).sum();
    long series = pieces.stream().mapToInt(Piece::slot).distinct().count();
    int pages =
        (int) Math.max(1, Math.min(bytes / store.sizes().pageBytes(), pieces.size() / series));
    List<Piece> byTime = pieces.stream().sorted(Comparator.comparingLong(Piece::last)).toList();
    for (List<Piece> some :
        Lists.partition(byTime, IntMath.divide(pieces.size(), pages, RoundingMode.UP))) {
      List<List<long[]>> bySlot =
          Stream.<List<long[]>>generate(ArrayList::new).limit(slots).toList();
      long first = Long.MAX_VALUE;
      for (Piece piece : some) {
        bySlot.get(piece.slot).add(piece.chunk);
        first = Math.min(first, Chunks.firstTime(piece.chunk));
      }
      long last = some.get(some.size() - 1).last;
      Page page = Page.of(bySlot);
      SealedChunk<Page> sealed = store.seal(last, page, Page.FORMAT);
      if (cached) {
        sealed.cache(page);
      }
      entries.add(new PageList.Entry(first, last, sealed));
    }
  }
}
