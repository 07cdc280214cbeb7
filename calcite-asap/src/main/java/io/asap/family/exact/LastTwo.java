package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The two newest samples of a series, for irate and idelta. */
final class LastTwo extends FlatStates {
  private static final int COUNT = 0;
  private static final int PREVIOUS_TIME = 1;
  private static final int PREVIOUS = 2;
  private static final int LAST_TIME = 3;
  private static final int LAST = 4;

  LastTwo() {
    super(5);
  }

  @Override
  public void add(int slot, long time, double value) {
    push(start(slot), time, value);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    if (source.cells[from + COUNT] == 1) {
      push(at, source.cells[from + LAST_TIME], source.get(from + LAST));
    } else {
      copy(at, source, from);
    }
  }

  private void push(int at, long time, double value) {
    cells[at + COUNT]++;
    cells[at + PREVIOUS_TIME] = cells[at + LAST_TIME];
    cells[at + PREVIOUS] = cells[at + LAST];
    cells[at + LAST_TIME] = time;
    set(at + LAST, value);
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    long millis = cells[at + LAST_TIME] - cells[at + PREVIOUS_TIME];
    if (cells[at + COUNT] < 2 || millis == 0) {
      return null;
    }
    double previous = get(at + PREVIOUS);
    double last = get(at + LAST);
    return switch ((Statistic.Sequential) statistic) {
      case IRATE -> (last < previous ? last : last - previous) / (millis / 1000.0);
      case IDELTA -> last - previous;
      default -> throw cannotRead(statistic);
    };
  }
}
