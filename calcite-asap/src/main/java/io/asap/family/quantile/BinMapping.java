package io.asap.family.quantile;

import com.datadoghq.sketch.ddsketch.mapping.CubicallyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;

/**
 * Numbers every double's bin, in the order of the values, so that a bin's estimate is within a
 * relative error of everything in it.
 *
 * <pre>
 * NaN | -Inf, huge | indexed | tiny | 0 | tiny | indexed | huge, +Inf
 * </pre>
 *
 * <p>The library indexes all but the ends of the range of doubles. There a bin is a magnitude's
 * leading bits, which are finer than any listed error and hold zero and infinity exactly.
 */
final class BinMapping {
  /** Keeps the exponent and 12 bits of the fraction: 23 bits, and an error below 0.00025. */
  private static final int DROPPED_BITS = 40;

  private static final int ZONE = 1 << 23;
  private static final int INDEX_ZERO = 2 * ZONE;
  private static final int FIRST_HUGE = 3 * ZONE;
  private static final int NAN = -4 * ZONE;

  /** Makes subnormal values normal, so that their leading bits are significant. */
  private static final double MAGNIFIER = 0x1p64;

  /** Leaves room for rounding in the mapping and in the interpolation. */
  private static final double MARGIN = 1e-9;

  private final double relativeError;
  private final IndexMapping mapping;
  private final double least;
  private final double greatest;

  BinMapping(double relativeError) {
    this.relativeError = relativeError;
    mapping = new CubicallyInterpolatedMapping(relativeError - MARGIN);
    // A bin's estimate is computed from its edges, so they must be indexable too.
    least = mapping.minIndexableValue() * 2;
    greatest = mapping.maxIndexableValue() / 2;
  }

  double relativeError() {
    return relativeError;
  }

  int bin(double value) {
    double magnitude = Math.abs(value);
    int bin;
    if (magnitude >= least && magnitude <= greatest) {
      bin = INDEX_ZERO + mapping.index(magnitude);
    } else if (magnitude < least) {
      bin = leadingBits(magnitude * MAGNIFIER);
    } else if (magnitude > greatest) {
      bin = FIRST_HUGE + leadingBits(magnitude);
    } else {
      return NAN;
    }
    return value < 0 ? -bin : bin;
  }

  double estimate(int bin) {
    if (bin < 0) {
      return bin == NAN ? Double.NaN : -estimate(-bin);
    }
    if (bin < ZONE) {
      return fromLeadingBits(bin) / MAGNIFIER;
    }
    return bin < FIRST_HUGE ? mapping.value(bin - INDEX_ZERO) : fromLeadingBits(bin - FIRST_HUGE);
  }

  private static int leadingBits(double magnitude) {
    return (int) (Double.doubleToRawLongBits(magnitude) >>> DROPPED_BITS);
  }

  private static double fromLeadingBits(int bits) {
    return Double.longBitsToDouble((long) bits << DROPPED_BITS);
  }
}
