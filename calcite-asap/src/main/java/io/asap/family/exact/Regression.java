package io.asap.family.exact;

import static io.asap.family.AbstractFamily.cannotRead;

import io.asap.family.ReadContext;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/**
 * The least-squares line through a series, for its slope per second and its intercept.
 *
 * <p>Times and values are measured from the first sample. So epoch times cost no precision, and a
 * constant series has a slope of exactly zero. A value that is not finite makes the line NaN.
 */
final class Regression extends FlatStates {
  private static final int COUNT = 0;
  private static final int FIRST_TIME = 1;
  private static final int FIRST = 2;
  private static final int MEAN_TIME = 3;
  private static final int MEAN = 4;

  // Sums over the deviations from the means: of time squared, and of time times value.
  private static final int SQUARES = 5;
  private static final int PRODUCTS = 6;

  Regression() {
    super(7);
  }

  @Override
  public void add(int slot, long time, double value) {
    int at = start(slot);
    if (cells[at + COUNT] == 0) {
      cells[at + FIRST_TIME] = time;
      set(at + FIRST, value);
    }
    double rise = Double.isFinite(value) ? value - get(at + FIRST) : Double.NaN;
    moveMeans(at, 1, secondsTo(at, time), rise);
  }

  @Override
  void combine(int at, FlatStates source, int from) {
    set(at + SQUARES, get(at + SQUARES) + source.get(from + SQUARES));
    set(at + PRODUCTS, get(at + PRODUCTS) + source.get(from + PRODUCTS));
    moveMeans(
        at,
        source.cells[from + COUNT],
        secondsTo(at, source.cells[from + FIRST_TIME]) + source.get(from + MEAN_TIME),
        (source.get(from + FIRST) - get(at + FIRST)) + source.get(from + MEAN));
  }

  /** Takes in {@code count} samples as if they all lay at their mean. */
  private void moveMeans(int at, long count, double meanTime, double mean) {
    long before = cells[at + COUNT];
    double share = (double) count / (before + count);
    double timeGap = meanTime - get(at + MEAN_TIME);
    double gap = mean - get(at + MEAN);
    double leverage = timeGap * share * before;
    cells[at + COUNT] = before + count;
    set(at + MEAN_TIME, get(at + MEAN_TIME) + timeGap * share);
    set(at + MEAN, get(at + MEAN) + gap * share);
    set(at + SQUARES, get(at + SQUARES) + leverage * timeGap);
    set(at + PRODUCTS, get(at + PRODUCTS) + leverage * gap);
  }

  private double secondsTo(int at, long time) {
    return (time - cells[at + FIRST_TIME]) / 1000.0;
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    int at = start(slot);
    if (cells[at + COUNT] < 2) {
      return null;
    }
    double slope = get(at + PRODUCTS) / get(at + SQUARES);
    if (statistic == Statistic.Sequential.DERIV) {
      return slope;
    }
    if (statistic instanceof Statistic.Intercept) {
      double ahead = secondsTo(at, context.evaluationTime()) - get(at + MEAN_TIME);
      return get(at + FIRST) + (get(at + MEAN) + slope * ahead);
    }
    throw cannotRead(statistic);
  }
}
