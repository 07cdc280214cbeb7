package io.asap.series;

import com.google.common.primitives.Doubles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The cumulative counts of a classic histogram, by ascending upper bound. */
final class Buckets {
  /** Neighbouring counts that differ by less than this share differ only by rounding. */
  private static final double ROUNDING = 1e-12;

  private final double[] bounds;
  private final double[] counts;
  private final int last;

  private Buckets(double[] bounds, double[] counts) {
    this.bounds = bounds;
    this.counts = counts;
    this.last = bounds.length - 1;
  }

  /** Reads rows {@code (bound, count)}. Bounds such as "1" and "1.0" make one bucket. */
  static Buckets of(List<?> rows) {
    Map<Double, Double> buckets = new TreeMap<>();
    for (Object row : rows) {
      List<?> bucket = (List<?>) row;
      // Adding zero turns -0 into 0.
      buckets.merge((Double) bucket.get(0) + 0.0, (Double) bucket.get(1), Double::sum);
    }
    return new Buckets(Doubles.toArray(buckets.keySet()), Doubles.toArray(buckets.values()));
  }

  /** Returns the quantile for a fraction from 0 to 1, interpolated within its bucket. */
  double quantile(double fraction) {
    if (!isComplete() || last == 0) {
      return Double.NaN;
    }
    double[] rising = risingCounts();
    if (rising[last] == 0) {
      return Double.NaN;
    }
    double rank = fraction * rising[last];
    int bucket = firstReaching(rising, rank);
    if (bucket == last) {
      return bounds[last - 1];
    }
    if (bucket == 0) {
      return bounds[0] <= 0 ? bounds[0] : bounds[0] * (rank / rising[0]);
    }
    double below = rising[bucket - 1];
    double start = bounds[bucket - 1];
    return start + (bounds[bucket] - start) * ((rank - below) / (rising[bucket] - below));
  }

  /** Returns the estimated share of the observations that lie between two values. */
  double fraction(double lower, double upper) {
    if (!isComplete() || counts[last] == 0 || Double.isNaN(lower) || Double.isNaN(upper)) {
      return Double.NaN;
    }
    double total = counts[last];
    return lower >= upper
        ? 0
        : (Math.min(total, rank(upper)) - Math.min(total, rank(lower))) / total;
  }

  private boolean isComplete() {
    return last >= 0 && bounds[last] == Double.POSITIVE_INFINITY;
  }

  /** Returns the counts with every dip, and every rise that is only rounding, levelled. */
  private double[] risingCounts() {
    double[] rising = counts.clone();
    for (int i = 1; i <= last; i++) {
      double before = rising[i - 1];
      if (rising[i] - before < ROUNDING * (Math.abs(rising[i]) + Math.abs(before))
          || rising[i] < before) {
        rising[i] = before;
      }
    }
    return rising;
  }

  /** Bisects as Prometheus does, so that the two agree even where a count is NaN. */
  private int firstReaching(double[] rising, double rank) {
    int low = 0;
    int high = last;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (rising[middle] >= rank) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** Returns the estimated number of observations up to a value. */
  private double rank(double value) {
    double start = bounds[0] > 0 ? 0 : Double.NEGATIVE_INFINITY;
    double below = 0;
    for (int i = 0; i <= last && value > start; i++) {
      if (value < bounds[i]) {
        // The observations of an unbounded bucket count as lying at its infinite end.
        return start == Double.NEGATIVE_INFINITY
            ? counts[i]
            : below + (counts[i] - below) * (value - start) / (bounds[i] - start);
      }
      start = bounds[i];
      below = counts[i];
    }
    return below;
  }
}
