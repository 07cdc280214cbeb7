package io.asap.tests.optimizer;

import java.util.Comparator;
import java.util.List;

/** A true value, and the magnitude against which floating-point reordering is judged. */
record Expected(Double value, double scale) {
  static final Expected NULL = new Expected(null, 0);

  static Expected exactly(double value) {
    return new Expected(value, 0);
  }

  static Expected sum(List<Double> values) {
    double sum = values.stream().reduce(0.0, Double::sum);
    return new Expected(sum, values.stream().mapToDouble(Math::abs).filter(Double::isFinite).sum());
  }

  static Expected average(List<Double> values) {
    Expected sum = sum(values);
    return new Expected(sum.value / values.size(), sum.scale / values.size());
  }

  /** NaN is the extreme only of NaNs. */
  static Expected extreme(List<Double> values, Comparator<Double> order) {
    return exactly(values.stream().filter(value -> !value.isNaN()).max(order).orElse(Double.NaN));
  }

  boolean matches(Object actual) {
    if (value == null || actual == null) {
      return value == null && actual == null;
    }
    double number = ((Number) actual).doubleValue();
    return Double.compare(value, number) == 0
        || (Double.isFinite(value) && Math.abs(value - number) <= 1e-9 * scale);
  }
}
