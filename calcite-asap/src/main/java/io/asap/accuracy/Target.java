package io.asap.accuracy;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import org.apiguardian.api.API;

/**
 * The accuracy that a query asks of each value it returns.
 *
 * @param exactMembership whether a top-k must return the true k items, whatever their scores' error
 */
@API(status = API.Status.STABLE)
public record Target(
    ErrorMetric metric,
    double error,
    double failureProbability,
    @API(status = API.Status.INTERNAL) boolean exactMembership) {
  public static final Target EXACT = new Target(ErrorMetric.EXACT, 0, 0, false);

  @API(status = API.Status.INTERNAL)
  public Target {
    if (metric == ErrorMetric.EXACT) {
      checkArgument(error == 0 && failureProbability == 0, "an exact target has no error");
    } else {
      checkArgument(
          error > 0 && error < (metric == ErrorMetric.ABSOLUTE ? Double.POSITIVE_INFINITY : 1),
          "%s error must be above 0%s, but is %s; write exact for no error",
          metric,
          metric == ErrorMetric.ABSOLUTE ? "" : " and below 1",
          error);
      checkArgument(
          failureProbability >= 0 && failureProbability < 1,
          "confidence must be above 0 and at most 1");
    }
    checkArgument(
        !exactMembership || metric == ErrorMetric.FREQUENCY,
        "membership applies only to a frequency target");
  }

  /** Returns a target with the default confidence of 0.99. */
  public static Target of(ErrorMetric metric, double error) {
    return new Target(metric, error, 0.01, false);
  }

  public Target withConfidence(double confidence) {
    checkArgument(confidence > 0 && confidence <= 1, "confidence must be above 0 and at most 1");
    // In decimal, so that 0.99 gives exactly the 0.01 that the families list.
    double failure = BigDecimal.ONE.subtract(BigDecimal.valueOf(confidence)).doubleValue();
    return new Target(metric, error, failure, exactMembership);
  }

  public Target withExactMembership() {
    return new Target(metric, error, failureProbability, true);
  }

  public boolean isMetBy(Guarantee guarantee) {
    return guarantee.isExact()
        || (guarantee.metric() == metric
            && guarantee.error() <= error
            && guarantee.failureProbability() <= failureProbability);
  }

  /** Returns it in the words of {@link Guarantee#inWords}. */
  @API(status = API.Status.INTERNAL)
  public String inWords() {
    return new Guarantee(metric, error, failureProbability).inWords();
  }

  @Override
  public String toString() {
    return new Guarantee(metric, error, failureProbability).toString();
  }
}
