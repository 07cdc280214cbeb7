package io.asap.accuracy;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Doubles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import org.apiguardian.api.API;

/** A promise that each value is within {@code error}, except with {@code failureProbability}. */
@API(status = API.Status.STABLE)
public record Guarantee(ErrorMetric metric, double error, double failureProbability) {
  @API(status = API.Status.INTERNAL)
  public static final Guarantee EXACT = new Guarantee(ErrorMetric.EXACT, 0, 0);

  public Guarantee {
    checkArgument(error >= 0 && failureProbability >= 0, "a bound cannot be negative");
  }

  public boolean isExact() {
    return metric == ErrorMetric.EXACT;
  }

  @Override
  public String toString() {
    return isExact() ? "exact" : metric + " ε=" + brief(error) + " δ=" + brief(failureProbability);
  }

  /** Returns it for people, as in {@code within 1%, 99 times in 100}, and never overstates it. */
  @API(status = API.Status.INTERNAL)
  public String inWords() {
    String percent = roundedUp(100 * error, 3) + "%";
    return switch (metric) {
      case EXACT -> "exact";
      case ABSOLUTE -> "within ±" + roundedUp(error, 3) + ", " + howOften();
      case RELATIVE -> "within " + percent + ", " + howOften();
      case RANK -> "within " + percent + " in rank, " + howOften();
      case FREQUENCY -> "within " + percent + " of the total, " + howOften();
    };
  }

  private String howOften() {
    if (failureProbability == 0) {
      return "always";
    }
    BigDecimal misses =
        new BigDecimal(roundedUp(Doubles.constrainToRange(failureProbability, 1e-9, 1), 2));
    BigDecimal tries = BigDecimal.TEN.pow(Math.max(2, misses.scale()));
    return String.format(
        Locale.ROOT, "%,.0f times in %,.0f", tries.subtract(misses.multiply(tries)), tries);
  }

  /** The last digits of a double are noise, which must not round 0.07 up to 0.0701. */
  private static String roundedUp(double number, int digits) {
    return Double.isFinite(number)
        ? new BigDecimal(number, new MathContext(12))
            .round(new MathContext(digits, RoundingMode.UP))
            .stripTrailingZeros()
            .toPlainString()
        : Double.toString(number);
  }

  /** Writes a number with three significant digits. */
  @API(status = API.Status.INTERNAL)
  public static String brief(double number) {
    return Double.isFinite(number)
        ? new BigDecimal(number, new MathContext(3)).stripTrailingZeros().toPlainString()
        : Double.toString(number);
  }
}
