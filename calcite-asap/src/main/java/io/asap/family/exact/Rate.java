package io.asap.family.exact;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The two ends of a series and what its counter resets took away, for rate, increase and delta. */
final class Rate extends FlatStates {
  private static final int COUNT = 0;
  private static final int FIRST_TIME = 1;
  private static final int FIRST = 2;
  private static final int LAST_TIME = 3;
  private static final int LAST = 4;

  // The values before each reset. Their sum is compensated, so that it does not depend on windows.
  private static final int DROPPED = 5;
  private static final int DROPPED_LOST = 6;

  Rate() {
    super(7);
  }

  @Override
  public void add(int slot, long time, double value) {
    int at = start(slot);
    if (cells[at + COUNT]++ == 0) {
      cells[at + FIRST_TIME] = time;
      set(at + FIRST, value);
    } else {
      noteReset(at, value);
    }
    cells[at + LAST_TIME] = time;
    set(at + LAST, value);
  }

  @Override
  public void addAll(int slot, long[] times, double[] values, int from, int to) {
    add(slot, times[from], values[from]);
    int at = start(slot);
    for (int i = from + 1; i < to; i++) {
      if (values[i] < values[i - 1]) {
        addCompensated(at + DROPPED, values[i - 1]);
      }
    }
    cells[at + COUNT] += to - from - 1;
    cells[at + LAST_TIME] = times[to - 1];
    set(at + LAST, values[to - 1]);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    noteReset(at, source.get(from + FIRST));
    if (source.cells[from + DROPPED] != 0 || source.cells[from + DROPPED_LOST] != 0) {
      addCompensated(at + DROPPED, source.get(from + DROPPED));
      addCompensated(at + DROPPED, source.get(from + DROPPED_LOST));
    }
    cells[at + COUNT] += source.cells[from + COUNT];
    cells[at + LAST_TIME] = source.cells[from + LAST_TIME];
    cells[at + LAST] = source.cells[from + LAST];
  }

  private void noteReset(int at, double next) {
    if (next < get(at + LAST)) {
      addCompensated(at + DROPPED, get(at + LAST));
    }
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    Statistic.Change change = (Statistic.Change) statistic;
    int at = start(slot);
    long sampledMillis = cells[at + LAST_TIME] - cells[at + FIRST_TIME];
    if (sampledMillis == 0) {
      return null;
    }
    double first = get(at + FIRST);
    double rise = get(at + LAST) - first;
    if (change.kind() != Statistic.Change.Kind.DELTA) {
      rise += getCompensated(at + DROPPED);
    }
    long start = change.span().resolve(context.evaluationTime()).start();
    return change.extrapolate(
        cells[at + FIRST_TIME] - start, sampledMillis, cells[at + COUNT], first, rise);
  }
}
