package io.asap.cost;

import java.util.function.DoubleUnaryOperator;

/**
 * The values of a column. The one of rank r is as frequent as r to the power of minus the skew.
 *
 * @param count how many there are; infinite if there is no bound but the rows
 * @param skew 0 if all are equally frequent, and 1 for Zipf's law
 */
public record Cardinality(double count, double skew) {
  static final Cardinality UNKNOWN = even(Double.POSITIVE_INFINITY);

  /** Ranks are summed in blocks, each this much wider than the last. */
  private static final double GROWTH = 1.25;

  private static final double MOST_SKEW = 3;

  static Cardinality even(double count) {
    return new Cardinality(count, 0);
  }

  /** Returns the values of which only so many occur in some rows drawn at random. */
  public static Cardinality fitted(double count, double rows, double occurring) {
    double low = 0;
    for (double step = MOST_SKEW / 2; step > 0.01; step /= 2) {
      low += new Cardinality(count, low + step).drawn(rows) > occurring ? step : 0;
    }
    return new Cardinality(count, low);
  }

  boolean isBounded() {
    return Double.isFinite(count);
  }

  /** Returns how many of the values occur in some rows, for each that would without skew. */
  double thinning(double rows) {
    return skew == 0 || !isBounded() || rows <= 0 ? 1 : drawn(rows) / even(count).drawn(rows);
  }

  /** Returns how many values are expected in some rows drawn at random. */
  private double drawn(double rows) {
    double total = sumOverRanks(weight -> weight);
    return sumOverRanks(weight -> -Math.expm1(-rows * weight / total));
  }

  private double sumOverRanks(DoubleUnaryOperator ofWeight) {
    double sum = 0;
    for (double before = 0, last; before < count; before = last) {
      last = Math.min(count, Math.floor(before * GROWTH) + 1);
      sum += (last - before) * ofWeight.applyAsDouble(Math.pow((before + 1 + last) / 2, -skew));
    }
    return sum;
  }
}
