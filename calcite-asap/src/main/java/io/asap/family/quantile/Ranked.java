package io.asap.family.quantile;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Numbers that can be looked up by rank, exactly or not, and so give quantiles. NaN is first. */
interface Ranked {
  long count();

  /** Returns the number of a rank, counted from zero. */
  double at(long rank);

  /** Returns the number of the next rank. It is called only straight after {@code at(rank)}. */
  default double after(long rank) {
    return at(rank + 1);
  }

  /** Returns the point a share {@code weight} of the way between two neighbouring numbers. */
  default double interpolate(double lower, double upper, double weight, ReadContext context) {
    return between(lower, upper, weight);
  }

  default @Nullable Double quantile(Statistic.Quantile quantile, ReadContext context) {
    long count = count();
    double fraction = quantile.fraction();
    if (count == 0) {
      return null;
    }
    if (!isInRange(quantile)) {
      return fraction * Double.POSITIVE_INFINITY;
    }
    if (!quantile.interpolated()) {
      return at(discreteRank(fraction, count));
    }
    double position = fraction * (count - 1);
    long rank = Math.min((long) position, count - 1);
    double lower = at(rank);
    if (quantile.stopsAtRank() && position == (double) rank) {
      return lower;
    }
    double upper = rank + 1 < count ? after(rank) : lower;
    return interpolate(lower, upper, position - rank, context);
  }

  static boolean isInRange(Statistic.Quantile quantile) {
    return quantile.fraction() >= 0 && quantile.fraction() <= 1;
  }

  /** Interpolates as Prometheus does, for which an infinity of no weight still gives NaN. */
  static double between(double lower, double upper, double weight) {
    return lower == upper && Double.isFinite(lower) ? lower : lower * (1 - weight) + upper * weight;
  }

  /** Returns PERCENTILE_DISC's rank. It is found in decimal: in binary, 0.07 × 100 exceeds 7. */
  static long discreteRank(double fraction, long count) {
    BigDecimal position = BigDecimal.valueOf(fraction).multiply(BigDecimal.valueOf(count));
    return Math.max(0, position.setScale(0, RoundingMode.CEILING).longValue() - 1);
  }
}
