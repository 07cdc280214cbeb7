package io.asap.function;

import org.apache.calcite.rel.RelFieldCollation;
import org.jspecify.annotations.Nullable;

/** The one order of SQL's values, in comparisons, sorts and frames. NaN is the greatest number. */
public final class SqlOrder {
  private SqlOrder() {}

  /** Compares doubles. NaN equals itself, and -0.0 equals 0.0. */
  public static int compare(double first, double second) {
    return Double.compare(first + 0.0, second + 0.0);
  }

  /** Compares two values of one type, in Calcite's internal form. */
  @SuppressWarnings("unchecked") // The values of one type are of one comparable class.
  public static int compare(Object first, Object second) {
    return first instanceof Double || first instanceof Float
        ? compare(((Number) first).doubleValue(), ((Number) second).doubleValue())
        : Integer.signum(((Comparable<Object>) first).compareTo(second));
  }

  /** Compares two values as a sort key does. */
  public static int compare(
      @Nullable Object first, @Nullable Object second, RelFieldCollation key) {
    if (first == null || second == null) {
      int nullsLast = Boolean.compare(first == null, second == null);
      RelFieldCollation.NullDirection nulls =
          key.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
              ? key.direction.defaultNullDirection()
              : key.nullDirection;
      return nulls == RelFieldCollation.NullDirection.FIRST ? -nullsLast : nullsLast;
    }
    return key.direction.isDescending() ? compare(second, first) : compare(first, second);
  }
}
