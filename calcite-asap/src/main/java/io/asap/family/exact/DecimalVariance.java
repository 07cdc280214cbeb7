package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The variances of integers and DECIMALs, from exact sums of the values and of their squares. In
 * doubles, a variance of 4 could come out just below it and be truncated to 3.
 */
public final class DecimalVariance extends FixedSizeFamily {
  public DecimalVariance() {
    super(
        "decimal-variance",
        Merging.DISJOINT,
        Footprint.REFERENCE + Footprint.OBJECT + 2 * Footprint.DECIMAL,
        new Nanos(44.2, 22.3, 28.6, 126));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return Spread.STATISTICS.contains(statistic) && domain.isNumeric() && domain != Domain.FLOATING;
  }

  @Override
  public boolean isNumeric() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Moments::new);
  }

  private static final class Moments implements SummaryState<Moments> {
    private long count;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal squares = BigDecimal.ZERO;

    @Override
    public void addObject(Object value) {
      BigDecimal number = Decimals.of(value);
      sum = sum.add(number);
      squares = squares.add(number.multiply(number));
      count++;
    }

    @Override
    public void merge(Moments source) {
      sum = sum.add(source.sum);
      squares = squares.add(source.squares);
      count += source.count;
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      Spread spread = Spread.of(statistic);
      if (spread.freedom(count) <= 0) {
        return null;
      }
      BigDecimal n = BigDecimal.valueOf(count);
      BigDecimal variance =
          Decimals.divide(
              squares.multiply(n).subtract(sum.multiply(sum)),
              n.multiply(BigDecimal.valueOf(spread.freedom(count))));
      return spread.isDeviation() ? Decimals.sqrt(variance) : variance;
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(count);
      out.writeValue(sum);
      out.writeValue(squares);
    }

    @Override
    public void restore(Decoder in) {
      count = in.readLong();
      sum = in.readValue(BigDecimal.class);
      squares = in.readValue(BigDecimal.class);
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + Footprint.of(sum) + Footprint.of(squares);
    }
  }
}
