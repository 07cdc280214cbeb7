package io.asap.family.quantile;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.Arrays;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Every value as a double, in no order, for exact quantiles. */
public final class AllNumbers extends Selectable
    implements SummaryState.OfDouble<AllNumbers>, Ranked {
  private double[] numbers = new double[2];
  private int size;
  private long nans;

  /** Returns about how many bytes so many numbers take. */
  static double bytes(double count) {
    return Footprint.OBJECT + Footprint.array(2, Double.BYTES) + 1.2 * Double.BYTES * count;
  }

  @Override
  public long bytes() {
    return Footprint.OBJECT + Footprint.array(numbers.length, Double.BYTES);
  }

  @Override
  public void add(double value) {
    if (Double.isNaN(value)) {
      nans++;
    } else {
      reserve(1);
      numbers[size++] = value;
    }
  }

  @Override
  public void merge(AllNumbers source) {
    reserve(source.size);
    System.arraycopy(source.numbers, 0, numbers, size, source.size);
    size += source.size;
    nans += source.nans;
  }

  @Override
  public @Nullable Object read(Statistic statistic, ReadContext context) {
    return quantile((Statistic.Quantile) statistic, context);
  }

  void forEach(DoubleConsumer action) {
    for (long i = 0; i < nans; i++) {
      action.accept(Double.NaN);
    }
    for (int i = 0; i < size; i++) {
      action.accept(numbers[i]);
    }
  }

  @Override
  public void write(Encoder out) {
    out.writeLong(count());
    forEach(out::writeDouble);
  }

  @Override
  public void restore(Decoder in) {
    in.readEach(() -> add(in.readDouble()));
  }

  private void reserve(int more) {
    int needed = Math.addExact(size, more);
    if (needed > numbers.length) {
      numbers = Arrays.copyOf(numbers, Footprint.grow(numbers.length, needed));
    }
  }

  @Override
  public long count() {
    return nans + size;
  }

  @Override
  public double at(long rank) {
    if (rank < nans) {
      return Double.NaN;
    }
    int position = (int) (rank - nans);
    select(0, size - 1, position);
    return numbers[position];
  }

  /** Selection has left the greater numbers to the right, so the next is the least of them. */
  @Override
  public double after(long rank) {
    if (rank + 1 < nans) {
      return Double.NaN;
    }
    double least = Double.POSITIVE_INFINITY;
    for (int i = (int) (rank + 1 - nans); i < size; i++) {
      if (numbers[i] < least) {
        least = numbers[i];
      }
    }
    return least;
  }

  @Override
  boolean less(int left, int right) {
    return numbers[left] < numbers[right];
  }

  @Override
  void swap(int left, int right) {
    double held = numbers[left];
    numbers[left] = numbers[right];
    numbers[right] = held;
  }
}
