package io.asap.accuracy;

import java.util.Comparator;
import java.util.function.BiFunction;

/** Arithmetic on upper bounds. An infinite one says nothing, and so needs no evidence. */
public final class UpperBounds {
  public static final Claim<Double> NONE = Claim.of(Double.POSITIVE_INFINITY);

  private UpperBounds() {}

  /** Returns the better of two bounds on one quantity: a known one first, then the smaller. */
  public static Claim<Double> tighter(Claim<Double> a, Claim<Double> b) {
    int order =
        Comparator.<Claim<Double>, Boolean>comparing(limit -> limit.value().isInfinite())
            .thenComparing(limit -> limit.basis().isRejected())
            .thenComparing(limit -> limit.basis().isOpen())
            .thenComparing(Claim::value)
            .compare(a, b);
    return order <= 0 ? a : b;
  }

  public static Claim<Double> product(Claim<Double> a, Claim<Double> b) {
    return combine(a, b, (x, y) -> x * y);
  }

  public static Claim<Double> sum(Claim<Double> a, Claim<Double> b) {
    return combine(a, b, Double::sum);
  }

  public static Claim<Double> larger(Claim<Double> a, Claim<Double> b) {
    return combine(a, b, Math::max);
  }

  /** Returns a bound that is rejected if it is infinite. */
  public static Claim<Double> finite(Claim<Double> limit, String quantity) {
    return limit.value().isInfinite()
        ? limit.given(limit.basis().failsToShow(quantity + " is bounded"))
        : limit;
  }

  private static Claim<Double> combine(
      Claim<Double> a, Claim<Double> b, BiFunction<Double, Double, Double> function) {
    Claim<Double> result = a.and(b, function);
    return Double.isFinite(result.value()) ? result : NONE;
  }
}
