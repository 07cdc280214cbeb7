package io.asap.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures approximate values in one error metric. */
@FunctionalInterface
interface ErrorMeasure {
  /** Returns the error of a value, given the same cell of the {@linkplain #reference reference}. */
  double error(double value, double reference);

  /** Returns the rows that an answer is measured against, given the baseline's. */
  default List<@Nullable Object[]> reference(Evaluation actual, Evaluation exact) {
    return exact.rows();
  }

  /** Returns whether the reference holds the true values, so that one equal to it has no error. */
  default boolean hasTrueValues() {
    return true;
  }
}
