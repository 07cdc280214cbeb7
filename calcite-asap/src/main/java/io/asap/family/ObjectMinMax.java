package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of values that a double cannot hold, such as BIGINTs and strings. */
final class ObjectMinMax extends AbstractFamily {
  static final ObjectMinMax INSTANCE = new ObjectMinMax();

  private ObjectMinMax() {
    super("object-min-max", Merging.OVERLAPPING);
  }

  @Override
  public boolean isNumeric() {
    return false;
  }

  @Override
  public States create(Parameters parameters) {
    return new ObjectStates<>(Extremes::new);
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    return Footprint.REFERENCE + Footprint.OBJECT + 2 * Footprint.BOX;
  }

  private final class Extremes implements ObjectStates.State<Extremes> {
    private @Nullable Object min;
    private @Nullable Object max;

    @Override
    public void addObject(Object value) {
      if (min == null || Selectable.precedes(value, min)) {
        min = value;
      }
      if (max == null || Selectable.precedes(max, value)) {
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
