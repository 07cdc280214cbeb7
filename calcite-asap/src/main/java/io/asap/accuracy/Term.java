package io.asap.accuracy;

/**
 * One term of an error contract: an output column errs by at most {@code factor} (β) times the
 * error of an input column, provided that error is at most {@code cap}.
 *
 * @param values how many values of the input column one output value reads, which multiplies the
 *     failure probability; infinite when unknown, so that only an input that never fails will do
 */
public record Term(int input, int column, double factor, double cap, double values) {
  public static Term copy(int input, int column) {
    return new Term(input, column, 1, Double.POSITIVE_INFINITY, 1);
  }

  public Term times(double scale) {
    return new Term(input, column, factor * scale, cap, values);
  }

  public Term cappedAt(double limit) {
    return new Term(input, column, factor, Math.min(cap, limit), values);
  }

  public Term over(double count) {
    return new Term(input, column, factor, cap, values * count);
  }
}
