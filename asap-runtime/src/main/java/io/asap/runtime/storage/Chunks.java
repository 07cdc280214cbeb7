package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.SampleRun;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Packs consecutive samples into an array of words, with no loss.
 *
 * <p>Times, and a whole number that stands for each value, are held as the first and the steps from
 * one to the next. A step takes the fewest bits that tell all of them from the least, so regular
 * scrapes take none. The number is the value times a power of ten if that is whole for every value,
 * and else the value's bits.
 *
 * <pre>
 *   head | first time, least step, steps... | first value, least step, steps...
 * </pre>
 */
public final class Chunks {
  /** How many samples a chunk usually has. */
  static final int SAMPLES = 64;

  private static final double[] POWERS = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

  /** The number of decimals that stands for a value's bits. */
  private static final int BITS = POWERS.length;

  // The bytes of the head. The number of samples takes those above.
  private static final int TIME_WIDTH = 0;
  private static final int VALUE_WIDTH = 1;
  private static final int DECIMALS = 2;
  private static final int SIZE = 3;

  /** How many words after the head are not packed: the first and the least step, twice. */
  static final int FIELDS = 4;

  private Chunks() {}

  /** Packs the samples of a run at some positions, of which there is at least one. */
  static long[] pack(SampleRun run, int from, int to) {
    int size = to - from;
    long[] numbers = new long[size];
    int decimals = decimalsOf(run.values, from, to);
    for (int i = 0; i < size; i++) {
      numbers[i] = toNumber(run.values[from + i], decimals);
    }
    long timeStep = leastStep(run.times, from, to);
    long valueStep = leastStep(numbers, 0, size);
    int timeWidth = width(run.times, from, to, timeStep);
    int valueWidth = width(numbers, 0, size, valueStep);
    int valuesAt = 1 + words(size, timeWidth);
    long[] chunk = new long[valuesAt + words(size, valueWidth)];
    chunk[0] =
        field(TIME_WIDTH, timeWidth)
            | field(VALUE_WIDTH, valueWidth)
            | field(DECIMALS, decimals)
            | field(SIZE, size);
    packSteps(run.times, from, to, timeStep, timeWidth, chunk, 1);
    packSteps(numbers, 0, size, valueStep, valueWidth, chunk, valuesAt);
    return chunk;
  }

  /** Adds a chunk's samples to the end of a run that has arrays of its own. */
  static void unpack(long[] chunk, SampleRun run) {
    unpack(chunk, 0, run);
  }

  /** Does the same for a chunk that begins at a position of an array. */
  static void unpack(long[] words, int at, SampleRun run) {
    long head = words[at];
    int decimals = fieldOf(head, DECIMALS);
    run.reserve(run.to + sizeOf(head));
    int from = run.to;
    int to = from + sizeOf(head);
    // The values' numbers borrow the place of the times.
    long[] numbers = run.times;
    double[] values = run.values;
    unpackSteps(words, at + valuesAt(head), fieldOf(head, VALUE_WIDTH), numbers, from, to);
    for (int i = from; i < to; i++) {
      values[i] = toValue(numbers[i], decimals);
    }
    unpackSteps(words, at + 1, fieldOf(head, TIME_WIDTH), run.times, from, to);
    run.to = to;
  }

  private static int sizeOf(long head) {
    return (int) (head >>> (Byte.SIZE * SIZE));
  }

  private static int valuesAt(long head) {
    return 1 + words(sizeOf(head), fieldOf(head, TIME_WIDTH));
  }

  /** Returns the number of words in a chunk that has a head. */
  static int length(long head) {
    return valuesAt(head) + words(sizeOf(head), fieldOf(head, VALUE_WIDTH));
  }

  /** Returns the position of one of the {@link #FIELDS} of the chunk at a position. */
  static int fieldAt(long[] words, int at, int field) {
    return at + (field < 2 ? 1 : valuesAt(words[at])) + field % 2;
  }

  /** Hands on the position of each word of packed steps in the chunk at a position. */
  static void forEachPacked(long[] words, int at, IntConsumer action) {
    int values = at + valuesAt(words[at]);
    for (int i = at + 3; i < values; i++) {
      action.accept(i);
    }
    for (int i = values + 2, end = at + length(words[at]); i < end; i++) {
      action.accept(i);
    }
  }

  static long firstTime(long[] chunk) {
    return firstTime(chunk, 0);
  }

  static long firstTime(long[] words, int at) {
    return words[at + 1];
  }

  /** Returns the index of the last chunk that begins at or before a time, or else 0. */
  static int chunkOf(long[][] chunks, long time) {
    int low = 0;
    int high = chunks.length - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (firstTime(chunks[middle]) <= time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Returns the index of the first chunk that ends after a time, or the number of chunks. */
  static int firstAfter(long[][] chunks, long time) {
    int index = chunkOf(chunks, time);
    return index < chunks.length && lastTime(chunks[index]) <= time ? index + 1 : index;
  }

  static long lastTime(long[] chunk) {
    int size = sizeOf(chunk[0]);
    int width = fieldOf(chunk[0], TIME_WIDTH);
    if (width == 0) {
      return chunk[1] + (size - 1) * chunk[2];
    }
    long[] times = new long[size];
    unpackSteps(chunk, 1, width, times, 0, size);
    return times[size - 1];
  }

  static void write(long[] chunk, Encoder out) {
    out.writeLong(chunk.length);
    for (long word : chunk) {
      out.writeWord(word);
    }
  }

  /** Adds the samples that a {@link Series} wrote to a run that has arrays of its own. */
  public static SampleRun readInto(SampleRun run, Decoder in) {
    in.readEach(() -> unpack(read(in), run));
    return run;
  }

  private static long[] read(Decoder in) {
    long[] chunk = new long[in.readInt()];
    Arrays.setAll(chunk, word -> in.readWord());
    return chunk;
  }

  private static long field(int position, long value) {
    return value << (Byte.SIZE * position);
  }

  private static int fieldOf(long head, int position) {
    return (int) (head >>> (Byte.SIZE * position)) & 0xff;
  }

  /** Returns the fewest decimals with which each of some values comes back from its number. */
  static int decimalsOf(double[] values, int from, int to) {
    int decimals = 0;
    int position = from;
    while (position < to) {
      if (standsFor(toNumber(values[position], decimals), decimals, values[position])) {
        position++;
      } else {
        decimals++;
        position = from;
      }
    }
    return decimals;
  }

  static long toNumber(double value, int decimals) {
    return decimals == BITS
        ? Double.doubleToRawLongBits(value)
        : (long) Math.rint(value * POWERS[decimals]);
  }

  /** Returns whether a value comes back from its number, bit for bit. */
  static boolean standsFor(long number, int decimals, double value) {
    return decimals == BITS
        || Double.doubleToRawLongBits(toValue(number, decimals))
            == Double.doubleToRawLongBits(value);
  }

  static double toValue(long number, int decimals) {
    if (decimals == 0) {
      return (double) number;
    }
    return decimals == BITS ? Double.longBitsToDouble(number) : number / POWERS[decimals];
  }

  /** Steps may overflow, since adding them up again wraps around in the same way. */
  private static long leastStep(long[] numbers, int from, int to) {
    long least = Long.MAX_VALUE;
    for (int i = from + 1; i < to; i++) {
      least = Math.min(least, numbers[i] - numbers[i - 1]);
    }
    return least;
  }

  private static int width(long[] numbers, int from, int to, long leastStep) {
    long all = 0;
    for (int i = from + 1; i < to; i++) {
      all |= numbers[i] - numbers[i - 1] - leastStep;
    }
    return Long.SIZE - Long.numberOfLeadingZeros(all);
  }

  private static int words(int size, int width) {
    return 2 + ((size - 1) * width + Long.SIZE - 1) / Long.SIZE;
  }

  private static void packSteps(
      long[] numbers, int from, int to, long leastStep, int width, long[] chunk, int at) {
    chunk[at] = numbers[from];
    chunk[at + 1] = leastStep;
    int bit = (at + 2) * Long.SIZE;
    for (int i = from + 1; i < to && width > 0; i++, bit += width) {
      long step = numbers[i] - numbers[i - 1] - leastStep;
      int shift = bit & (Long.SIZE - 1);
      chunk[bit >>> 6] |= step << shift;
      if (shift + width > Long.SIZE) {
        chunk[(bit >>> 6) + 1] |= step >>> (Long.SIZE - shift);
      }
    }
  }

  private static void unpackSteps(
      long[] chunk, int at, int width, long[] numbers, int from, int to) {
    long number = chunk[at];
    long leastStep = chunk[at + 1];
    if (width == 0) {
      for (int i = from; i < to; i++, number += leastStep) {
        numbers[i] = number;
      }
      return;
    }
    numbers[from] = number;
    long mask = -1L >>> (Long.SIZE - width);
    int bit = (at + 2) * Long.SIZE;
    for (int i = from + 1; i < to; i++, bit += width) {
      int shift = bit & (Long.SIZE - 1);
      long step = chunk[bit >>> 6] >>> shift;
      if (shift + width > Long.SIZE) {
        step |= chunk[(bit >>> 6) + 1] << (Long.SIZE - shift);
      }
      number += leastStep + (step & mask);
      numbers[i] = number;
    }
  }
}
