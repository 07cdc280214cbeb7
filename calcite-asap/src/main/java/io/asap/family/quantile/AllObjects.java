package io.asap.family.quantile;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.ColumnValues;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every value as it is, for PERCENTILE_DISC of values that a double cannot hold. */
public final class AllObjects extends Selectable implements SummaryState<AllObjects> {
  private final List<Object> values = new ArrayList<>();

  /** Returns whether a statistic picks one of the values. */
  public static boolean answers(Statistic statistic) {
    return statistic instanceof Statistic.Quantile quantile
        && !quantile.interpolated()
        && Ranked.isInRange(quantile);
  }

  @Override
  public void addObject(Object value) {
    values.add(value);
  }

  @Override
  public void merge(AllObjects source) {
    values.addAll(source.values);
  }

  @Override
  public @Nullable Object read(Statistic statistic, ReadContext context) {
    if (!answers(statistic)) {
      throw AbstractFamily.cannotRead(statistic);
    }
    if (values.isEmpty()) {
      return null;
    }
    int rank =
        (int) Ranked.discreteRank(((Statistic.Quantile) statistic).fraction(), values.size());
    select(0, values.size() - 1, rank);
    return values.get(rank);
  }

  @Override
  boolean less(int left, int right) {
    return ColumnValues.precedes(values.get(left), values.get(right));
  }

  @Override
  void swap(int left, int right) {
    Collections.swap(values, left, right);
  }

  @Override
  public void write(Encoder out) {
    out.writeValues(values);
  }

  @Override
  public void restore(Decoder in) {
    in.readEach(() -> values.add(in.readValue(Object.class)));
  }

  @Override
  public long bytes() {
    return Footprint.OBJECT + Footprint.of(values);
  }
}
