package io.asap.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the rows of two answers that are equal in some columns, whatever their order.
 *
 * @param pairs each an actual row and its expected one
 */
record RowMatching(
    List<RowPair> pairs, List<@Nullable Object[]> extra, List<@Nullable Object[]> missing) {
  /**
   * Reordering a sum moves it by about this share at most, or by this much if it cancels to zero.
   */
  private static final double RELATIVE_TOLERANCE = 1e-9;

  private static final double ABSOLUTE_TOLERANCE = 1e-12;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record RowPair(@Nullable Object[] actual, @Nullable Object[] expected) {}

  static RowMatching of(
      List<@Nullable Object[]> actual, List<@Nullable Object[]> expected, List<Integer> columns) {
    // Floating values cannot be hashed with a tolerance. Sorted, their partner is nearly always
    // first.
    Map<List<Object>, Deque<@Nullable Object[]>> unmatched = new LinkedHashMap<>();
    for (@Nullable Object[] row : sorted(expected, columns)) {
      unmatched.computeIfAbsent(key(row, columns), key -> new ArrayDeque<>()).add(row);
    }
    List<RowPair> pairs = new ArrayList<>();
    List<@Nullable Object[]> extra = new ArrayList<>();
    for (@Nullable Object[] row : sorted(actual, columns)) {
      Iterator<@Nullable Object[]> partners =
          unmatched.getOrDefault(key(row, columns), new ArrayDeque<>(0)).iterator();
      boolean paired = false;
      while (!paired && partners.hasNext()) {
        @Nullable Object[] partner = partners.next();
        paired = columns.stream().allMatch(column -> same(row[column], partner[column]));
        if (paired) {
          partners.remove();
          pairs.add(new RowPair(row, partner));
        }
      }
      if (!paired) {
        extra.add(row);
      }
    }
    return new RowMatching(
        pairs, extra, ImmutableList.copyOf(Iterables.concat(unmatched.values())));
  }

  /** Returns whether two values are equal up to the reordering of floating-point operations. */
  static boolean same(@Nullable Object a, @Nullable Object b) {
    if (isFloating(a) && b instanceof Number y && a instanceof Number x) {
      double difference = Math.abs(x.doubleValue() - y.doubleValue());
      return Double.compare(x.doubleValue(), y.doubleValue()) == 0
          || (Double.isFinite(difference)
              && difference <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * Math.abs(y.doubleValue()));
    }
    return hashable(a).equals(hashable(b));
  }

  private static List<Object> key(@Nullable Object[] row, List<Integer> columns) {
    return columns.stream()
        .map(column -> isFloating(row[column]) ? Double.class : hashable(row[column]))
        .toList();
  }

  private static Object hashable(@Nullable Object value) {
    return value instanceof BigDecimal decimal
        ? decimal.stripTrailingZeros()
        : Optional.ofNullable(value);
  }

  private static boolean isFloating(@Nullable Object value) {
    return value instanceof Double || value instanceof Float;
  }

  /**
   * Sorts by the given columns' numbers and then by all, so that rows with equal keys pair by size.
   */
  private static List<@Nullable Object[]> sorted(
      List<@Nullable Object[]> rows, List<Integer> columns) {
    int width = rows.isEmpty() ? 0 : rows.get(0).length;
    Comparator<@Nullable Object[]> order = Comparator.comparingInt(row -> row.length);
    for (int column : Iterables.concat(columns, ImmutableBitSet.range(width))) {
      order =
          order.thenComparingDouble(
              row -> row[column] instanceof Number number ? number.doubleValue() : 0);
    }
    return rows.stream().sorted(order).toList();
  }
}
