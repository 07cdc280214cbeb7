package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The number of arguments that are not NULL. */
final class Count extends FlatStates {
  Count() {
    super(1);
  }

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
  void combine(int at, FlatStates source, int from) {
    cells[at] += source.cells[from];
  }

  @Override
  public void subtract(int slot, States source, int sourceSlot) {
    cells[slot] -= ((FlatStates) source).cells[sourceSlot];
  }

  @Override
  public Object read(int slot, Statistic statistic, ReadContext context) {
    if (statistic != Statistic.Plain.COUNT) {
      throw cannotRead(statistic);
    }
    return cells[slot];
  }
}
