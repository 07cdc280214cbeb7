package io.asap.accuracy;

import java.util.Locale;
import org.apiguardian.api.API;

/** What an error ε measures. */
@API(status = API.Status.STABLE)
public enum ErrorMetric {
  /** No error beyond the reordering of floating-point operations. */
  EXACT,
  /** The answer is within ε of the true value. */
  ABSOLUTE,
  /** The answer is within ε times the true value's magnitude. */
  RELATIVE,
  /** The answer is a value whose rank is within ε of the quantile asked for. */
  RANK,
  /** The answer is within ε times the total weight of its partition. */
  FREQUENCY;

  /** Returns whether it bounds a value by itself, so that arithmetic can carry it. */
  @API(status = API.Status.INTERNAL)
  public boolean boundsValue() {
    return this == ABSOLUTE || this == RELATIVE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
