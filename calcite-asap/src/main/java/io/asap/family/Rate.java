package io.asap.family;

import io.asap.function.Statistic;
import io.asap.time.Interval;
import org.jspecify.annotations.Nullable;

/** The two ends of a series and what its counter resets took away, for rate, increase and delta. */
final class Rate extends FlatFamily {
  static final Rate INSTANCE = new Rate();

  private static final int COUNT = 0;
  private static final int FIRST_TIME = 1;
  private static final int FIRST = 2;
  private static final int LAST_TIME = 3;
  private static final int LAST = 4;

  // The values before each reset. Their sum is compensated, so that it does not depend on windows.
  private static final int DROPPED = 5;
  private static final int DROPPED_LOST = 6;

  /** A gap of this many mean steps at an end of the span means that the series ends there. */
  private static final double LONGEST_GAP = 1.1;

  private Rate() {
    super("rate", Merging.ORDERED, 7);
  }

  @Override
  public States create(Parameters parameters) {
    return new Column();
  }

  /** Returns for how long a series is taken to go on into a gap at one end of the span. */
  private static double reach(long gapMillis, double stepSeconds) {
    double gap = gapMillis / 1000.0;
    return gap >= stepSeconds * LONGEST_GAP ? stepSeconds / 2 : gap;
  }

  private final class Column extends Cells {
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
    void combine(int at, Cells source, int from) {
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
      Statistic.Change change = expect(Statistic.Change.class, statistic);
      int at = start(slot);
      double sampled = (cells[at + LAST_TIME] - cells[at + FIRST_TIME]) / 1000.0;
      if (sampled == 0) {
        return null;
      }
      Interval span = change.span().resolve(context.evaluationTime());
      double step = sampled / (cells[at + COUNT] - 1);
      double before = reach(cells[at + FIRST_TIME] - span.start(), step);
      double after = reach(span.end() - cells[at + LAST_TIME], step);
      double first = get(at + FIRST);
      double rise = get(at + LAST) - first;
      if (change.kind() != Statistic.Change.Kind.DELTA) {
        rise += getCompensated(at + DROPPED);
        // A counter is not extrapolated back to below zero.
        double sinceZero = sampled * (first / rise);
        if (rise > 0 && first >= 0 && sinceZero < before) {
          before = sinceZero;
        }
      }
      double factor = (sampled + before + after) / sampled;
      if (change.kind() == Statistic.Change.Kind.RATE) {
        factor /= change.span().rangeMillis() / 1000.0;
      }
      return rise * factor;
    }
  }
}
