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
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.kll.KllSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.quantilescommon.QuantileSearchCriteria;
import org.jspecify.annotations.Nullable;

/**
 * Quantiles within a rank error, from DataSketches' KLL sketch. The bound is the library's, which
 * is fitted to measurements rather than proved.
 *
 * <p>A state keeps its first values as they are, and answers exactly until they outgrow about the
 * space that a sketch takes. So a window of a few values costs only those values.
 */
public final class Kll extends AbstractFamily implements SketchFamily {
  private static final String K = "k";

  /** Among them are sizes that just meet errors of 0.05, 0.01, 0.005, 0.002 and 0.001. */
  private static final ImmutableList<Parameters> SIZES =
      Stream.of(52, 100, 200, 269, 345, 550, 1000, 1410, 2870)
          .map(k -> Parameters.of(K, k))
          .collect(toImmutableList());

  private static final double FAILURE_PROBABILITY = 0.01;

  /** A DECIMAL of this many digits comes back from a double unchanged. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int STATE_BYTES = 2 * Footprint.OBJECT;

  public Kll() {
    super("kll", Merging.DISJOINT);
  }

  @Override
  public List<Parameters> sizes() {
    return SIZES;
  }

  @Override
  public ErrorMetric metric() {
    return ErrorMetric.RANK;
  }

  /** PERCENTILE_DISC needs values that a double holds: rounding one can move it past any rank. */
  @Override
  public boolean answers(Statistic statistic, RelDataType argumentType) {
    Domain domain = Domain.of(argumentType);
    boolean lossless =
        domain.fitsDouble()
            || (domain == Domain.DECIMAL && argumentType.getPrecision() <= DOUBLE_DIGITS);
    return statistic instanceof Statistic.Quantile quantile
        && Ranked.isInRange(quantile)
        && (quantile.interpolated() ? domain.isNumeric() : lossless);
  }

  @Override
  public Guarantee bound(Parameters parameters, Statistic statistic) {
    double error = KllSketch.getNormalizedRankError(parameters.get(K).intValue(), false);
    return new Guarantee(metric(), error, FAILURE_PROBABILITY);
  }

  @Override
  public States create(Parameters parameters) {
    int k = parameters.get(K).intValue();
    return States.of(() -> new Sample(k));
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    int k = parameters.get(K).intValue();
    return Footprint.REFERENCE
        + STATE_BYTES
        + (rows <= exactLimit(k) ? AllNumbers.bytes(rows) : sketchBytes(k, (long) rows));
  }

  private static int exactLimit(int k) {
    return 2 * k;
  }

  private static long sketchBytes(int k, long count) {
    long rows = Math.min(Math.max(1, count), 1L << 56);
    return 4L * Footprint.OBJECT
        + KllSketch.getMaxSerializedSizeBytes(k, rows, KllSketch.SketchType.DOUBLES_SKETCH, true);
  }

  private static final class Sample implements SummaryState.OfDouble<Sample> {
    private final int k;

    // The values are in the bag until there is a sketch, and from then on the bag is empty.
    private AllNumbers bag = new AllNumbers();
    private @Nullable Sketch sketch;

    Sample(int k) {
      this.k = k;
    }

    @Override
    public void add(double value) {
      if (sketch == null && bag.count() < exactLimit(k)) {
        bag.add(value);
      } else {
        sketch().add(value);
      }
    }

    @Override
    public void merge(Sample source) {
      if (source.sketch != null) {
        sketch().merge(source.sketch);
      } else if (sketch == null && bag.count() + source.bag.count() <= exactLimit(k)) {
        bag.merge(source.bag);
      } else {
        source.bag.forEach(sketch()::add);
      }
    }

    private Sketch sketch() {
      if (sketch == null) {
        sketch = new Sketch(k);
        bag.forEach(sketch::add);
        bag = new AllNumbers();
      }
      return sketch;
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      Statistic.Quantile quantile = (Statistic.Quantile) statistic;
      Double estimate = (sketch == null ? bag : sketch).quantile(quantile, context);
      if (sketch != null && estimate != null && context instanceof DensityCheck density) {
        density.inspect(sketch, quantile, estimate, KllSketch.getNormalizedRankError(k, false));
      }
      return estimate;
    }

    @Override
    public void write(Encoder out) {
      bag.write(out);
      out.writeBoolean(sketch != null);
      if (sketch != null) {
        sketch.write(out);
      }
    }

    @Override
    public void restore(Decoder in) {
      bag.restore(in);
      if (in.readBoolean()) {
        sketch = new Sketch(in);
      }
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + bag.bytes() + (sketch == null ? 0 : sketch.bytes());
    }
  }

  /** The library's sketch of the finite values, with exact counts of the rest. */
  private static final class Sketch implements Ranked {
    private final KllDoublesSketch finite;
    private long nans;
    private long negativeInfinities;
    private long positiveInfinities;

    /** The count at the last read. The library keeps a sorted copy until that count changes. */
    private long countWhenRead;

    Sketch(int k) {
      finite = KllDoublesSketch.newHeapInstance(k);
    }

    Sketch(Decoder in) {
      finite = KllDoublesSketch.heapify(Memory.wrap(in.readBytes()));
      nans = in.readLong();
      negativeInfinities = in.readLong();
      positiveInfinities = in.readLong();
    }

    void write(Encoder out) {
      out.writeBytes(finite.toByteArray());
      out.writeLong(nans);
      out.writeLong(negativeInfinities);
      out.writeLong(positiveInfinities);
    }

    void add(double value) {
      if (Double.isFinite(value)) {
        finite.update(value);
      } else if (value > 0) {
        positiveInfinities++;
      } else if (value < 0) {
        negativeInfinities++;
      } else {
        nans++;
      }
    }

    void merge(Sketch source) {
      finite.merge(source.finite);
      nans += source.nans;
      negativeInfinities += source.negativeInfinities;
      positiveInfinities += source.positiveInfinities;
    }

    @Override
    public long count() {
      return nans + negativeInfinities + finite.getN() + positiveInfinities;
    }

    @Override
    public double at(long rank) {
      long position = rank - nans - negativeInfinities;
      long count = finite.getN();
      if (position < 0) {
        return rank < nans ? Double.NaN : Double.NEGATIVE_INFINITY;
      }
      if (position >= count) {
        return Double.POSITIVE_INFINITY;
      }
      if (position == 0 || position == count - 1) {
        return position == 0 ? finite.getMinItem() : finite.getMaxItem();
      }
      countWhenRead = count;
      return finite.getQuantile((position + 0.5) / count, QuantileSearchCriteria.INCLUSIVE);
    }

    long bytes() {
      long sorted = countWhenRead == finite.getN() ? finite.getNumRetained() : 0;
      return sketchBytes(finite.getK(), finite.getN()) + sorted * (Double.BYTES + Long.BYTES);
    }
  }
}
