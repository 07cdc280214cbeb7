package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The oldest and the newest value of a series. */
final class FirstLast extends FlatStates {
  private static final int SEEN = 0;
  private static final int FIRST = 1;
  private static final int LAST = 2;

  FirstLast() {
    super(3);
  }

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
  void combine(int at, FlatStates source, int from) {
    cells[at + LAST] = source.cells[from + LAST];
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + SEEN] == 0) {
      return null;
    }
    return switch ((Statistic.Sequential) statistic) {
      case FIRST -> get(at + FIRST);
      case LAST -> get(at + LAST);
      default -> throw cannotRead(statistic);
    };
  }
}
