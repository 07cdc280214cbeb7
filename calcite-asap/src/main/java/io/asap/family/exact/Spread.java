package io.asap.family.exact;

import com.google.common.collect.ImmutableSet;
import io.asap.function.Statistic;

/** Which of the four variances and standard deviations a statistic is. */
record Spread(boolean isSample, boolean isDeviation) {
  static final ImmutableSet<Statistic> STATISTICS =
      ImmutableSet.of(
          Statistic.Plain.VAR_POP,
          Statistic.Plain.VAR_SAMP,
          Statistic.Plain.STDDEV_POP,
          Statistic.Plain.STDDEV_SAMP);

  static Spread of(Statistic statistic) {
    return switch ((Statistic.Plain) statistic) {
      case VAR_POP -> new Spread(false, false);
      case VAR_SAMP -> new Spread(true, false);
      case STDDEV_POP -> new Spread(false, true);
      case STDDEV_SAMP -> new Spread(true, true);
      default -> throw new IllegalArgumentException(statistic + " is not a variance");
    };
  }

  /** Returns the degrees of freedom, by which the sum of squared deviations is divided. */
  long freedom(long count) {
    return isSample ? count - 1 : count;
  }
}
