package io.asap.family.distinct;

import io.asap.family.Footprint;
import java.nio.LongBuffer;
import java.util.function.LongConsumer;

/** A set of values, each kept as a 64-bit hash that is the same for values that SQL holds equal. */
final class Fingerprints {
  private static final long FREE = 0;

  /**
   * Open addressing: the length is a power of two, and at least a quarter is free. Or, if nothing
   * is free, a plain list.
   */
  private long[] table = {};

  private int size;

  /** Returns about how many bytes a set of some size takes, between a list and a table. */
  static double bytes(double size) {
    return Footprint.OBJECT + Footprint.array((long) Math.max(2, 1.4 * size), Long.BYTES);
  }

  long bytes() {
    return Footprint.OBJECT + Footprint.array(table.length, Long.BYTES);
  }

  int size() {
    return size;
  }

  void add(long fingerprint) {
    if (size == table.length) {
      rehash(Math.max(2, 4 * Integer.highestOneBit(size)));
    }
    int mask = table.length - 1;
    int at = (int) fingerprint & mask;
    for (; table[at] != FREE; at = (at + 1) & mask) {
      if (table[at] == fingerprint) {
        return;
      }
    }
    table[at] = fingerprint;
    if (4L * ++size > 3L * table.length) {
      rehash(2 * table.length);
    }
  }

  private void rehash(int length) {
    long[] grown = new long[length];
    for (long fingerprint : table) {
      if (fingerprint != FREE) {
        int at = (int) fingerprint & (length - 1);
        while (grown[at] != FREE) {
          at = (at + 1) & (length - 1);
        }
        grown[at] = fingerprint;
      }
    }
    table = grown;
  }

  /** Turns the table into a list, until the next addition. */
  void compact() {
    LongBuffer list = LongBuffer.allocate(size);
    forEach(list::put);
    table = list.array();
  }

  /** Steps by a large odd stride: in table order, they would pile up in a smaller table. */
  void forEach(LongConsumer action) {
    boolean isList = size == table.length;
    for (int i = 0; i < table.length; i++) {
      long fingerprint = table[isList ? i : (i * 0x9e3779b9) & (table.length - 1)];
      if (fingerprint != FREE) {
        action.accept(fingerprint);
      }
    }
  }
}
