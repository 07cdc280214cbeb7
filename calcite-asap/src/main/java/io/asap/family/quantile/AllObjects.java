package io.asap.family.quantile;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.ColumnValues;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.family.UnboundedFamily;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every value as it is, for PERCENTILE_DISC of values that a double cannot hold. */
public final class AllObjects extends UnboundedFamily {
  public AllObjects() {
    super("all-objects", Merging.DISJOINT, Footprint.REFERENCE + Footprint.BOX);
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return isNeeded(statistic, domain);
  }

  /** Returns whether a statistic picks one of the values, which a double may not hold. */
  static boolean isNeeded(Statistic statistic, Domain domain) {
    return statistic instanceof Statistic.Quantile quantile
        && !quantile.interpolated()
        && Ranked.isInRange(quantile)
        && domain.isOrdered()
        && !domain.fitsDouble();
  }

  @Override
  public double nanos(StateStep step) {
    return switch (step) {
      case OPEN -> 32.2;
      case ADD -> 13.1;
      case ADD_ITEM -> 12.8;
      case MERGE -> 35.2;
      case MERGE_ITEM -> 1.6;
      case READ -> 65.3;
      case READ_ITEM -> 19.3;
      default -> 0;
    };
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Bag::new);
  }

  private final class Bag extends Selectable implements SummaryState<Bag> {
    private final List<Object> values = new ArrayList<>();

    @Override
    public void addObject(Object value) {
      values.add(value);
    }

    @Override
    public void merge(Bag source) {
      values.addAll(source.values);
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      Statistic.Quantile quantile = expect(Statistic.Quantile.class, statistic);
      if (quantile.interpolated() || !Ranked.isInRange(quantile)) {
        throw cannotRead(statistic);
      }
      if (values.isEmpty()) {
        return null;
      }
      int rank = (int) Ranked.discreteRank(quantile.fraction(), values.size());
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
}
