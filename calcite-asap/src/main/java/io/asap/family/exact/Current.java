package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The newest row of a series. A NULL counts as a row, and so hides the values before it. */
final class Current extends FlatStates {
  private static final int KIND = 0;
  private static final int TIME = 1;
  private static final int VALUE = 2;

  private static final long LIVE = 1;
  private static final long STALE = 2;

  Current() {
    super(3);
  }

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
  void combine(int at, FlatStates source, int from) {
    copy(at, source, from);
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + KIND] != LIVE) {
      return null;
    }
    return switch ((Statistic.Sequential) statistic) {
      case CURRENT -> get(at + VALUE);
      case CURRENT_TIME -> cells[at + TIME] / 1000.0;
      default -> throw cannotRead(statistic);
    };
  }
}
