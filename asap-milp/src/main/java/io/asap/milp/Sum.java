package io.asap.milp;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A linear expression in the variables of a {@link Program}, built in place. */
final class Sum {
  private final Map<Integer, Double> coefficients = new LinkedHashMap<>();

  Sum plus(double coefficient, int variable) {
    if (coefficient != 0) {
      coefficients.merge(variable, coefficient, (a, b) -> a + b == 0 ? null : a + b);
    }
    return this;
  }

  Sum plus(double factor, Sum other) {
    other.coefficients.forEach((variable, coefficient) -> plus(factor * coefficient, variable));
    return this;
  }

  /** Returns the coefficients that are not zero, by variable. */
  Map<Integer, Double> coefficients() {
    return Collections.unmodifiableMap(coefficients);
  }
}
