package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every value as it is, for PERCENTILE_DISC of values that a double cannot hold. */
final class AllObjects extends UnboundedFamily {
  static final AllObjects INSTANCE = new AllObjects();

  private AllObjects() {
    super("all-objects", Merging.DISJOINT, Footprint.REFERENCE + Footprint.BOX);
  }

  @Override
  public States create(Parameters parameters) {
    return new ObjectStates<>(Bag::new);
  }

  private final class Bag extends Selectable implements ObjectStates.State<Bag> {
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
      return precedes(values.get(left), values.get(right));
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
