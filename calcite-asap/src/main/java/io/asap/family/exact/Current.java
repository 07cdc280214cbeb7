package io.asap.family.exact;

import io.asap.family.Domain;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The newest row of a series. A NULL counts as a row, and so hides the values before it. */
public final class Current extends FlatFamily {
  private static final int KIND = 0;
  private static final int TIME = 1;
  private static final int VALUE = 2;

  private static final long LIVE = 1;
  private static final long STALE = 2;

  public Current() {
    super("current", Merging.ORDERED, 3, new Nanos(9.78, 4.62, 11.7, 11.2));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return (statistic == Statistic.Sequential.CURRENT
            || statistic == Statistic.Sequential.CURRENT_TIME)
        && domain.isNumeric();
  }

  @Override
  public States create(Parameters parameters) {
    return new Column();
  }

  private final class Column extends Cells {
    @Override
    public void add(int slot, long time, double value) {
      int at = start(slot);
      cells[at + KIND] = LIVE;
      cells[at + TIME] = time;
      set(at + VALUE, value);
    }

    @Override
    public void addObject(int slot, long time, @Nullable Object value) {
      if (value == null) {
        cells[start(slot) + KIND] = STALE;
      } else {
        super.addObject(slot, time, value);
      }
    }

    @Override
    void combine(int at, Cells source, int from) {
      copy(at, source, from);
    }

    @Override
    public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
      int at = start(slot);
      if (cells[at + KIND] != LIVE) {
        return null;
      }
      return switch (expect(Statistic.Sequential.class, statistic)) {
        case CURRENT -> get(at + VALUE);
        case CURRENT_TIME -> cells[at + TIME] / 1000.0;
        default -> throw cannotRead(statistic);
      };
    }
  }
}
