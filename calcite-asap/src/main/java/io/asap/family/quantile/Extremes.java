package io.asap.family.quantile;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import java.util.Arrays;
import java.util.function.DoubleConsumer;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest of some values, and the two that are nearest to zero on either side.
 * NaN is none of them.
 *
 * <p>An extreme cannot be subtracted. So one that was made by merges alone lists the extremes of
 * its parts, and finds its own again when a part leaves. Any other keeps those that it had.
 */
final class Extremes {
  static final int BYTES = 48;

  private static final double NONE = Double.POSITIVE_INFINITY;

  private double least = NONE;
  private double greatest = -NONE;
  private double negative = -NONE;
  private double positive = NONE;
  private @Nullable Parts parts;

  void add(double value) {
    parts = null;
    include(value);
  }

  /** Takes in values of which nothing is known. */
  void addUnknown() {
    DoubleStream.of(-NONE, -Double.MIN_VALUE, Double.MIN_VALUE, NONE).forEach(this::add);
  }

  private void include(double value) {
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
    if (value > 0) {
      positive = value < positive ? value : positive;
    } else if (value < 0 && value > negative) {
      negative = value;
    }
  }

  void merge(Extremes source) {
    if (parts == null && least > greatest) {
      parts = new Parts();
    }
    if (parts != null) {
      source.forEach(parts::add);
    }
    source.forEach(this::include);
  }

  void subtract(Extremes source) {
    Parts left = parts;
    if (left == null) {
      return;
    }
    source.forEach(left::remove);
    if (source.least == least
        || source.greatest == greatest
        || (least < 0 && source.negative == negative)
        || (greatest > 0 && source.positive == positive)) {
      least = NONE;
      greatest = -NONE;
      negative = -NONE;
      positive = NONE;
      for (int i = left.start; i < left.end; i++) {
        include(left.values[i]);
      }
    }
  }

  /** Forgets its parts, as nothing will be subtracted. */
  void compact() {
    parts = null;
  }

  /** Moves an estimate of one of the values to where they lie, which never makes it worse. */
  double clamp(double estimate) {
    return Math.max(least, Math.min(greatest, estimate));
  }

  double greatestNegative() {
    return negative;
  }

  double leastPositive() {
    return positive;
  }

  /** Visits as few values as have these extremes. */
  private void forEach(DoubleConsumer action) {
    if (least <= greatest) {
      action.accept(least);
    }
    if (least < greatest) {
      action.accept(greatest);
    }
    if (least < negative && negative < greatest) {
      action.accept(negative);
    }
    if (least < positive && positive < greatest) {
      action.accept(positive);
    }
  }

  void write(Encoder out) {
    DoubleStream.Builder values = DoubleStream.builder();
    forEach(values);
    out.writeEach(values.build().boxed().toList(), out::writeDouble);
  }

  void restore(Decoder in) {
    in.readEach(() -> add(in.readDouble()));
  }

  long bytes() {
    return BYTES
        + (parts == null ? 0 : Footprint.BOX + Footprint.array(parts.values.length, Double.BYTES));
  }

  /** A bag from which the oldest values are the quickest to remove. */
  private static final class Parts {
    private static final int LEAST_ROOM = 4;

    private double[] values = new double[LEAST_ROOM];
    private int start;
    private int end;

    void add(double value) {
      if (end == values.length) {
        int size = end - start;
        values = Arrays.copyOfRange(values, start, start + Footprint.grow(size, size + LEAST_ROOM));
        start = 0;
        end = size;
      }
      values[end++] = value;
    }

    void remove(double value) {
      for (int i = start; i < end; i++) {
        if (values[i] == value) {
          values[i] = values[start++];
          return;
        }
      }
    }
  }
}
