package io.asap.data;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row of an event table, and its place as {@link Places} numbers it. */
@SuppressWarnings("ArrayRecordComponent") // The runtime takes arrays, and rows are never compared.
record EventRow(long time, long place, @Nullable Object[] values) implements TimeSorter.Timed {
  static final Spool.Codec<EventRow> CODEC = new Spool.Codec<>(EventRow::write, EventRow::read);

  @Override
  public int bytes() {
    int bytes = 64;
    for (Object value : values) {
      bytes += value instanceof String text ? 48 + text.length() : 24;
    }
    return bytes;
  }

  private void write(Encoder out) {
    out.writeLong(time);
    out.writeLong(place);
    out.writeValues(Arrays.asList(values));
  }

  private static EventRow read(Decoder in) {
    return new EventRow(in.readLong(), in.readLong(), in.readRow());
  }
}
