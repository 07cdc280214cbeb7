package io.asap.family.exact;

import io.asap.family.Domain;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The oldest and the newest value of a series. */
public final class FirstLast extends FlatFamily {
  private static final int SEEN = 0;
  private static final int FIRST = 1;
  private static final int LAST = 2;

  public FirstLast() {
    super("first-last", Merging.ORDERED, 3, new Nanos(9.7, 4.54, 8.47, 10.9));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return (statistic == Statistic.Sequential.FIRST || statistic == Statistic.Sequential.LAST)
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
      if (cells[at + SEEN] == 0) {
        cells[at + SEEN] = 1;
        set(at + FIRST, value);
      }
      set(at + LAST, value);
    }

    @Override
    void combine(int at, Cells source, int from) {
      cells[at + LAST] = source.cells[from + LAST];
    }

    @Override
    public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
      int at = start(slot);
      if (cells[at + SEEN] == 0) {
        return null;
      }
      return switch (expect(Statistic.Sequential.class, statistic)) {
        case FIRST -> get(at + FIRST);
        case LAST -> get(at + LAST);
        default -> throw cannotRead(statistic);
      };
    }
  }
}
