package io.asap.family.exact;

import io.asap.family.Domain;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/**
 * The variances of doubles, by Chan's update of a mean and a sum of squared deviations. The mean is
 * measured from the state's first value, so a large common offset costs no precision.
 */
public final class Variance extends FlatFamily {
  private static final int COUNT = 0;
  private static final int ORIGIN = 1;
  private static final int MEAN = 2;
  private static final int SQUARES = 3;

  public Variance() {
    super("variance", Merging.DISJOINT, 4, new Nanos(12.7, 6.47, 9.89, 10.8));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return Spread.STATISTICS.contains(statistic) && domain == Domain.FLOATING;
  }

  @Override
  public States create(Parameters parameters) {
    return new Column();
  }

  private final class Column extends Cells {
    @Override
    public void add(int slot, long time, double value) {
      int at = start(slot);
      if (cells[at + COUNT] == 0) {
        set(at + ORIGIN, value);
      }
      absorb(at, 1, value - get(at + ORIGIN), Double.isFinite(value) ? 0 : Double.NaN);
    }

    @Override
    void combine(int at, Cells source, int from) {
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
      Spread spread = Spread.of(statistic);
      long freedom = spread.freedom(cells[at + COUNT]);
      if (freedom <= 0) {
        return null;
      }
      double variance = get(at + SQUARES) / freedom;
      return spread.isDeviation() ? Math.sqrt(variance) : variance;
    }
  }
}
