package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** How often a series changes and how often it falls. NaN after NaN is no change. */
final class Changes extends FlatStates {
  private static final int SEEN = 0;
  private static final int FIRST = 1;
  private static final int LAST = 2;
  private static final int CHANGES = 3;
  private static final int RESETS = 4;

  Changes() {
    super(5);
  }

  @Override
  public void add(int slot, long time, double value) {
    int at = start(slot);
    if (cells[at + SEEN] != 0) {
      countStep(at, value);
    } else {
      cells[at + SEEN] = 1;
      set(at + FIRST, value);
    }
    set(at + LAST, value);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    countStep(at, source.get(from + FIRST));
    cells[at + LAST] = source.cells[from + LAST];
    cells[at + CHANGES] += source.cells[from + CHANGES];
    cells[at + RESETS] += source.cells[from + RESETS];
  }

  private void countStep(int at, double next) {
    double last = get(at + LAST);
    boolean same = next == last || (Double.isNaN(next) && Double.isNaN(last));
    cells[at + CHANGES] += same ? 0 : 1;
    cells[at + RESETS] += next < last ? 1 : 0;
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + SEEN] == 0) {
      return null;
    }
    return switch ((Statistic.Sequential) statistic) {
      case CHANGES -> (double) cells[at + CHANGES];
      case RESETS -> (double) cells[at + RESETS];
      default -> throw cannotRead(statistic);
    };
  }
}
