package io.asap.family.exact;

import io.asap.family.Domain;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The number of arguments that are not NULL. */
public final class Count extends FlatFamily {
  public Count() {
    super("count", Merging.DISJOINT, 1, new Nanos(7.97, 4.78, 8.53, 9.88));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return statistic == Statistic.Plain.COUNT;
  }

  @Override
  public boolean subtracts() {
    return true;
  }

  @Override
  public boolean isNumeric() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return new Column();
  }

  private final class Column extends Cells {
    @Override
    public void add(int slot, long time, double value) {
      cells[slot]++;
    }

    @Override
    public void addObject(int slot, long time, @Nullable Object value) {
      if (value != null) {
        cells[slot]++;
      }
    }

    @Override
    public void addColumn(int[] slots, Object[][] rows, int column) {
      for (int i = 0; i < slots.length; i++) {
        cells[slots[i]] += column < 0 || rows[i][column] != null ? 1 : 0;
      }
    }

    @Override
    void combine(int at, Cells source, int from) {
      cells[at] += source.cells[from];
    }

    @Override
    public void subtract(int slot, States source, int sourceSlot) {
      cells[slot] -= ((Cells) source).cells[sourceSlot];
    }

    @Override
    public Object read(int slot, Statistic statistic, ReadContext context) {
      if (statistic != Statistic.Plain.COUNT) {
        throw cannotRead(statistic);
      }
      return cells[slot];
    }
  }
}
