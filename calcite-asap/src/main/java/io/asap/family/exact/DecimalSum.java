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

/** The sum of DECIMALs, with every digit, for SUM and AVG. */
public final class DecimalSum extends FixedSizeFamily {
  public DecimalSum() {
    super(
        "decimal-sum",
        Merging.DISJOINT,
        Footprint.REFERENCE + Footprint.OBJECT + Footprint.DECIMAL,
        new Nanos(25.8, 13.1, 19.3, 14.5));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return (statistic == Statistic.Plain.SUM || statistic == Statistic.Plain.AVG)
        && domain == Domain.DECIMAL;
  }

  @Override
  public boolean subtracts() {
    return true;
  }

  @Override
  public boolean isNumeric() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Total::new);
  }

  private final class Total implements SummaryState<Total> {
    private long count;
    private BigDecimal sum = BigDecimal.ZERO;

    @Override
    public void addObject(Object value) {
      sum = sum.add(Decimals.of(value));
      count++;
    }

    @Override
    public void merge(Total source) {
      sum = sum.add(source.sum);
      count += source.count;
    }

    @Override
    public void subtract(Total source) {
      sum = sum.subtract(source.sum);
      count -= source.count;
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      if (count == 0) {
        return null;
      }
      return switch (expect(Statistic.Plain.class, statistic)) {
        case SUM -> sum;
        case AVG -> Decimals.divide(sum, BigDecimal.valueOf(count));
        default -> throw cannotRead(statistic);
      };
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(count);
      out.writeValue(sum);
    }

    @Override
    public void restore(Decoder in) {
      count = in.readLong();
      sum = in.readValue(BigDecimal.class);
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + Footprint.of(sum);
    }
  }
}
