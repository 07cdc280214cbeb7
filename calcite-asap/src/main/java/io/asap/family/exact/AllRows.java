package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.family.UnboundedFamily;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every row's arguments in the order seen. A merge puts the source's rows last. */
public final class AllRows extends UnboundedFamily {
  /** A list of two numbers. */
  private static final int ROW_BYTES = Footprint.REFERENCE + 4 * Footprint.BOX;

  public AllRows() {
    super("all-rows", Merging.DISJOINT, ROW_BYTES);
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return statistic instanceof Statistic.Collect;
  }

  @Override
  public double nanos(StateStep step) {
    return switch (step) {
      case OPEN -> 49.1;
      case ADD -> 32.2;
      case ADD_ITEM -> 32.1;
      case MERGE -> 35.5;
      case MERGE_ITEM -> 1.79;
      case READ -> 22.5;
      case READ_ITEM -> 2.12;
      default -> 0;
    };
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Rows::new);
  }

  private static final class Rows implements SummaryState<Rows> {
    private final List<List<?>> rows = new ArrayList<>();

    @Override
    public void addObject(Object value) {
      List<?> row = value instanceof List<?> arguments ? arguments : List.of(value);
      if (row.get(0) != null) {
        rows.add(row);
      }
    }

    @Override
    public void merge(Rows source) {
      rows.addAll(source.rows);
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      return rows.isEmpty() ? null : List.copyOf(rows);
    }

    @Override
    public void write(Encoder out) {
      out.writeEach(rows, out::writeValues);
    }

    @Override
    public void restore(Decoder in) {
      in.readEach(() -> rows.add(in.readValues()));
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + Footprint.of(rows);
    }
  }
}
