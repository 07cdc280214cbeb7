package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every row's arguments in the order seen. A merge puts the source's rows last. */
final class AllRows extends UnboundedFamily {
  static final AllRows INSTANCE = new AllRows();

  /** A list of two numbers. */
  private static final int ROW_BYTES = Footprint.REFERENCE + 4 * Footprint.BOX;

  private AllRows() {
    super("all-rows", Merging.DISJOINT, ROW_BYTES);
  }

  @Override
  public States create(Parameters parameters) {
    return new ObjectStates<>(Rows::new);
  }

  private static final class Rows implements ObjectStates.State<Rows> {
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
