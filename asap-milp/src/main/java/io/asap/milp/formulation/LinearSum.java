package io.asap.milp.formulation;

import java.util.Map;
import java.util.TreeMap;

/** A weighted sum of variables, by their numbers. Its methods change it. */
final class LinearSum {
  final Map<Integer, Double> weights = new TreeMap<>();

  static LinearSum of(double weight, int variable) {
    return new LinearSum().plus(weight, variable);
  }

  LinearSum plus(double weight, int variable) {
    if (weight != 0) {
      weights.merge(variable, weight, (a, b) -> a + b == 0 ? null : a + b);
    }
    return this;
  }

  LinearSum plus(double weight, LinearSum other) {
    other.weights.forEach((variable, own) -> plus(weight * own, variable));
    return this;
  }
}
