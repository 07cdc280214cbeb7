package com.example.clicks;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.SketchFamily;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/** A summary family of the user's: counts of values that are rounded to a multiple of a width. */
public final class Histogram implements SketchFamily {
  /** How many bins the costs assume at a width of 1: most responses take under a second. */
  private static final double RANGE = 1_000;

  private static final long BIN_BYTES = 80;

  @Override
  public String name() {
    return "histogram";
  }

  @Override
  public Merging merging() {
    return Merging.DISJOINT;
  }

  @Override
  public boolean answers(Statistic statistic, RelDataType argumentType) {
    return argumentType.getSqlTypeName() == SqlTypeName.DOUBLE
        && statistic instanceof Statistic.Quantile quantile
        && quantile.fraction() >= 0
        && quantile.fraction() <= 1;
  }

  @Override
  public List<Parameters> sizes() {
    return List.of(
        Parameters.of("width", 40), Parameters.of("width", 20), Parameters.of("width", 10));
  }

  @Override
  public ErrorMetric metric() {
    return ErrorMetric.ABSOLUTE;
  }

  /** No value moves by more than half a width, and so no quantile does. */
  @Override
  public Guarantee bound(Parameters size, Statistic statistic) {
    return new Guarantee(metric(), width(size) / 2, 0);
  }

  @Override
  public double bytes(Parameters size, double rows) {
    return BIN_BYTES * Math.min(rows + 1, RANGE / width(size));
  }

  @Override
  public double nanos(StateStep step) {
    return switch (step) {
      case MERGE_BYTE, READ_BYTE -> 0.5;
      default -> 30;
    };
  }

  @Override
  public States create(Parameters size) {
    return States.of(() -> new Bins(width(size)));
  }

  private static double width(Parameters size) {
    return size.get("width").doubleValue();
  }

  private static final class Bins implements SummaryState.OfDouble<Bins> {
    private final double width;
    private final NavigableMap<Double, Long> counts = new TreeMap<>();

    Bins(double width) {
      this.width = width;
    }

    @Override
    public void add(double value) {
      counts.merge(Math.rint(value / width) * width, 1L, Long::sum);
    }

    @Override
    public void merge(Bins source) {
      source.counts.forEach((bin, count) -> counts.merge(bin, count, Long::sum));
    }

    @Override
    public Object read(Statistic statistic, ReadContext context) {
      Statistic.Quantile quantile = (Statistic.Quantile) statistic;
      long total = counts.values().stream().mapToLong(Long::longValue).sum();
      if (total == 0) {
        return null;
      } else if (!quantile.interpolated()) {
        return valueAt(Math.ceil(quantile.fraction() * total) - 1);
      }
      double rank = quantile.fraction() * (total - 1);
      double below = valueAt(Math.floor(rank));
      double above = valueAt(Math.ceil(rank));
      return below == above ? below : below + (above - below) * (rank - Math.floor(rank));
    }

    private double valueAt(double rank) {
      long seen = 0;
      for (Map.Entry<Double, Long> bin : counts.entrySet()) {
        seen += bin.getValue();
        if (seen > rank) {
          return bin.getKey();
        }
      }
      return counts.lastKey();
    }

    @Override
    public void write(Encoder out) {
      out.writeEach(
          counts.entrySet(),
          bin -> {
            out.writeDouble(bin.getKey());
            out.writeLong(bin.getValue());
          });
    }

    @Override
    public void restore(Decoder in) {
      in.readEach(() -> counts.put(in.readDouble(), in.readLong()));
    }

    @Override
    public long bytes() {
      return BIN_BYTES * (counts.size() + 1);
    }
  }
}
