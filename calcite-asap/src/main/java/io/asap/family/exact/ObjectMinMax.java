package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.ColumnValues;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of values that a double cannot hold, such as BIGINTs and strings. */
public final class ObjectMinMax extends FixedSizeFamily {
  public ObjectMinMax() {
    super(
        "object-min-max",
        Merging.OVERLAPPING,
        Footprint.REFERENCE + Footprint.OBJECT + 2 * Footprint.BOX,
        new Nanos(23.2, 10.4, 26.5, 15.3));
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return (statistic == Statistic.Plain.MIN || statistic == Statistic.Plain.MAX)
        && domain.isOrdered()
        && !domain.fitsDouble();
  }

  @Override
  public boolean isNumeric() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Extremes::new);
  }

  private final class Extremes implements SummaryState<Extremes> {
    private @Nullable Object min;
    private @Nullable Object max;

    @Override
    public void addObject(Object value) {
      if (min == null || ColumnValues.precedes(value, min)) {
        min = value;
      }
      if (max == null || ColumnValues.precedes(max, value)) {
        max = value;
      }
    }

    @Override
    public void merge(Extremes source) {
      if (source.min != null && source.max != null) {
        addObject(source.min);
        addObject(source.max);
      }
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      return switch (expect(Statistic.Plain.class, statistic)) {
        case MIN -> min;
        case MAX -> max;
        default -> throw cannotRead(statistic);
      };
    }

    @Override
    public void write(Encoder out) {
      out.writeValue(min);
      out.writeValue(max);
    }

    @Override
    public void restore(Decoder in) {
      min = in.readValue();
      max = in.readValue();
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + Footprint.of(min) + Footprint.of(max);
    }
  }
}
