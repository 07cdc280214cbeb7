package io.asap.family.quantile;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Quantiles within a relative error α, from counts of values in bins that widen geometrically.
 * Between two values of opposite signs their errors could outweigh the result, so a state keeps
 * those two exactly, among its {@link Extremes}.
 *
 * <p>A state lists the bins of its first values one by one, so a window of a few values is small.
 */
public final class DdSketch extends AbstractFamily implements SketchFamily {
  private static final String ALPHA = "alpha";
  private static final ImmutableList<Parameters> SIZES =
      Stream.of(0.05, 0.025, 0.02, 0.01, 0.005, 0.004, 0.002, 0.001, 0.0005)
          .map(alpha -> Parameters.of(ALPHA, alpha))
          .collect(toImmutableList());

  private static final int LONGEST_LIST = 64;
  private static final int[] NO_BINS = {};

  /** Opens a stored state that has extremes. One of the first release opens with a count. */
  private static final int HAS_EXTREMES = -1;

  public DdSketch() {
    super("ddsketch", Merging.DISJOINT, Feature.SUBTRACTS);
  }

  @Override
  public List<Parameters> sizes() {
    return SIZES;
  }

  @Override
  public ErrorMetric metric() {
    return ErrorMetric.RELATIVE;
  }

  /**
   * PERCENTILE_DISC has its column's type, so it needs a column of doubles. Rounding an estimate to
   * any other type can double its error: 60 may be estimated as 60.55 and returned as 61.
   */
  @Override
  public boolean answers(Statistic statistic, RelDataType argumentType) {
    Domain domain = Domain.of(argumentType);
    boolean isDouble =
        domain == Domain.FLOATING && argumentType.getSqlTypeName() != SqlTypeName.REAL;
    return statistic instanceof Statistic.Quantile quantile
        && Ranked.isInRange(quantile)
        && (quantile.interpolated() ? domain.isNumeric() : isDouble);
  }

  @Override
  public Guarantee bound(Parameters parameters, Statistic statistic) {
    return new Guarantee(metric(), parameters.get(ALPHA).doubleValue(), 0);
  }

  @Override
  public States create(Parameters parameters) {
    BinMapping mapping = new BinMapping(parameters.get(ALPHA).doubleValue());
    return States.of(() -> new Histogram(mapping));
  }

  /** Takes the values to be log-normal with σ = 1, as latencies roughly are. */
  @Override
  public double bytes(Parameters parameters, double rows) {
    double fixed =
        Footprint.REFERENCE + Footprint.OBJECT + Extremes.BYTES + Footprint.array(0, Integer.BYTES);
    if (rows <= LONGEST_LIST) {
      return fixed + 1.2 * Integer.BYTES * rows;
    }
    // The logarithms of n such values reach about √(2 ln n) to each side, and a bin spans 2α.
    double bins = Math.sqrt(2 * Math.log(rows)) / parameters.get(ALPHA).doubleValue();
    return fixed + BinCounts.bytes(bins, rows);
  }

  private static final class Histogram implements SummaryState.OfDouble<Histogram>, Ranked {
    private final BinMapping mapping;
    private final Extremes extremes = new Extremes();

    // The values are listed until there are counts, and from then on the list is empty.
    private int[] list = NO_BINS;
    private int listed;
    private @Nullable BinCounts counts;

    Histogram(BinMapping mapping) {
      this.mapping = mapping;
    }

    @Override
    public void add(double value) {
      addBin(mapping.bin(value));
      extremes.add(value);
    }

    private void addBin(int bin) {
      if (counts != null || listed == LONGEST_LIST) {
        counts().increment(bin);
        return;
      }
      if (listed == list.length) {
        list = Arrays.copyOf(list, Footprint.grow(listed, listed + 2));
      }
      list[listed++] = bin;
    }

    @Override
    public void merge(Histogram source) {
      extremes.merge(source.extremes);
      if (source.counts != null) {
        counts().addAll(source.counts);
      }
      for (int i = 0; i < source.listed; i++) {
        addBin(source.list[i]);
      }
    }

    @Override
    public void subtract(Histogram source) {
      extremes.subtract(source.extremes);
      BinCounts own = counts();
      if (source.counts != null) {
        own.subtractAll(source.counts);
      }
      for (int i = 0; i < source.listed; i++) {
        own.decrement(source.list[i]);
      }
    }

    @Override
    public void compact(UnaryOperator<String> shared) {
      extremes.compact();
    }

    private BinCounts counts() {
      if (counts == null) {
        counts = new BinCounts();
        for (int i = 0; i < listed; i++) {
          counts.increment(list[i]);
        }
        list = NO_BINS;
        listed = 0;
      }
      return counts;
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      Arrays.sort(list, 0, listed);
      return quantile((Statistic.Quantile) statistic, context);
    }

    @Override
    public long count() {
      return counts == null ? listed : counts.total();
    }

    @Override
    public double at(long rank) {
      return extremes.clamp(
          mapping.estimate(counts == null ? list[(int) rank] : counts.binAt(rank)));
    }

    @Override
    public double interpolate(double lower, double upper, double weight, ReadContext context) {
      double estimate = Ranked.between(lower, upper, weight);
      if (lower < 0 && upper > 0 && weight > 0 && Double.isFinite(estimate)) {
        double negative = extremes.greatestNegative();
        double positive = extremes.leastPositive();
        if (mapping.bin(negative) == mapping.bin(lower)
            && mapping.bin(positive) == mapping.bin(upper)) {
          return Ranked.between(negative, positive, weight);
        }
        // A window that the first release stored is in range, and has no extremes.
        double alpha = mapping.relativeError();
        double bound = alpha / (1 - alpha) * Ranked.between(-lower, upper, weight);
        context.warn(
            "a quantile lies between a negative and a positive value, where its relative error"
                + " has no bound; its absolute error is at most "
                + new BigDecimal(bound, new MathContext(3, RoundingMode.UP)));
      }
      return estimate;
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(HAS_EXTREMES);
      extremes.write(out);
      out.writeLong(listed);
      for (int i = 0; i < listed; i++) {
        out.writeLong(list[i]);
      }
      out.writeBoolean(counts != null);
      if (counts != null) {
        counts.write(out);
      }
    }

    @Override
    public void restore(Decoder in) {
      int length = in.readInt();
      if (length == HAS_EXTREMES) {
        extremes.restore(in);
        length = in.readInt();
      } else {
        extremes.addUnknown();
      }
      for (int i = 0; i < length; i++) {
        addBin(in.readInt());
      }
      if (in.readBoolean()) {
        counts().restore(in);
      }
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT
          + extremes.bytes()
          + (counts == null ? Footprint.array(list.length, Integer.BYTES) : counts.bytes());
    }
  }
}
