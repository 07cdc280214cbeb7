package io.asap.family;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Summarized;
import io.asap.function.Statistic;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apiguardian.api.API;

/**
 * A family whose answers are approximate, within a bound that its size sets. The planner promises
 * users exactly that bound, and offers the family in every window and roll-up that its {@linkplain
 * #merging merging} allows.
 *
 * <p>Register one of your own with {@code Planner.withFamily}, or name its class in {@code
 * META-INF/services/io.asap.family.SketchFamily}. A plan file, a data folder and a Flink job find
 * it again by name, so they need the second way.
 */
@API(status = API.Status.STABLE)
public interface SketchFamily extends Family {
  /** Returns the sizes on offer, from the least to the most accurate. */
  List<Parameters> sizes();

  /** Returns the metric in which its bounds are stated. */
  ErrorMetric metric();

  /** Returns whether it can estimate a statistic of an argument of some type. */
  boolean answers(Statistic statistic, RelDataType argumentType);

  /** Returns the readouts on offer for a statistic that it answers, which differ in their bound. */
  default List<Statistic> readouts(Statistic statistic) {
    return List.of(statistic);
  }

  /** Returns the bound on one value read from a state of a listed size. */
  Guarantee bound(Parameters parameters, Statistic statistic);

  /**
   * Returns the same bound with the evidence that it needs. A family whose bound depends on the
   * data overrides this, and builds its claim from those of the facts that it is given.
   */
  @API(status = API.Status.INTERNAL)
  default Claim<Guarantee> bound(Parameters parameters, Statistic statistic, Summarized data) {
    return Claim.of(bound(parameters, statistic));
  }
}
