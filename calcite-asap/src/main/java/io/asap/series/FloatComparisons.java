package io.asap.series;

import io.asap.function.JavaFunction;
import org.apache.calcite.sql.type.ReturnTypes;

/** IEEE 754 comparisons: unlike in Calcite, NaN is unequal to everything. NULL gives false. */
public final class FloatComparisons {
  public static final JavaFunction EQUAL = comparison("EQ", (a, b) -> a == b);
  public static final JavaFunction NOT_EQUAL = comparison("NE", (a, b) -> a != b);
  public static final JavaFunction LESS = comparison("LT", (a, b) -> a < b);
  public static final JavaFunction LESS_OR_EQUAL = comparison("LE", (a, b) -> a <= b);
  public static final JavaFunction GREATER = comparison("GT", (a, b) -> a > b);
  public static final JavaFunction GREATER_OR_EQUAL = comparison("GE", (a, b) -> a >= b);

  private FloatComparisons() {}

  private static JavaFunction comparison(String name, JavaFunction.Relation relation) {
    return new JavaFunction("FLOAT_" + name, ReturnTypes.BOOLEAN_NOT_NULL, literals -> relation);
  }
}
