package io.asap.family;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** The equality, order and hash of the values in a column, as SQL defines them. */
public final class ColumnValues {
  private ColumnValues() {}

  /** Returns the one object that stands for all values that SQL holds equal to this one. */
  public static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Double number && number == 0) {
      return 0.0;
    }
    if (value instanceof Float number) {
      return number + 0.0;
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros();
    }
    if (value instanceof Object[] fields) {
      return canonical(Arrays.asList(fields));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(ColumnValues::canonical).toList();
    }
    return value;
  }

  /** Compares two values of one column, which are of one {@code Comparable} class. */
  @SuppressWarnings("unchecked")
  public static boolean precedes(Object left, Object right) {
    return ((Comparable<Object>) left).compareTo(right) < 0;
  }

  /** Returns whether equal values of a type are sure to have equal fingerprints. */
  public static boolean hasFingerprint(RelDataType type) {
    if (type.isStruct()) {
      return type.getFieldList().stream().allMatch(field -> hasFingerprint(field.getType()));
    }
    return switch (type.getSqlTypeName()) {
      case ARRAY -> hasFingerprint(requireNonNull(type.getComponentType()));
      case MAP ->
          hasFingerprint(requireNonNull(type.getKeyType()))
              && hasFingerprint(requireNonNull(type.getValueType()));
      default -> Domain.of(type) != Domain.OTHER;
    };
  }

  /** Returns a 64-bit hash, never 0. Stored states hold these, so it must not change. */
  public static long fingerprint(Object value) {
    long hash = hash(canonical(value));
    return hash == 0 ? 1 : hash;
  }

  private static long hash(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return scramble(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return scramble(Double.doubleToLongBits(number));
    } else if (value instanceof Map<?, ?> map) {
      long sum = 0;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        sum += scramble(3 * hash(entry.getKey()) + hash(canonical(entry.getValue())));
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
}
