package io.asap.family.quantile;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;

/**
 * A read of quantile sketches whose bound rests on a declared least density of the values.
 *
 * @param warning what to say if a sketch shows that they are sparser
 */
public record DensityCheck(ReadContext base, double leastDensity, String warning)
    implements ReadContext {
  /**
   * An estimate and its neighbour one error away may each be an error off, so up to three errors of
   * rank lie between them.
   */
  private static final int ERRORS_APART = 3;

  @Override
  public long evaluationTime() {
    return base.evaluationTime();
  }

  @Override
  public void warn(String message) {
    base.warn(message);
  }

  /** Warns if the values on either side of an estimate are further away than the density allows. */
  void inspect(Ranked sketch, Statistic.Quantile quantile, double estimate, double rankError) {
    long last = sketch.count() - 1;
    for (double side : new double[] {-rankError, rankError}) {
      long rank = Math.max(0, Math.min(last, Math.round((quantile.fraction() + side) * last)));
      if (Math.abs(sketch.at(rank) - estimate) > ERRORS_APART * rankError / leastDensity) {
        warn(warning);
      }
    }
  }
}
