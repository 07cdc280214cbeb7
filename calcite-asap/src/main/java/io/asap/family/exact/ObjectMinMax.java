package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.AbstractFamily;
import io.asap.family.ColumnValues;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of values that a double cannot hold, such as BIGINTs and strings. */
final class ObjectMinMax implements SummaryState<ObjectMinMax> {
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
  public void merge(ObjectMinMax source) {
    if (source.min != null && source.max != null) {
      addObject(source.min);
      addObject(source.max);
    }
  }

  @Override
  public @Nullable Object read(Statistic statistic, ReadContext context) {
    return switch ((Statistic.Plain) statistic) {
      case MIN -> min;
      case MAX -> max;
      default -> throw AbstractFamily.cannotRead(statistic);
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
