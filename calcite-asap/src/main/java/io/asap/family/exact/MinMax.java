package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of doubles. Each is NaN only if every value is. */
final class MinMax extends FlatStates {
  private static final int SEEN = 0;
  private static final int MIN = 1;
  private static final int MAX = 2;

  MinMax() {
    super(3);
  }

  @Override
  public void add(int slot, long time, double value) {
    widen(start(slot), value, value);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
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
    return switch ((Statistic.Plain) statistic) {
      case MIN -> get(at + MIN);
      case MAX -> get(at + MAX);
      default -> throw cannotRead(statistic);
    };
  }
}
