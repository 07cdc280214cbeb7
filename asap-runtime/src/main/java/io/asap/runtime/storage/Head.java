package io.asap.runtime.storage;

import static com.google.common.base.Preconditions.checkState;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The newest samples of a series, and where the older ones are: in packed chunks, and before those
 * on the disk. One thread appends while any read.
 *
 * <p>A sample is two fields of a fixed number of bits: how far its time is off a regular scrape,
 * and how far its {@linkplain Chunks number} is from the first. So any one is read without the
 * others, and a constant series takes no bits. A sample that does not fit makes its series build a
 * new head.
 */
final class Head {
  /** So many samples stay in the head when the rest are packed, for a slight disorder. */
  static final int UNPACKED = 8;

  static final int MOST_SAMPLES = Chunks.SAMPLES + UNPACKED;
  private static final long[] NO_WORDS = {};

  static final Head EMPTY = new Head(null, new long[0][], 0, new SampleRun(), 0);

  final @Nullable SealedSamples sealed;

  /** Oldest first, and all before the head's own samples. */
  final long[][] chunks;

  final int chunkBytes;

  private final long firstTime;
  private final long stepMillis;
  private final long firstNumber;
  private final byte decimals;
  private final byte timeBits;
  private final byte valueBits;
  private final byte capacity;
  private final long[] words;

  /** It is raised after a sample's bits are written, which makes them visible to readers. */
  private volatile int size;

  /** Creates a head of the samples of a run from a position on, with room for more like them. */
  Head(@Nullable SealedSamples sealed, long[][] chunks, int chunkBytes, SampleRun run, int from) {
    int count = run.to - from;
    this.sealed = sealed;
    this.chunks = chunks;
    this.chunkBytes = chunkBytes;
    this.capacity =
        (byte)
            (count == 0
                ? 0
                : chunks.length > 0 || sealed != null
                    ? MOST_SAMPLES
                    : Math.min(MOST_SAMPLES, 32 + count));
    this.decimals = (byte) Chunks.decimalsOf(run.values, from, run.to);
    this.firstTime = count == 0 ? 0 : run.times[from];
    this.stepMillis = count < 2 ? 0 : (run.times[run.to - 1] - firstTime) / (count - 1);
    this.firstNumber = count == 0 ? 0 : Chunks.toNumber(run.values[from], decimals);
    long timeErrors = 0;
    long valueErrors = 0;
    for (int i = 0; i < count; i++) {
      timeErrors |= zigzag(run.times[from + i] - firstTime - i * stepMillis);
      valueErrors |= zigzag(Chunks.toNumber(run.values[from + i], decimals) - firstNumber);
    }
    // A counter goes on rising until the head is full.
    int spareBits = Integer.SIZE - Integer.numberOfLeadingZeros(capacity / Math.max(1, count - 1));
    this.timeBits = bitsOf(timeErrors, spareBits);
    this.valueBits = bitsOf(valueErrors, spareBits);
    int bits = capacity * (timeBits + valueBits);
    this.words = bits == 0 ? NO_WORDS : new long[(bits + Long.SIZE - 1) / Long.SIZE];
    for (int i = from; i < run.to; i++) {
      checkState(append(run.times[i], run.values[i]));
    }
  }

  /** Creates a head that takes over the samples of another, which must take no more. */
  Head(@Nullable SealedSamples sealed, long[][] chunks, int chunkBytes, Head own) {
    this.sealed = sealed;
    this.chunks = chunks;
    this.chunkBytes = chunkBytes;
    this.capacity = own.capacity;
    this.decimals = own.decimals;
    this.firstTime = own.firstTime;
    this.stepMillis = own.stepMillis;
    this.firstNumber = own.firstNumber;
    this.timeBits = own.timeBits;
    this.valueBits = own.valueBits;
    this.words = own.words;
    this.size = own.size;
  }

  private static byte bitsOf(long fields, int spare) {
    return (byte)
        (fields == 0
            ? 0
            : Math.min(Long.SIZE, Long.SIZE - Long.numberOfLeadingZeros(fields) + spare));
  }

  private static long zigzag(long number) {
    return (number << 1) ^ (number >> 63);
  }

  int size() {
    return size;
  }

  /** Adds a sample that is newer than the others, and returns false if it does not fit. */
  boolean append(long time, double value) {
    int position = size;
    long number = Chunks.toNumber(value, decimals);
    long timeField = zigzag(time - firstTime - position * stepMillis);
    long valueField = zigzag(number - firstNumber);
    if (position == capacity
        || Long.SIZE - Long.numberOfLeadingZeros(timeField) > timeBits
        || Long.SIZE - Long.numberOfLeadingZeros(valueField) > valueBits
        || !Chunks.standsFor(number, decimals, value)) {
      return false;
    }
    int bit = position * (timeBits + valueBits);
    put(bit, timeBits, timeField);
    put(bit + timeBits, valueBits, valueField);
    size = position + 1;
    return true;
  }

  private void put(int bit, int bits, long field) {
    if (bits > 0) {
      int shift = bit & (Long.SIZE - 1);
      words[bit >>> 6] |= field << shift;
      if (shift + bits > Long.SIZE) {
        words[(bit >>> 6) + 1] |= field >>> (Long.SIZE - shift);
      }
    }
  }

  private long get(int bit, int bits) {
    if (bits == 0) {
      return 0;
    }
    int shift = bit & (Long.SIZE - 1);
    long field = words[bit >>> 6] >>> shift;
    if (shift + bits > Long.SIZE) {
      field |= words[(bit >>> 6) + 1] << (Long.SIZE - shift);
    }
    field &= -1L >>> (Long.SIZE - bits);
    return (field >>> 1) ^ -(field & 1);
  }

  /** Returns whether it has a sample of its own at or before a time. */
  boolean beginsBy(long time) {
    return size > 0 && firstTime <= time;
  }

  long time(int position) {
    return firstTime + position * stepMillis + get(position * (timeBits + valueBits), timeBits);
  }

  /** Returns the position, among the first so many samples, of the first that is after a time. */
  int after(long time, int count) {
    long ahead = time - firstTime;
    // It is where regular scrapes would put it. A difference that overflows is past the end.
    int position =
        time < firstTime
            ? 0
            : stepMillis == 0 || ahead < 0
                ? count
                : (int) Math.min(count - 1, ahead / stepMillis) + 1;
    while (position < count && time(position) <= time) {
      position++;
    }
    while (position > 0 && time(position - 1) > time) {
      position--;
    }
    return position;
  }

  /** Adds the samples at some positions to the end of a run that has arrays of its own. */
  void unpack(int from, int to, SampleRun run) {
    run.reserve(run.to + to - from);
    long[] times = run.times;
    double[] values = run.values;
    int start = run.to;
    int end = start + to - from;
    int stride = timeBits + valueBits;
    long time = firstTime + from * stepMillis;
    for (int at = start, bit = from * stride; at < end; at++, bit += stride, time += stepMillis) {
      times[at] = timeBits == 0 ? time : time + get(bit, timeBits);
    }
    if (valueBits == 0) {
      Arrays.fill(values, start, end, Chunks.toValue(firstNumber, decimals));
    } else {
      for (int at = start, bit = from * stride + timeBits; at < end; at++, bit += stride) {
        values[at] = Chunks.toValue(firstNumber + get(bit, valueBits), decimals);
      }
    }
    run.to = end;
  }

  /** Returns as chunks the samples in memory after a time, of which so many are its own. */
  List<long[]> packed(long after, int count, SampleRun buffer) {
    List<long[]> packed =
        new ArrayList<>(
            Arrays.asList(chunks).subList(Chunks.firstAfter(chunks, after), chunks.length));
    if (!packed.isEmpty() && Chunks.firstTime(packed.get(0)) <= after) {
      SampleRun samples = new SampleRun();
      Chunks.unpack(packed.get(0), samples);
      packed.set(0, Chunks.pack(samples, samples.after(after), samples.to));
    }
    buffer.to = 0;
    unpack(after(after, count), count, buffer);
    if (buffer.to > 0) {
      packed.add(Chunks.pack(buffer, 0, buffer.to));
    }
    return packed;
  }

  long bytes() {
    return (sealed == null ? 6L : 9L) * HeapSizes.OBJECT
        + (long) Long.BYTES * words.length
        + chunkBytes;
  }
}
