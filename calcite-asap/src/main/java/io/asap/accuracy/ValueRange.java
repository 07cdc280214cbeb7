package io.asap.accuracy;

import java.util.function.UnaryOperator;

/**
 * Bounds on the values of a column that are neither NULL nor NaN. Each end has its own basis, so a
 * sign does not wait for a declared maximum.
 *
 * @param depth the negative of the lower bound, so that both ends are {@linkplain Limits limits}
 * @param height the upper bound
 */
public record ValueRange(Claim<Double> depth, Claim<Double> height) {
  static final ValueRange ANY = new ValueRange(Limits.NONE, Limits.NONE);
  static final ValueRange NON_NEGATIVE = between(0, Double.POSITIVE_INFINITY);

  static ValueRange between(double low, double high) {
    return new ValueRange(Claim.of(0 - low), Claim.of(high));
  }

  /** Returns the basis for saying that no value is below zero. */
  public Basis nonNegative() {
    return depth.value() <= 0 ? depth.basis() : depth.basis().failsToShow("no value is negative");
  }

  /** Returns the basis for saying that values do not cancel when they are added. */
  Basis oneSigned() {
    return isNonPositive() ? height.basis() : nonNegative();
  }

  /** Returns the largest absolute value. */
  Claim<Double> magnitude() {
    return Limits.larger(depth, height);
  }

  private boolean isNonPositive() {
    return height.value() <= 0 && height.basis().isKnown();
  }

  ValueRange negate() {
    return new ValueRange(/* depth= */ height, /* height= */ depth);
  }

  ValueRange abs() {
    return new ValueRange(Claim.of(0.0), magnitude());
  }

  ValueRange plus(ValueRange other) {
    return new ValueRange(Limits.sum(depth, other.depth), Limits.sum(height, other.height));
  }

  ValueRange times(ValueRange other) {
    Claim<Double> most = Limits.product(magnitude(), other.magnitude());
    Basis signs = oneSigned().and(other.oneSigned());
    if (signs.isRejected()) {
      return new ValueRange(most, most);
    }
    ValueRange unsigned = new ValueRange(new Claim<>(0.0, signs), most);
    return isNonPositive() == other.isNonPositive() ? unsigned : unsigned.negate();
  }

  ValueRange reciprocal() {
    if (depth.value() > 0 && isNonPositive()) {
      return negate().reciprocal().negate();
    } else if (depth.value() > 0) {
      return ANY;
    }
    return new ValueRange(
        depth.map(bound -> 0.0), depth.value() < 0 ? depth.map(bound -> -1 / bound) : Limits.NONE);
  }

  /** Returns the range of a sum of between one and {@code count} of these values. */
  ValueRange summed(Claim<Double> count) {
    UnaryOperator<Claim<Double>> grow =
        end -> end.value() <= 0 && end.basis().isKnown() ? end : Limits.product(end, count);
    return new ValueRange(depth.value() <= 0 ? depth : grow.apply(depth), grow.apply(height));
  }

  /** Returns the range of the larger of two values. */
  ValueRange greatest(ValueRange other) {
    return new ValueRange(Limits.tighter(depth, other.depth), Limits.larger(height, other.height));
  }

  ValueRange least(ValueRange other) {
    return negate().greatest(other.negate()).negate();
  }

  /** Returns the range of values that may come from either. */
  ValueRange or(ValueRange other) {
    return new ValueRange(Limits.larger(depth, other.depth), Limits.larger(height, other.height));
  }

  /** Returns the range of values that lie in both. */
  ValueRange and(ValueRange other) {
    return new ValueRange(Limits.tighter(depth, other.depth), Limits.tighter(height, other.height));
  }

  /** Returns the range once values are rounded, in either direction, to whole numbers or finer. */
  ValueRange rounded() {
    return new ValueRange(depth.map(Math::ceil), height.map(Math::ceil));
  }
}
