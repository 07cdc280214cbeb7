package io.asap.runtime.batch;

import io.asap.series.Labels;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Estimates of heap use, for a JVM with compressed references. */
public final class HeapSizes {
  public static final int REFERENCE = 4;
  public static final int OBJECT = 16;
  public static final int MAP_ENTRY = 48;

  /** How many elements of a list are measured; the rest are taken to be like them. */
  private static final int SAMPLE = 32;

  private HeapSizes() {}

  public static <T> long ofAll(List<T> elements, ToLongFunction<T> size) {
    int measured = Math.min(SAMPLE, elements.size());
    long bytes = 0;
    for (int i = 0; i < measured; i++) {
      bytes += REFERENCE + size.applyAsLong(elements.get(elements.size() / measured * i));
    }
    return measured == 0 ? 0 : bytes * elements.size() / measured;
  }

  /** Returns the size of a row, less its label sets, which belong to their series. */
  public static long ofRow(Object[] row) {
    long bytes = OBJECT + (long) REFERENCE * row.length;
    for (Object value : row) {
      bytes += of(value);
    }
    return bytes;
  }

  /** Returns the size of a row with its label sets, less their text, which belongs to a series. */
  public static long ofDerivedRow(Object[] row) {
    long bytes = ofRow(row);
    for (Object value : row) {
      bytes += value instanceof Labels labels ? ofLabels(labels) : 0;
    }
    return bytes;
  }

  static long ofLabels(Labels labels) {
    return 3 * OBJECT + 2L * REFERENCE * labels.size();
  }

  private static long of(@Nullable Object value) {
    if (value == null || value instanceof Boolean || value instanceof Labels) {
      return 0;
    } else if (value instanceof String text) {
      return 40L + text.length();
    } else if (value instanceof List<?> list) {
      return 2 * OBJECT + ofAll(list, HeapSizes::of);
    }
    return value instanceof BigDecimal ? 40 : OBJECT;
  }
}
