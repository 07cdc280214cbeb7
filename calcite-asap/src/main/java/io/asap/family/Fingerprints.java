package io.asap.family;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** A set of values, each kept as a 64-bit hash that is the same for values that SQL holds equal. */
final class Fingerprints {
  private static final long FREE = 0;

  /**
   * Open addressing: the length is a power of two, and at least a quarter is free. Or, if nothing
   * is free, a plain list.
   */
  private long[] table = {};

  private int size;

  /** Returns whether equal values of a type are sure to have equal fingerprints. */
  static boolean supports(RelDataType type) {
    if (type.isStruct()) {
      return type.getFieldList().stream().allMatch(field -> supports(field.getType()));
    }
    return switch (type.getSqlTypeName()) {
      case ARRAY -> supports(requireNonNull(type.getComponentType()));
      case MAP ->
          supports(requireNonNull(type.getKeyType()))
              && supports(requireNonNull(type.getValueType()));
      default -> Domain.of(type) != Domain.OTHER;
    };
  }

  static long of(Object value) {
    long hash = hash(DistinctValues.canonical(value));
    return hash == FREE ? 1 : hash;
  }

  private static long hash(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return scramble(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return scramble(Double.doubleToLongBits(number));
    } else if (value instanceof Map<?, ?> map) {
      long sum = 0;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        sum +=
            scramble(3 * hash(entry.getKey()) + hash(DistinctValues.canonical(entry.getValue())));
      }
      return sum;
    } else if (value instanceof List<?> list) {
      Hasher hasher = Hashing.murmur3_128().newHasher();
      list.forEach(element -> hasher.putLong(hash(element)));
      return hasher.putInt(list.size()).hash().asLong();
    }
    return value == null ? -1 : Hashing.murmur3_128().hashUnencodedChars(value.toString()).asLong();
  }

  /** SplitMix64's step, which gives different numbers different results. */
  private static long scramble(long number) {
    long bits = number + 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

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
