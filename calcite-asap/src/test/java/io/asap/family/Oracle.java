package io.asap.family;

import io.asap.family.Fixture.Row;
import io.asap.function.Statistic;
import io.asap.function.Statistic.Change;
import io.asap.function.Statistic.Plain;
import io.asap.function.Statistic.Quantile;
import io.asap.function.Statistic.Sequential;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The statistics of doubles by their definitions, over all rows at once. */
public final class Oracle {
  private static final MathContext DIGITS = new MathContext(60);

  private Oracle() {}

  public static @Nullable Double compute(Statistic statistic, List<Row> all, long now) {
    if (statistic == Sequential.CURRENT || statistic == Sequential.CURRENT_TIME) {
      Row newest = all.isEmpty() ? new Row(0, null) : all.get(all.size() - 1);
      if (newest.value() == null) {
        return null;
      }
      return statistic == Sequential.CURRENT ? newest.number() : newest.time() / 1e3;
    }
    List<Row> rows = all.stream().filter(row -> row.value() != null).toList();
    double[] values = rows.stream().mapToDouble(Row::number).toArray();
    if (rows.isEmpty()) {
      return statistic == Plain.COUNT || statistic == Plain.COUNT_DISTINCT ? (Double) 0.0 : null;
    }
    if (statistic instanceof Plain plain) {
      return plain(plain, values);
    }
    if (statistic instanceof Quantile quantile) {
      return quantile(quantile, sorted(all));
    }
    if (statistic == Sequential.FIRST || statistic == Sequential.LAST) {
      return values[statistic == Sequential.FIRST ? 0 : values.length - 1];
    }
    if (statistic == Sequential.CHANGES || statistic == Sequential.RESETS) {
      IntPredicate changed = i -> Double.compare(values[i] + 0.0, values[i - 1] + 0.0) != 0;
      IntPredicate counts =
          statistic == Sequential.CHANGES ? changed : i -> values[i] < values[i - 1];
      return (double) IntStream.range(1, values.length).filter(counts).count();
    }
    return rows.size() < 2 ? null : ofTwoOrMore(statistic, rows, now);
  }

  /** Returns the values that are not NULL in ascending order, NaN first. */
  static double[] sorted(List<Row> rows) {
    double[] values =
        rows.stream().filter(row -> row.value() != null).mapToDouble(Row::number).toArray();
    return DoubleStream.concat(
            Arrays.stream(values).filter(Double::isNaN),
            Arrays.stream(values).filter(value -> !Double.isNaN(value)).sorted())
        .toArray();
  }

  /** Takes a fraction of at most three decimal places. */
  static double quantile(Quantile quantile, double[] sorted) {
    double fraction = quantile.fraction();
    if (fraction < 0 || fraction > 1) {
      return fraction < 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    if (!quantile.interpolated()) {
      int taken = 1;
      while (1000L * taken < Math.round(fraction * 1000) * sorted.length) {
        taken++;
      }
      return sorted[taken - 1];
    }
    double rank = fraction * (sorted.length - 1);
    double weight = rank % 1;
    return sorted[(int) rank] * (1 - weight)
        + sorted[Math.min(sorted.length - 1, (int) rank + 1)] * weight;
  }

  private static @Nullable Double plain(Plain statistic, double[] values) {
    int n = values.length;
    DoubleStream numbers = Arrays.stream(values).filter(value -> !Double.isNaN(value));
    double special = Arrays.stream(values).filter(v -> !Double.isFinite(v)).reduce(0, Double::sum);
    return switch (statistic) {
      case COUNT -> (double) n;
      case COUNT_DISTINCT -> (double) Arrays.stream(values).map(v -> v + 0.0).distinct().count();
      case MIN -> numbers.min().orElse(Double.NaN);
      case MAX -> numbers.max().orElse(Double.NaN);
      case SUM -> special != 0 ? special : sum(values).doubleValue();
      case AVG -> special != 0 ? special : mean(values).doubleValue();
      case VAR_POP -> variance(values, n);
      case STDDEV_POP -> Math.sqrt(variance(values, n));
      case VAR_SAMP -> n < 2 ? null : (Double) variance(values, n - 1);
      case STDDEV_SAMP -> n < 2 ? null : (Double) Math.sqrt(variance(values, n - 1));
    };
  }

  private static double ofTwoOrMore(Statistic statistic, List<Row> rows, long now) {
    if (statistic instanceof Change change) {
      return extrapolate(change, rows, now);
    }
    Row last = rows.get(rows.size() - 1);
    Row previous = rows.get(rows.size() - 2);
    double step = last.number() - previous.number();
    if (statistic == Sequential.IDELTA) {
      return step;
    }
    if (statistic == Sequential.IRATE) {
      return (step < 0 ? last.number() : step) * 1000 / (last.time() - previous.time());
    }
    double[] x = rows.stream().mapToDouble(row -> (double) (row.time() - now)).toArray();
    double[] y = rows.stream().mapToDouble(Row::number).toArray();
    if (!Arrays.stream(y).allMatch(Double::isFinite)) {
      return Double.NaN;
    }
    BigDecimal slope = comoment(x, y).divide(comoment(x, x), DIGITS);
    return statistic == Sequential.DERIV
        ? slope.doubleValue() * 1000
        : mean(y).subtract(slope.multiply(mean(x))).doubleValue();
  }

  private static double extrapolate(Change change, List<Row> rows, long now) {
    Row first = rows.get(0);
    Row last = rows.get(rows.size() - 1);
    boolean counter = change.kind() != Change.Kind.DELTA;
    double rise = last.number() - first.number();
    for (int i = 1; counter && i < rows.size(); i++) {
      if (rows.get(i).number() < rows.get(i - 1).number()) {
        rise += rows.get(i - 1).number();
      }
    }
    double covered = (last.time() - first.time()) / 1e3;
    double spacing = covered / (rows.size() - 1);
    double[] gaps =
        LongStream.of(
                first.time() - now - change.span().startMillis(),
                now + change.span().endMillis() - last.time())
            .mapToDouble(gap -> gap / 1e3 < spacing * 1.1 ? gap / 1e3 : spacing / 2)
            .toArray();
    if (counter && rise > 0 && first.number() >= 0 && Double.isFinite(first.number())) {
      double sinceZero = covered * first.number() / rise;
      double cut = Math.min((first.time() - now - change.span().startMillis()) / 1e3, sinceZero);
      gaps[0] =
          change.kind().name().endsWith("ZERO_FIRST")
              ? (cut < spacing * 1.1 ? cut : spacing / 2)
              : Math.min(gaps[0], sinceZero);
    }
    double increase = rise * (1 + (gaps[0] + gaps[1]) / covered);
    return change.kind().name().startsWith("RATE")
        ? increase * 1e3 / change.span().rangeMillis()
        : increase;
  }

  private static double variance(double[] values, int freedom) {
    return Arrays.stream(values).allMatch(Double::isFinite)
        ? comoment(values, values).doubleValue() / freedom
        : Double.NaN;
  }

  private static BigDecimal comoment(double[] x, double[] y) {
    BigDecimal meanX = mean(x);
    BigDecimal meanY = mean(y);
    return IntStream.range(0, x.length)
        .mapToObj(
            i ->
                new BigDecimal(x[i]).subtract(meanX).multiply(new BigDecimal(y[i]).subtract(meanY)))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private static BigDecimal mean(double[] values) {
    return sum(values).divide(BigDecimal.valueOf(values.length), DIGITS);
  }

  private static BigDecimal sum(double[] values) {
    return Arrays.stream(values).mapToObj(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
