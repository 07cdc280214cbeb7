package io.asap.normalize;

import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The values of one group or window frame. It is public only for the code that Calcite writes. */
public final class PercentileState implements ReadContext {
  private final States values;
  private final Statistic quantile;

  public PercentileState(String family, double fraction, boolean interpolated) {
    values = Families.named(family).orElseThrow().create(Parameters.NONE);
    values.ensureCapacity(1);
    quantile = new Statistic.Quantile(fraction, interpolated, interpolated);
  }

  public void add(Object value) {
    values.addObject(0, 0, value);
  }

  public @Nullable Number read() {
    return (Number) values.read(0, quantile, this);
  }

  @Override
  public long evaluationTime() {
    throw new IllegalStateException("a percentile does not depend on the time");
  }

  @Override
  public void warn(String message) {
    throw new IllegalStateException("an exact percentile has nothing to warn of: " + message);
  }
}
