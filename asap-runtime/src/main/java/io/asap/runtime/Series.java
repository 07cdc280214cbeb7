package io.asap.runtime;

import io.asap.binary.Encoder;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The samples held of one series: the newest as they came, and the rest in {@link Chunks}. */
final class Series {
  /** So many samples stay unpacked, for the series' {@link Pace} and for a slight disorder. */
  private static final int UNPACKED = 8;

  private static final int MOST_UNPACKED = Chunks.SAMPLES + UNPACKED;

  /** The newest samples. It is empty only if the series is, and says which series this is. */
  final Run head;

  // Plain arrays, since a read of many series waits for memory at every object on its way.
  private long[][] chunks = {};

  /** The newest time in each chunk. */
  private long[] ends = {};

  private int chunkCount;

  /** The newest time in any chunk. */
  private long packedThrough = Long.MIN_VALUE;

  private long chunkBytes;

  /** Creates an empty one for the series of a run. */
  Series(Run series) {
    head = series.copy(0, 0);
  }

  boolean isEmpty() {
    return head.size() == 0;
  }

  long oldest() {
    return chunkCount == 0 ? head.times[0] : Chunks.firstTime(chunks[0]);
  }

  long newest() {
    return head.times[head.to - 1];
  }

  /** Adds the samples of a run, at times that have none yet. */
  void add(Run run) {
    int from = run.from;
    for (; from < run.to && !isEmpty() && run.times[from] <= newest(); from++) {
      insert(run.times[from], run.values[from]);
    }
    while (from < run.to) {
      int count = Math.min(run.to - from, MOST_UNPACKED - head.to);
      if (head.to + count > head.times.length) {
        head.resize(Math.min(MOST_UNPACKED, head.to + Math.max(count, 4 + head.to / 2)));
      }
      System.arraycopy(run.times, from, head.times, head.to, count);
      System.arraycopy(run.values, from, head.values, head.to, count);
      head.to += count;
      from += count;
      packIfFull();
    }
  }

  private void insert(long time, double value) {
    int index = firstChunkAfter(time);
    if (index == chunkCount) {
      head.insert(time, value);
      packIfFull();
      return;
    }
    Run samples = new Run();
    Chunks.unpack(chunks[index], samples);
    samples.insert(time, value);
    removeChunks(index, index + 1);
    int cut = samples.to < 2 * Chunks.SAMPLES ? 0 : Chunks.SAMPLES;
    addChunk(index, samples, cut, samples.to);
    if (cut > 0) {
      addChunk(index, samples, 0, cut);
    }
  }

  private void packIfFull() {
    if (head.to == MOST_UNPACKED) {
      addChunk(chunkCount, head, 0, Chunks.SAMPLES);
      head.dropFirst(Chunks.SAMPLES);
    }
  }

  private void addChunk(int index, Run samples, int from, int to) {
    long[] chunk = Chunks.pack(samples, from, to);
    if (chunkCount == ends.length) {
      ends = Arrays.copyOf(ends, chunkCount + 2 + chunkCount / 4);
      chunks = Arrays.copyOf(chunks, ends.length);
    }
    moveChunks(index, index + 1);
    chunks[index] = chunk;
    ends[index] = samples.times[to - 1];
    packedThrough = ends[chunkCount - 1];
    chunkBytes += bytesOf(chunk);
  }

  private void removeChunks(int from, int to) {
    for (int index = from; index < to; index++) {
      chunkBytes -= bytesOf(chunks[index]);
    }
    moveChunks(to, from);
    Arrays.fill(chunks, chunkCount, chunkCount + to - from, null);
    packedThrough = chunkCount == 0 ? Long.MIN_VALUE : ends[chunkCount - 1];
  }

  /** Moves the chunks from one index onward so that they start at another. */
  private void moveChunks(int from, int to) {
    System.arraycopy(chunks, from, chunks, to, chunkCount - from);
    System.arraycopy(ends, from, ends, to, chunkCount - from);
    chunkCount += to - from;
  }

  /** Returns the index of the first chunk that ends after a time, or the number of chunks. */
  private int firstChunkAfter(long time) {
    if (packedThrough <= time) {
      return chunkCount;
    }
    int found = Arrays.binarySearch(ends, 0, chunkCount, time);
    return found < 0 ? -found - 1 : found + 1;
  }

  /** Returns whether reading an interval may take unpacking. */
  boolean isPacked(Interval interval) {
    return interval.start() < packedThrough;
  }

  /**
   * Makes a run a view of the samples in an interval, until the series changes.
   *
   * @param buffer a run with arrays of its own, into which the samples may be unpacked
   */
  Run read(Interval interval, Run buffer, Run view) {
    Run samples = head;
    if (isPacked(interval)) {
      samples = buffer;
      buffer.to = 0;
      int index = firstChunkAfter(interval.start());
      long reached = Long.MIN_VALUE;
      for (; index < chunkCount && reached < interval.end(); index++) {
        Chunks.unpack(chunks[index], buffer);
        reached = ends[index];
      }
      if (reached < interval.end()) {
        buffer.append(head);
      }
    }
    int from = samples.after(interval.start());
    int to = Math.max(from, samples.after(interval.end()));
    return view.view(head, samples.times, samples.values, from, to);
  }

  /**
   * Frees the samples up to a time, but for those that share a chunk with a later one.
   *
   * @return the newest time freed, or {@link Times#NEVER}
   */
  long dropThrough(long time) {
    int count = firstChunkAfter(time);
    long dropped = count == 0 ? Times.NEVER : ends[count - 1];
    removeChunks(0, count);
    count = chunkCount == 0 ? head.after(time) : 0;
    if (count > 0) {
      dropped = head.times[count - 1];
      head.dropFirst(count);
      if (head.to < head.times.length / 3) {
        head.resize(head.to + head.to / 2);
      }
    }
    return dropped;
  }

  /** Writes the samples after a time, for {@link Run#readSamples}. */
  void write(long after, Encoder out) {
    List<long[]> written =
        new ArrayList<>(Arrays.asList(chunks).subList(firstChunkAfter(after), chunkCount));
    if (!written.isEmpty() && Chunks.firstTime(written.get(0)) <= after) {
      Run samples = new Run();
      Chunks.unpack(written.get(0), samples);
      written.set(0, Chunks.pack(samples, samples.after(after), samples.to));
    }
    if (head.after(after) < head.to) {
      written.add(Chunks.pack(head, head.after(after), head.to));
    }
    out.writeEach(written, chunk -> Chunks.write(chunk, out));
  }

  long bytes() {
    return 5 * Sizes.OBJECT
        + head.bytes()
        + (long) (Sizes.REFERENCE + Long.BYTES) * ends.length
        + chunkBytes;
  }

  private static long bytesOf(long[] chunk) {
    return Sizes.OBJECT + (long) Long.BYTES * chunk.length;
  }
}
