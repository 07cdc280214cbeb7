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
import java.util.function.Consumer;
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

  /** The series whose pages it shares, once it has samples to seal. */
  @Nullable SeriesGroup group;

  /** Its group and its slot there. A scan in this order reads each page once. */
  long place = Long.MAX_VALUE;

  private volatile Head head = Head.EMPTY;

  /** That of the head, so that a scan passes over a series that has ended without reading it. */
  private volatile long newest = Long.MIN_VALUE;

  Series(int id, Object[] template) {
    this.id = id;
    this.template = template;
  }

  /** Returns the labels of a series of the store. */
  public Labels labels() {
    return (Labels) template[MetricTable.LABELS];
  }

  Head head() {
    return head;
  }

  private void publish(Head next) {
    if (store != null) {
      store.resize(next.bytes() - head.bytes());
    }
    head = next;
    newest = next.size() == 0 ? Long.MIN_VALUE : next.time(next.size() - 1);
  }

  boolean isEmpty() {
    return head.size() == 0;
  }

  /** Returns a time that none of its samples is before, or the largest long if it has none. */
  long oldest() {
    Head now = head;
    return now.sealed == null ? oldestInMemory(now) : now.sealed.oldest();
  }

  private static long oldestInMemory(Head now) {
    return now.chunks.length > 0
        ? Chunks.firstTime(now.chunks[0])
        : now.size() == 0 ? Long.MAX_VALUE : now.time(0);
  }

  /** Returns whether all the samples that it has in memory lie in an interval. */
  boolean isInMemoryOnlyIn(Interval interval) {
    return interval.start() < oldestInMemory(head) && newest() <= interval.end();
  }

  /** Returns whether a sample at a time belongs among those that are sealed. */
  boolean isSealedAt(long time) {
    SealedSamples sealed = head.sealed;
    return sealed != null && time <= sealed.newest();
  }

  /** Returns the time of its newest sample, or the smallest long if it has none. */
  long newest() {
    return newest;
  }

  /** Returns false if it has no sample in {@code (start, end]}, and perhaps true even so. */
  public boolean overlaps(long start, long end) {
    long last = newest;
    return last > start && (last <= end || head.beginsBy(end) || oldest() <= end);
  }

  /** Adds the samples of a run, at times that have none yet and are not sealed. */
  public void add(SampleRun run) {
    long last = newest;
    for (int i = run.from; i < run.to; i++) {
      if (run.times[i] <= last || !head.append(run.times[i], run.values[i])) {
        insert(run.times[i], run.values[i]);
      }
      last = Math.max(last, run.times[i]);
    }
    newest = last;
  }

  private void insert(long time, double value) {
    Head now = head;
    SampleRun samples = new SampleRun();
    samples.reserve(now.size() + 1);
    now.unpack(0, now.size(), samples);
    int index =
        now.chunks.length > 0 && time < now.time(0)
            ? Chunks.firstAfter(now.chunks, time)
            : now.chunks.length;
    if (index == now.chunks.length) {
      samples.insert(time, value);
      if (samples.to <= Head.MOST_SAMPLES) {
        publish(new Head(now.sealed, now.chunks, now.chunkBytes, samples, 0));
      } else {
        replace(
            now.sealed,
            index,
            index,
            List.of(Chunks.pack(samples, 0, Chunks.SAMPLES)),
            samples,
            Chunks.SAMPLES);
      }
      return;
    }
    SampleRun packed = new SampleRun();
    Chunks.unpack(now.chunks[index], packed);
    packed.insert(time, value);
    replace(
        now.sealed,
        index,
        index + 1,
        packed.to < 2 * Chunks.SAMPLES
            ? List.of(Chunks.pack(packed, 0, packed.to))
            : List.of(
                Chunks.pack(packed, 0, Chunks.SAMPLES),
                Chunks.pack(packed, Chunks.SAMPLES, packed.to)),
        samples,
        0);
  }

  /**
   * Puts the samples of a run, which lie in an interval, in the place of those that it has there in
   * memory.
   *
   * @param sealed its older samples from now on
   */
  void splice(Interval interval, SampleRun run, @Nullable SealedSamples sealed) {
    Head now = head;
    // The chunk before takes part too, so that a seam leaves no tiny chunk and the head no void.
    int from = Math.max(0, Chunks.firstAfter(now.chunks, interval.start()) - 1);
    boolean inHead = now.size() == 0 || interval.end() >= now.time(0) || now.chunks.length == 0;
    int to =
        inHead
            ? now.chunks.length
            : Math.min(now.chunks.length, Chunks.firstAfter(now.chunks, interval.end()) + 1);
    SampleRun old = new SampleRun();
    for (int i = from; i < to; i++) {
      Chunks.unpack(now.chunks[i], old);
    }
    SampleRun own = new SampleRun();
    now.unpack(0, now.size(), inHead ? old : own);

    SampleRun spliced = old.spliced(interval, run);
    int packed =
        inHead
            ? Math.max(0, spliced.to - Head.UNPACKED) / Chunks.SAMPLES * Chunks.SAMPLES
            : spliced.to;
    List<long[]> chunks = new ArrayList<>();
    for (int i = 0; i < packed; i += Chunks.SAMPLES) {
      chunks.add(Chunks.pack(spliced, i, Math.min(packed, i + Chunks.SAMPLES)));
    }
    replace(sealed, from, to, chunks, inHead ? spliced : own, inHead ? packed : 0);
  }

  /** Publishes other chunks in the place of some, with a head of a run's samples from one on. */
  private void replace(
      @Nullable SealedSamples sealed,
      int from,
      int to,
      List<long[]> added,
      SampleRun own,
      int firstOwn) {
    Head now = head;
    List<long[]> chunks = new ArrayList<>(Arrays.asList(now.chunks));
    int bytes = now.chunkBytes + bytesOf(added) - bytesOf(chunks.subList(from, to));
    chunks.subList(from, to).clear();
    chunks.addAll(from, added);
    publish(new Head(sealed, chunks.toArray(Head.EMPTY.chunks), bytes, own, firstOwn));
  }

  /** Goes on with other pages, which have taken so many of its oldest chunks. */
  void seal(int count, PageList pages, int slot) {
    Head now = head;
    SealedSamples before = now.sealed;
    if (count > 0) {
      long oldest = before == null ? Chunks.firstTime(now.chunks[0]) : before.oldest();
      List<long[]> left = Arrays.asList(now.chunks).subList(count, now.chunks.length);
      publish(
          new Head(
              SealedSamples.of(pages, slot, oldest, Chunks.lastTime(now.chunks[count - 1])),
              left.toArray(Head.EMPTY.chunks),
              bytesOf(left),
              now));
    } else if (before != null) {
      relocate(SealedSamples.of(pages, slot, before.oldest(), before.newest()));
    }
  }

  /** Goes on with other sealed samples. */
  void relocate(@Nullable SealedSamples sealed) {
    Head now = head;
    publish(new Head(sealed, now.chunks, now.chunkBytes, now));
  }

  private static int bytesOf(List<long[]> chunks) {
    int bytes = 0;
    for (long[] chunk : chunks) {
      bytes += HeapSizes.OBJECT + HeapSizes.REFERENCE + Long.BYTES * chunk.length;
    }
    return bytes;
  }

  @Override
  public void read(long start, long end, SampleRun into) {
    Head now = head;
    read(now, now.size(), start, end, into);
  }

  @Override
  public SampleReader frozen() {
    Head now = head;
    int size = now.size();
    return (start, end, into) -> read(now, size, start, end, into);
  }

  private static void read(Head now, int size, long start, long end, SampleRun into) {
    into.from = 0;
    into.to = 0;
    int from = now.after(start, size);
    if (from == 0 && (now.chunks.length > 0 || now.sealed != null)) {
      if (now.sealed != null) {
        now.sealed.unpack(start, end, into);
      }
      for (int i = Chunks.chunkOf(now.chunks, start);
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
   * Frees the samples up to a time, but for those that share a chunk with a later one. Sealed ones
   * go with their pages, or with its last sample.
   *
   * @return the newest time freed, or {@link TimeLimits#NEVER}
   */
  long dropThrough(long time) {
    Head now = head;
    int chunks = Chunks.firstAfter(now.chunks, time);
    int samples = chunks == now.chunks.length ? now.after(time, now.size()) : 0;
    if (chunks == 0 && samples == 0) {
      return TimeLimits.NEVER;
    }
    SampleRun own = new SampleRun();
    now.unpack(0, now.size(), own);
    replace(samples == now.size() ? null : now.sealed, 0, chunks, List.of(), own, samples);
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
      publish(Head.EMPTY);
    }
    add(run);
  }

  /** Takes the samples that a {@link SeriesSnapshot} has of it. The last chunk is its head. */
  void restore(List<long[]> chunks, @Nullable SealedSamples sealed) {
    SampleRun own = new SampleRun();
    Chunks.unpack(chunks.get(chunks.size() - 1), own);
    replace(sealed, 0, 0, chunks.subList(0, chunks.size() - 1), own, 0);
  }

  /**
   * Returns a writer, for any thread, of the samples that it now has in memory after a time. {@link
   * Chunks#readInto} reads them.
   */
  public Consumer<Encoder> capture(long after) {
    Head now = head;
    int size = now.size();
    return out ->
        out.writeEach(now.packed(after, size, new SampleRun()), chunk -> Chunks.write(chunk, out));
  }

  ScrapeInterval pace() {
    Head now = head;
    SampleRun newest = new SampleRun();
    now.unpack(Math.max(0, now.size() - Head.UNPACKED), now.size(), newest);
    return ScrapeInterval.of(newest);
  }

  long bytes() {
    return 5L * HeapSizes.OBJECT + head.bytes();
  }
}
