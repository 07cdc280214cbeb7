package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** Every value as a double, for exact quantiles. */
final class AllNumbers extends AbstractFamily {
  static final AllNumbers INSTANCE = new AllNumbers();

  private AllNumbers() {
    super("all-numbers", Merging.DISJOINT);
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return new ObjectStates<>(Numbers::new);
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    return Footprint.REFERENCE + Footprint.BOX + DoubleBag.bytes(rows);
  }

  private final class Numbers implements ObjectStates.NumericState<Numbers> {
    private final DoubleBag bag = new DoubleBag();

    @Override
    public void add(double value) {
      bag.add(value);
    }

    @Override
    public void merge(Numbers source) {
      bag.addAll(source.bag);
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      return bag.quantile(expect(Statistic.Quantile.class, statistic), context);
    }

    @Override
    public void write(Encoder out) {
      bag.write(out);
    }

    @Override
    public void restore(Decoder in) {
      bag.restore(in);
    }

    @Override
    public long bytes() {
      return Footprint.BOX + bag.bytes();
    }
  }
}
