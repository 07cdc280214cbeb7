package io.asap.accuracy;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.MathContext;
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

  /** Writes a number with three significant digits. */
  @API(status = API.Status.INTERNAL)
  public static String brief(double number) {
    return Double.isFinite(number)
        ? new BigDecimal(number, new MathContext(3)).stripTrailingZeros().toPlainString()
        : Double.toString(number);
  }
}
