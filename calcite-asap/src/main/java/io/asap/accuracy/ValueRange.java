package io.asap.accuracy;

import java.util.function.UnaryOperator;

/**
 * Bounds on the values of a column that are neither NULL nor NaN. Each end has its own basis, so a
 * sign does not wait for a declared maximum.
 *
 * @param depth the negative of the lower bound, so that both ends are {@linkplain UpperBounds
 *     limits}
 * @param height the upper bound
 */
public record ValueRange(Claim<Double> depth, Claim<Double> height) {
  public static final ValueRange ANY = new ValueRange(UpperBounds.NONE, UpperBounds.NONE);
  public static final ValueRange NON_NEGATIVE = between(0, Double.POSITIVE_INFINITY);

  public static ValueRange between(double low, double high) {
    return new ValueRange(Claim.of(0 - low), Claim.of(high));
  }

  /** Returns the basis for saying that no value is below zero. */
  public Basis nonNegative() {
    return depth.value() <= 0 ? depth.basis() : depth.basis().failsToShow("no value is negative");
  }

  /** Returns the basis for saying that values do not cancel when they are added. */
  public Basis oneSigned() {
    return isNonPositive() ? height.basis() : nonNegative();
  }

  /** Returns the largest absolute value. */
  public Claim<Double> magnitude() {
    return UpperBounds.larger(depth, height);
  }

  private boolean isNonPositive() {
    return height.value() <= 0 && height.basis().isKnown();
  }

  public ValueRange negate() {
    return new ValueRange(/* depth= */ height, /* height= */ depth);
  }

  public ValueRange abs() {
    return new ValueRange(Claim.of(0.0), magnitude());
  }

  public ValueRange plus(ValueRange other) {
    return new ValueRange(
        UpperBounds.sum(depth, other.depth), UpperBounds.sum(height, other.height));
  }

  public ValueRange times(ValueRange other) {
    Claim<Double> most = UpperBounds.product(magnitude(), other.magnitude());
    Basis signs = oneSigned().and(other.oneSigned());
    if (signs.isRejected()) {
      return new ValueRange(most, most);
    }
    ValueRange unsigned = new ValueRange(new Claim<>(0.0, signs), most);
    return isNonPositive() == other.isNonPositive() ? unsigned : unsigned.negate();
  }

  public ValueRange reciprocal() {
    if (depth.value() > 0 && isNonPositive()) {
      return negate().reciprocal().negate();
    } else if (depth.value() > 0) {
      return ANY;
    }
    return new ValueRange(
        depth.map(bound -> 0.0),
        depth.value() < 0 ? depth.map(bound -> -1 / bound) : UpperBounds.NONE);
  }

  /** Returns the range of a sum of between one and {@code count} of these values. */
  public ValueRange summed(Claim<Double> count) {
    UnaryOperator<Claim<Double>> grow =
        end -> end.value() <= 0 && end.basis().isKnown() ? end : UpperBounds.product(end, count);
    return new ValueRange(depth.value() <= 0 ? depth : grow.apply(depth), grow.apply(height));
  }

  /** Returns the range of the larger of two values. */
  public ValueRange greatest(ValueRange other) {
    return new ValueRange(
        UpperBounds.tighter(depth, other.depth), UpperBounds.larger(height, other.height));
  }

  public ValueRange least(ValueRange other) {
    return negate().greatest(other.negate()).negate();
  }

  /** Returns the range of values that may come from either. */
  public ValueRange or(ValueRange other) {
    return new ValueRange(
        UpperBounds.larger(depth, other.depth), UpperBounds.larger(height, other.height));
  }

  /** Returns the range of values that lie in both. */
  public ValueRange and(ValueRange other) {
    return new ValueRange(
        UpperBounds.tighter(depth, other.depth), UpperBounds.tighter(height, other.height));
  }

  /** Returns the range once values are rounded, in either direction, to whole numbers or finer. */
  public ValueRange rounded() {
    return new ValueRange(depth.map(Math::ceil), height.map(Math::ceil));
  }
}
