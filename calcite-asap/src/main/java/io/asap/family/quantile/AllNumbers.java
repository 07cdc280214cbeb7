package io.asap.family.quantile;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.Domain;
import io.asap.family.ExactFamily;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** Every value as a double, for exact quantiles. */
public final class AllNumbers extends AbstractFamily implements ExactFamily {
  public AllNumbers() {
    super("all-numbers", Merging.DISJOINT);
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return statistic instanceof Statistic.Quantile
        && domain.isNumeric()
        && !AllObjects.isNeeded(statistic, domain);
  }

  @Override
  public double nanos(StateStep step) {
    return switch (step) {
      case OPEN -> 27.2;
      case ADD -> 13.9;
      case ADD_ITEM -> 12.8;
      case MERGE -> 23;
      case MERGE_ITEM -> 2.53;
      case READ -> 21.9;
      case READ_ITEM -> 13.8;
      default -> 0;
    };
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Numbers::new);
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    return Footprint.REFERENCE + Footprint.BOX + DoubleBag.bytes(rows);
  }

  private final class Numbers implements SummaryState.OfDouble<Numbers> {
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
