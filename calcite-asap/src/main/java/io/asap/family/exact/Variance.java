package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/**
 * The variances of doubles, by Chan's update of a mean and a sum of squared deviations. The mean is
 * measured from the state's first value, so a large common offset costs no precision.
 */
final class Variance extends FlatStates {
  private static final int COUNT = 0;
  private static final int ORIGIN = 1;
  private static final int MEAN = 2;
  private static final int SQUARES = 3;

  Variance() {
    super(4);
  }

  @Override
  public void add(int slot, long time, double value) {
    int at = start(slot);
    if (cells[at + COUNT] == 0) {
      set(at + ORIGIN, value);
    }
    absorb(at, 1, value - get(at + ORIGIN), Double.isFinite(value) ? 0 : Double.NaN);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    double mean = (source.get(from + ORIGIN) - get(at + ORIGIN)) + source.get(from + MEAN);
    absorb(at, source.cells[from + COUNT], mean, source.get(from + SQUARES));
  }

  private void absorb(int at, long count, double mean, double squares) {
    long before = cells[at + COUNT];
    double gap = mean - get(at + MEAN);
    double step = gap * ((double) count / (before + count));
    cells[at + COUNT] = before + count;
    set(at + MEAN, get(at + MEAN) + step);
    set(at + SQUARES, get(at + SQUARES) + squares + gap * step * before);
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    long freedom = freedom(statistic, cells[at + COUNT]);
    if (freedom <= 0) {
      return null;
    }
    double variance = get(at + SQUARES) / freedom;
    return isDeviation(statistic) ? Math.sqrt(variance) : variance;
  }

  /** Returns the degrees of freedom, by which the sum of squared deviations is divided. */
  static long freedom(Statistic statistic, long count) {
    return switch ((Statistic.Plain) statistic) {
      case VAR_POP, STDDEV_POP -> count;
      case VAR_SAMP, STDDEV_SAMP -> count - 1;
      default -> throw cannotRead(statistic);
    };
  }

  static boolean isDeviation(Statistic statistic) {
    return statistic == Statistic.Plain.STDDEV_POP || statistic == Statistic.Plain.STDDEV_SAMP;
  }
}
