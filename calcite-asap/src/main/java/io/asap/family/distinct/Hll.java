package io.asap.family.distinct;

import io.asap.family.Footprint;
import java.nio.ByteBuffer;

/**
 * Distinct counts from a HyperLogLog, with a byte for each of its k registers.
 *
 * <p>An evaluation merges a few whole sketches per key, which is most of its work. So the registers
 * lie eight to a word, and merge a word at a time.
 */
public final class Hll extends DistinctSketch<long[]> {
  /** The top bit of each register, which no rank reaches. */
  private static final long GUARDS = 0x8080808080808080L;

  private static final int RANK_MASK = 0x3f;

  public Hll() {
    super("hll", 19);
  }

  @Override
  public int version() {
    return 2;
  }

  @Override
  double standardError(int k) {
    return 1.04 / Math.sqrt(k);
  }

  /** So many fingerprints take the space of the registers. */
  @Override
  int exactLimit(int k) {
    return 3 * k / 32;
  }

  @Override
  long sketchBytes(int k) {
    return Footprint.array(k, Byte.BYTES);
  }

  @Override
  long[] newSketch(int lgK) {
    return new long[(1 << lgK) / Long.BYTES];
  }

  /** The low bits choose a register. It keeps the highest rank of a first set bit in the others. */
  @Override
  void update(long[] words, long fingerprint) {
    int lastRegister = words.length * Long.BYTES - 1;
    int register = (int) fingerprint & lastRegister;
    long rank = Long.numberOfLeadingZeros(fingerprint | lastRegister) + 1L;
    int word = register / Long.BYTES;
    words[word] = maxima(words[word], rank << (register % Long.BYTES * Byte.SIZE));
  }

  @Override
  void union(long[] words, long[] source) {
    for (int i = 0; i < words.length; i++) {
      words[i] = maxima(words[i], source[i]);
    }
  }

  /** A guard bit survives the subtraction in those bytes where the first word is no less. */
  private static long maxima(long first, long second) {
    long survivors = ((first | GUARDS) - second) & GUARDS;
    return second ^ ((first ^ second) & (survivors - (survivors >>> 7)));
  }

  /**
   * The improved estimator of Ertl's "New cardinality estimation algorithms for HyperLogLog
   * sketches", without its term for full registers, which takes about 2^64 values to matter. It
   * reads the registers alone, so it does not depend on the order of merges.
   */
  @Override
  double estimate(long[] words) {
    int[] registersByRank = new int[RANK_MASK + 1];
    for (long word : words) {
      for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
        registersByRank[(int) (word >>> shift) & RANK_MASK]++;
      }
    }
    double k = (double) words.length * Long.BYTES;
    double sum = 0;
    for (int rank = RANK_MASK; rank > 0; rank--) {
      sum = (sum + registersByRank[rank]) / 2;
    }
    return k * k / (2 * Math.log(2)) / (sum + k * sigma(registersByRank[0] / k));
  }

  /** Returns x + x² + 2x⁴ + 4x⁸ + ..., which is what a share x of empty registers stands for. */
  private static double sigma(double empty) {
    double sum = empty;
    double power = empty;
    for (double weight = 1, before = -1; sum != before; weight *= 2) {
      before = sum;
      power *= power;
      sum += weight * power;
    }
    return sum;
  }

  @Override
  byte[] toBytes(long[] words) {
    ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
    bytes.asLongBuffer().put(words);
    return bytes.array();
  }

  @Override
  void unionBytes(long[] words, byte[] source) {
    long[] written = new long[words.length];
    ByteBuffer.wrap(source).asLongBuffer().get(written);
    union(words, written);
  }
}
