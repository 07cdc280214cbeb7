package io.asap.runtime.storage;

import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleReader;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The samples held of one series. One thread at a time may change it, and any may read. */
public final class Series implements SampleReader {
  /** The columns that its rows share. */
  public final Object[] template;

  /** Its number in the index or the log that holds it. */
  public final int id;

  /** The store that holds it, until it expires. */
  @Nullable SeriesStore store;

  /** Its metric, unless it is held only for a selector that names none. */
  @Nullable MetricSource metric;

  int idInMetric;

  private volatile Head head = Head.EMPTY;

  Series(int id, Object[] template) {
    this.id = id;
    this.template = template;
  }

  /** Returns the labels of a series of the store. */
  public Labels labels() {
    return (Labels) template[MetricTable.LABELS];
  }

  boolean isEmpty() {
    return head.size() == 0;
  }

  /** Returns the time of its oldest sample, or the largest long if it has none. */
  long oldest() {
    Head now = head;
    return now.chunks.length > 0
        ? Chunks.firstTime(now.chunks[0])
        : now.size() == 0 ? Long.MAX_VALUE : now.time(0);
  }

  /** Returns the time of its newest sample, or the smallest long if it has none. */
  long newest() {
    Head now = head;
    int size = now.size();
    return size == 0 ? Long.MIN_VALUE : now.time(size - 1);
  }

  /** Returns false if it has no sample in {@code (start, end]}, and perhaps true even so. */
  public boolean overlaps(long start, long end) {
    Head now = head;
    int size = now.size();
    return size > 0 && now.time(size - 1) > start && (now.time(0) <= end || oldest() <= end);
  }

  /** Adds the samples of a run, at times that have none yet. */
  public void add(SampleRun run) {
    for (int i = run.from; i < run.to; i++) {
      if (run.times[i] <= newest() || !head.append(run.times[i], run.values[i])) {
        insert(run.times[i], run.values[i]);
      }
    }
  }

  private void insert(long time, double value) {
    Head now = head;
    SampleRun samples = new SampleRun();
    samples.reserve(now.size() + 1);
    now.unpack(0, now.size(), samples);
    int index =
        now.chunks.length > 0 && time < now.time(0)
            ? firstChunkAfter(now.chunks, time)
            : now.chunks.length;
    if (index == now.chunks.length) {
      samples.insert(time, value);
      if (samples.to <= Head.MOST_SAMPLES) {
        head = new Head(now.chunks, now.chunkBytes, samples, 0);
      } else {
        replace(
            index,
            index,
            List.of(Chunks.pack(samples, 0, Chunks.SAMPLES)),
            samples,
            Chunks.SAMPLES);
      }
      return;
    }
    SampleRun sealed = new SampleRun();
    Chunks.unpack(now.chunks[index], sealed);
    sealed.insert(time, value);
    replace(
        index,
        index + 1,
        sealed.to < 2 * Chunks.SAMPLES
            ? List.of(Chunks.pack(sealed, 0, sealed.to))
            : List.of(
                Chunks.pack(sealed, 0, Chunks.SAMPLES),
                Chunks.pack(sealed, Chunks.SAMPLES, sealed.to)),
        samples,
        0);
  }

  /**
   * Puts the samples of a run, which lie in an interval, in the place of those that it has there.
   */
  void splice(Interval interval, SampleRun run) {
    Head now = head;
    // The chunk before takes part too, so that a seam leaves no tiny chunk and the head no void.
    int from = Math.max(0, firstChunkAfter(now.chunks, interval.start()) - 1);
    boolean inHead = now.size() == 0 || interval.end() >= now.time(0) || now.chunks.length == 0;
    int to =
        inHead
            ? now.chunks.length
            : Math.min(now.chunks.length, firstChunkAfter(now.chunks, interval.end()) + 1);
    SampleRun old = new SampleRun();
    for (int i = from; i < to; i++) {
      Chunks.unpack(now.chunks[i], old);
    }
    SampleRun unsealed = new SampleRun();
    now.unpack(0, now.size(), inHead ? old : unsealed);

    SampleRun spliced = new SampleRun();
    spliced.append(old, 0, old.after(interval.start()));
    spliced.append(run, run.from, run.to);
    spliced.append(old, old.after(interval.end()), old.to);
    int sealed =
        inHead
            ? Math.max(0, spliced.to - Head.UNSEALED) / Chunks.SAMPLES * Chunks.SAMPLES
            : spliced.to;
    List<long[]> chunks = new ArrayList<>();
    for (int i = 0; i < sealed; i += Chunks.SAMPLES) {
      chunks.add(Chunks.pack(spliced, i, Math.min(sealed, i + Chunks.SAMPLES)));
    }
    replace(from, to, chunks, inHead ? spliced : unsealed, inHead ? sealed : 0);
  }

  /** Publishes other chunks in the place of some, with a head of a run's samples from one on. */
  private void replace(
      int from, int to, List<long[]> added, SampleRun unsealed, int firstUnsealed) {
    Head now = head;
    List<long[]> chunks = new ArrayList<>(Arrays.asList(now.chunks));
    int bytes = now.chunkBytes + bytesOf(added) - bytesOf(chunks.subList(from, to));
    chunks.subList(from, to).clear();
    chunks.addAll(from, added);
    head = new Head(chunks.toArray(Head.EMPTY.chunks), bytes, unsealed, firstUnsealed);
  }

  private static int bytesOf(List<long[]> chunks) {
    int bytes = 0;
    for (long[] chunk : chunks) {
      bytes += HeapSizes.OBJECT + HeapSizes.REFERENCE + Long.BYTES * chunk.length;
    }
    return bytes;
  }

  /** Returns the index of the last chunk that begins at or before a time, or else 0. */
  private static int chunkOf(long[][] chunks, long time) {
    int low = 0;
    int high = chunks.length - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (Chunks.firstTime(chunks[middle]) <= time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Returns the index of the first chunk that ends after a time, or the number of chunks. */
  private static int firstChunkAfter(long[][] chunks, long time) {
    int index = chunkOf(chunks, time);
    return index < chunks.length && Chunks.lastTime(chunks[index]) <= time ? index + 1 : index;
  }

  @Override
  public void read(long start, long end, SampleRun into) {
    Head now = head;
    int size = now.size();
    into.from = 0;
    into.to = 0;
    int from = now.after(start, size);
    if (from == 0 && now.chunks.length > 0) {
      for (int i = chunkOf(now.chunks, start);
          i < now.chunks.length && Chunks.firstTime(now.chunks[i]) <= end;
          i++) {
        Chunks.unpack(now.chunks[i], into);
      }
      into.to = into.after(end);
      into.from = into.after(start);
    }
    now.unpack(from, Math.max(from, now.after(end, size)), into);
  }

  @Override
  public long floor(long time) {
    Head now = head;
    int position = now.after(time, now.size());
    return position == 0 ? Long.MIN_VALUE : now.time(position - 1);
  }

  /**
   * Frees the samples up to a time, but for those that share a chunk with a later one.
   *
   * @return the newest time freed, or {@link TimeLimits#NEVER}
   */
  long dropThrough(long time) {
    Head now = head;
    int chunks = firstChunkAfter(now.chunks, time);
    int samples = chunks == now.chunks.length ? now.after(time, now.size()) : 0;
    if (chunks == 0 && samples == 0) {
      return TimeLimits.NEVER;
    }
    SampleRun unsealed = new SampleRun();
    now.unpack(0, now.size(), unsealed);
    replace(0, chunks, List.of(), unsealed, samples);
    return samples > 0 ? now.time(samples - 1) : Chunks.lastTime(now.chunks[chunks - 1]);
  }

  /** Adds those of a run's samples whose times it does not have. */
  void restore(SampleRun run) {
    if (!isEmpty()) {
      SampleRun own = new SampleRun();
      read(TimeLimits.NEVER, Span.FOREVER, own);
      for (int i = own.from; i < own.to; i++) {
        if (run.after(own.times[i] - 1) == run.after(own.times[i])) {
          run.insert(own.times[i], own.values[i]);
        }
      }
      head = Head.EMPTY;
    }
    add(run);
  }

  /** Writes the samples after a time, for {@link Chunks#readInto}. */
  public void write(long after, Encoder out) {
    Head now = head;
    List<long[]> written =
        new ArrayList<>(
            Arrays.asList(now.chunks)
                .subList(firstChunkAfter(now.chunks, after), now.chunks.length));
    if (!written.isEmpty() && Chunks.firstTime(written.get(0)) <= after) {
      SampleRun samples = new SampleRun();
      Chunks.unpack(written.get(0), samples);
      written.set(0, Chunks.pack(samples, samples.after(after), samples.to));
    }
    SampleRun unsealed = new SampleRun();
    now.unpack(now.after(after, now.size()), now.size(), unsealed);
    if (unsealed.to > 0) {
      written.add(Chunks.pack(unsealed, 0, unsealed.to));
    }
    out.writeEach(written, chunk -> Chunks.write(chunk, out));
  }

  ScrapeInterval pace() {
    Head now = head;
    SampleRun newest = new SampleRun();
    now.unpack(Math.max(0, now.size() - Head.UNSEALED), now.size(), newest);
    return ScrapeInterval.of(newest);
  }

  long bytes() {
    return 5L * HeapSizes.OBJECT + head.bytes();
  }
}
