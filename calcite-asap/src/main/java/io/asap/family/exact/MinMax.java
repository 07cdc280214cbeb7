package io.asap.family.exact;

import io.asap.family.Domain;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of doubles. Each is NaN only if every value is. */
public final class MinMax extends FlatFamily {
  private static final int SEEN = 0;
  private static final int MIN = 1;
  private static final int MAX = 2;

  public MinMax() {
    super("min-max", Merging.OVERLAPPING, 3, new Nanos(11, 7.77, 12.4, 12.4));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return (statistic == Statistic.Plain.MIN || statistic == Statistic.Plain.MAX)
        && domain.fitsDouble();
  }

  @Override
  public States create(Parameters parameters) {
    return new Column();
  }

  private final class Column extends Cells {
    @Override
    public void add(int slot, long time, double value) {
      widen(start(slot), value, value);
    }

    @Override
    void combine(int at, Cells source, int from) {
      widen(at, source.get(from + MIN), source.get(from + MAX));
    }

    private void widen(int at, double min, double max) {
      boolean replace = cells[at + SEEN] == 0 || Double.isNaN(get(at + MIN));
      cells[at + SEEN] = 1;
      if (replace || min < get(at + MIN)) {
        set(at + MIN, min);
      }
      if (replace || max > get(at + MAX)) {
        set(at + MAX, max);
      }
    }

    @Override
    public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
      int at = start(slot);
      if (cells[at + SEEN] == 0) {
        return null;
      }
      return switch (expect(Statistic.Plain.class, statistic)) {
        case MIN -> get(at + MIN);
        case MAX -> get(at + MAX);
        default -> throw cannotRead(statistic);
      };
    }
  }
}
