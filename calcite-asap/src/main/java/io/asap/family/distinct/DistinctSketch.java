package io.asap.family.distinct;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.ColumnValues;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A family that counts distinct values within a relative error, at a chosen failure probability.
 *
 * <p>A state counts exactly until its values outgrow about the space of a sketch. That keeps small
 * windows cheap, and spares the sketch the small counts at which being one off is a large error.
 *
 * @param <S> the sketch
 */
abstract class DistinctSketch<S> extends AbstractFamily implements SketchFamily {
  private static final String LG_K = "lg_k";

  /** Per failure probability, how many standard deviations to each side leave that much out. */
  private static final ImmutableMap<Double, Double> DEVIATIONS =
      ImmutableMap.of(
          0.01, 2.576, 0.005, 2.808, 1e-3, 3.291, 1e-4, 3.891, 1e-5, 4.418, 1e-6, 4.892);

  /** The standard errors are asymptotic, and without this a sketch misses as often as it may. */
  private static final double SLACK = 1.1;

  private final ImmutableList<Parameters> sizes;

  DistinctSketch(String name, int largestLgK) {
    super(name, Merging.OVERLAPPING, Feature.DISTINCT);
    this.sizes =
        IntStream.rangeClosed(8, largestLgK)
            .mapToObj(lgK -> Parameters.of(LG_K, lgK))
            .collect(toImmutableList());
  }

  abstract double standardError(int k);

  /** Returns the largest count that is exact. */
  abstract int exactLimit(int k);

  abstract long sketchBytes(int k);

  abstract S newSketch(int lgK);

  abstract void update(S sketch, long fingerprint);

  abstract void union(S sketch, S source);

  abstract double estimate(S sketch);

  abstract byte[] toBytes(S sketch);

  /** Adds the sketch that {@link #toBytes} was given. */
  abstract void unionBytes(S sketch, byte[] source);

  @Override
  public final List<Parameters> sizes() {
    return sizes;
  }

  @Override
  public final ErrorMetric metric() {
    return ErrorMetric.RELATIVE;
  }

  @Override
  public final boolean answers(Statistic statistic, RelDataType argumentType) {
    return statistic == Statistic.Plain.COUNT_DISTINCT && ColumnValues.hasFingerprint(argumentType);
  }

  @Override
  public final List<Statistic> readouts(Statistic statistic) {
    return DEVIATIONS.keySet().stream().<Statistic>map(Statistic.DistinctEstimate::new).toList();
  }

  /**
   * An estimate is close to the reciprocal of a gamma variable, so it strays further up than down.
   * The cube is Wilson and Hilferty's quantile of that tail; the last term allows for rounding.
   */
  @Override
  public final Guarantee bound(Parameters parameters, Statistic statistic) {
    double failure = ((Statistic.DistinctEstimate) statistic).failureProbability();
    int k = 1 << lgK(parameters);
    double spread = SLACK * requireNonNull(DEVIATIONS.get(failure)) * standardError(k);
    return new Guarantee(metric(), Math.pow(1 - spread / 3, -3) - 1 + 0.5 / exactLimit(k), failure);
  }

  @Override
  public final States create(Parameters parameters) {
    int lgK = lgK(parameters);
    return States.of(() -> new Counter(lgK));
  }

  @Override
  public final double bytes(Parameters parameters, double rows) {
    int k = 1 << lgK(parameters);
    return Footprint.REFERENCE
        + Footprint.OBJECT
        + (rows <= exactLimit(k) ? Fingerprints.bytes(rows) : sketchBytes(k));
  }

  private static int lgK(Parameters parameters) {
    return parameters.get(LG_K).intValue();
  }

  private final class Counter implements SummaryState<Counter> {
    private final int lgK;

    // The values are in the set until there is a sketch, and from then on the set is empty.
    private Fingerprints seen = new Fingerprints();
    private @Nullable S sketch;

    Counter(int lgK) {
      this.lgK = lgK;
    }

    @Override
    public void addObject(Object value) {
      addFingerprint(ColumnValues.fingerprint(value));
    }

    private void addFingerprint(long fingerprint) {
      if (sketch != null) {
        update(sketch, fingerprint);
        return;
      }
      seen.add(fingerprint);
      if (seen.size() > exactLimit(1 << lgK)) {
        sketch();
      }
    }

    @Override
    public void merge(Counter source) {
      if (source.sketch != null) {
        union(sketch(), source.sketch);
      }
      source.seen.forEach(this::addFingerprint);
    }

    @Override
    public void compact(UnaryOperator<String> shared) {
      seen.compact();
    }

    private S sketch() {
      if (sketch == null) {
        S created = newSketch(lgK);
        seen.forEach(fingerprint -> update(created, fingerprint));
        seen = new Fingerprints();
        sketch = created;
      }
      return sketch;
    }

    @Override
    public Object read(Statistic statistic, ReadContext context) {
      if (!(statistic instanceof Statistic.DistinctEstimate)) {
        throw cannotRead(statistic);
      }
      return sketch == null ? seen.size() : Math.round(estimate(sketch));
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(seen.size());
      seen.forEach(out::writeLong);
      out.writeBoolean(sketch != null);
      if (sketch != null) {
        out.writeBytes(toBytes(sketch));
      }
    }

    @Override
    public void restore(Decoder in) {
      in.readEach(() -> seen.add(in.readLong()));
      if (in.readBoolean()) {
        unionBytes(sketch(), in.readBytes());
      }
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + (sketch == null ? seen.bytes() : sketchBytes(1 << lgK));
    }
  }
}
