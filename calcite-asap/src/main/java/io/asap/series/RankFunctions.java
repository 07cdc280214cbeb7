package io.asap.series;

import io.asap.function.EvaluationException;
import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeTransforms;

/** Quantiles and top-k limits whose parameter is known only at evaluation time. */
public final class RankFunctions {
  /**
   * {@code QUANTILE_OF(rows, fraction)}: the {@link Statistic.Quantile} of the values that {@link
   * Statistic.Collect} gives, or NULL if there are none.
   */
  public static final JavaFunction QUANTILE =
      new JavaFunction(
          "QUANTILE_OF",
          FloatFunctions.DOUBLE.andThen(SqlTypeTransforms.FORCE_NULLABLE),
          literals ->
              arguments ->
                  arguments[0] instanceof List<?> rows
                          && !rows.isEmpty()
                          && arguments[1] instanceof Double fraction
                      ? quantile(fraction, valid -> interpolate(rows, valid))
                      : null);

  /** {@code CHECKED_LIMIT(k)}: k, but the evaluation fails if it cannot be a number of series. */
  public static final JavaFunction CHECKED_LIMIT =
      new JavaFunction(
          "CHECKED_LIMIT",
          ReturnTypes.ARG0,
          literals -> arguments -> arguments[0] instanceof Double k ? checkLimit(k) : null);

  private RankFunctions() {}

  /** Returns k, or throws an {@link EvaluationException} if it cannot be a number of series. */
  public static double checkLimit(double k) {
    if (Double.isNaN(k) || k >= 0x1p63) {
      throw new EvaluationException(
          "the k of topk or bottomk must be a number below 2^63, but is " + FloatText.format(k));
    }
    return k;
  }

  /** Reads a quantile if the fraction lies from 0 to 1, and gives PromQL's answer if not. */
  static double quantile(double fraction, DoubleUnaryOperator reader) {
    if (fraction >= 0 && fraction <= 1) {
      return reader.applyAsDouble(fraction);
    }
    return fraction * Double.POSITIVE_INFINITY;
  }

  private static double interpolate(List<?> rows, double fraction) {
    double[] values =
        rows.stream().mapToDouble(row -> (Double) ((List<?>) row).get(0)).sorted().toArray();
    // Java sorts NaN last and PromQL first, so ranks are counted from the first NaN.
    int numbers = (int) Arrays.stream(values).filter(value -> !Double.isNaN(value)).count();
    double rank = fraction * (values.length - 1);
    int lower = (int) rank;
    int upper = Math.min(lower + 1, values.length - 1);
    double weight = rank - lower;
    return values[(numbers + lower) % values.length] * (1 - weight)
        + values[(numbers + upper) % values.length] * weight;
  }
}
