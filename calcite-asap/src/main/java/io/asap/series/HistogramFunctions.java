package io.asap.series;

import static java.util.Objects.requireNonNull;

import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import java.util.List;
import org.apache.calcite.sql.type.SqlTypeTransforms;

/**
 * The functions over a classic histogram, whose buckets are series that differ in one label. They
 * take the buckets as {@link Statistic.Collect} gives the rows {@code (bound, count)}.
 */
public final class HistogramFunctions {
  /** The label that holds a bucket's upper bound. */
  public static final String BOUND_LABEL = "le";

  /** {@code BUCKET_BOUND(labels)}: the upper bound, or NULL if the series is not a bucket. */
  public static final JavaFunction BOUND =
      new JavaFunction(
          "BUCKET_BOUND",
          FloatFunctions.DOUBLE.andThen(SqlTypeTransforms.FORCE_NULLABLE),
          literals ->
              arguments -> {
                String bound = ((Labels) requireNonNull(arguments[0])).get(BOUND_LABEL);
                return bound == null ? null : FloatText.parse(bound);
              });

  /** {@code HISTOGRAM_QUANTILE(buckets, fraction)}. */
  public static final JavaFunction QUANTILE =
      new JavaFunction(
          "HISTOGRAM_QUANTILE",
          FloatFunctions.DOUBLE,
          literals ->
              arguments ->
                  arguments[0] instanceof List<?> rows && arguments[1] instanceof Double fraction
                      ? RankFunctions.quantile(fraction, Buckets.of(rows)::quantile)
                      : null);

  /** {@code HISTOGRAM_FRACTION(buckets, lower, upper)}. */
  public static final JavaFunction FRACTION =
      new JavaFunction(
          "HISTOGRAM_FRACTION",
          FloatFunctions.DOUBLE,
          literals ->
              arguments ->
                  arguments[0] instanceof List<?> rows
                          && arguments[1] instanceof Double lower
                          && arguments[2] instanceof Double upper
                      ? Buckets.of(rows).fraction(lower, upper)
                      : null);

  private HistogramFunctions() {}
}
