package io.asap.family;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/** The sizes of things on a 64-bit heap with compressed references. */
public final class Footprint {
  public static final int REFERENCE = 4;

  /** An object with a few fields. */
  public static final int OBJECT = 32;

  /** A boxed number. */
  public static final int BOX = 24;

  public static final int DECIMAL = 40;

  private Footprint() {}

  public static long array(long length, int elementBytes) {
    return (16 + length * elementBytes + 7) & -8L;
  }

  /** Returns the length to which an array grows when it must hold {@code needed} elements. */
  public static int grow(int length, int needed) {
    return Math.max(needed, length + (length >> 1));
  }

  /** Returns the size of a column's value, as if nothing else referred to it. */
  public static long of(@Nullable Object value) {
    if (value instanceof String text) {
      return BOX + array(text.length(), 1);
    }
    if (value instanceof ByteString binary) {
      return BOX + array(binary.length(), 1);
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.precision() > 18 ? DECIMAL * 3L : DECIMAL;
    }
    if (value instanceof List<?> list) {
      return BOX + array(list.size(), REFERENCE) + list.stream().mapToLong(Footprint::of).sum();
    }
    return value == null ? 0 : BOX;
  }
}
