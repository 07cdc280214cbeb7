package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every row's arguments in the order seen. A merge puts the source's rows last. */
final class AllRows implements SummaryState<AllRows> {
  private final List<List<?>> rows = new ArrayList<>();

  @Override
  public void addObject(Object value) {
    List<?> row = value instanceof List<?> arguments ? arguments : List.of(value);
    if (row.get(0) != null) {
      rows.add(row);
    }
  }

  @Override
  public void merge(AllRows source) {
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
