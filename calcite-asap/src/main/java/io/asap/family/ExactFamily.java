package io.asap.family;

import io.asap.function.Statistic;

/** A family whose answers are exact, up to the order of floating-point operations. */
public interface ExactFamily extends Family {
  /** Returns whether it is the one family that computes a statistic of such values. */
  boolean computes(Statistic statistic, Domain domain);
}
