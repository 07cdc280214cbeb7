package io.asap.family.exact;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The covariances, correlation and least-squares line of pairs, by Chan's update of the means and
 * co-moments. The means are measured from the first pair, so a large offset costs no precision.
 */
final class Covariance extends FlatStates {
  private static final int COUNT = 0;
  private static final int ORIGIN_X = 1;
  private static final int ORIGIN_Y = 2;
  private static final int MEAN_X = 3;
  private static final int MEAN_Y = 4;
  private static final int XX = 5;
  private static final int YY = 6;
  private static final int XY = 7;

  Covariance() {
    super(8);
  }

  @Override
  public void addObject(int slot, long time, @Nullable Object value) {
    if (value instanceof List<?> pair
        && pair.get(0) instanceof Number y
        && pair.get(1) instanceof Number x) {
      int at = start(slot);
      if (cells[at + COUNT] == 0) {
        set(at + ORIGIN_X, x.doubleValue());
        set(at + ORIGIN_Y, y.doubleValue());
      }
      absorb(at, 1, x.doubleValue() - get(at + ORIGIN_X), y.doubleValue() - get(at + ORIGIN_Y));
    }
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    absorb(
        at,
        source.cells[from + COUNT],
        (source.get(from + ORIGIN_X) - get(at + ORIGIN_X)) + source.get(from + MEAN_X),
        (source.get(from + ORIGIN_Y) - get(at + ORIGIN_Y)) + source.get(from + MEAN_Y));
    for (int moment = XX; moment <= XY; moment++) {
      increase(at + moment, source.get(from + moment));
    }
  }

  private void absorb(int at, long count, double meanX, double meanY) {
    long before = cells[at + COUNT];
    double share = (double) count / (before + count);
    double gapX = meanX - get(at + MEAN_X);
    double gapY = meanY - get(at + MEAN_Y);
    cells[at + COUNT] = before + count;
    increase(at + MEAN_X, gapX * share);
    increase(at + MEAN_Y, gapY * share);
    increase(at + XX, gapX * gapX * share * before);
    increase(at + YY, gapY * gapY * share * before);
    increase(at + XY, gapX * gapY * share * before);
  }

  private void increase(int cell, double amount) {
    set(cell, get(cell) + amount);
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    long count = cells[at + COUNT];
    if (count == 0 && statistic != Statistic.Paired.REGR_COUNT) {
      return null;
    }
    double meanX = get(at + ORIGIN_X) + get(at + MEAN_X);
    double meanY = get(at + ORIGIN_Y) + get(at + MEAN_Y);
    double xx = get(at + XX);
    double yy = get(at + YY);
    double xy = get(at + XY);
    return switch ((Statistic.Paired) statistic) {
      case REGR_COUNT -> count;
      case COVAR_POP -> xy / count;
      case COVAR_SAMP -> count < 2 ? null : xy / (count - 1);
      case CORR -> xx == 0 || yy == 0 ? null : xy / (Math.sqrt(xx) * Math.sqrt(yy));
      case REGR_AVGX -> meanX;
      case REGR_AVGY -> meanY;
      case REGR_SXX -> xx;
      case REGR_SYY -> yy;
      case REGR_SXY -> xy;
      case REGR_SLOPE -> xx == 0 ? null : xy / xx;
      case REGR_INTERCEPT -> xx == 0 ? null : meanY - meanX * (xy / xx);
      case REGR_R2 -> xx == 0 ? null : yy == 0 ? 1 : (xy / xx) * (xy / yy);
    };
  }
}
