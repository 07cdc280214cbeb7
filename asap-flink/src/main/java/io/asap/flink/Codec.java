package io.asap.flink;

import com.google.common.collect.Interners;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.series.Labels;
import java.io.InputStream;

/** Writes and reads events and outcomes. */
final class Codec {
  private Codec() {}

  static void write(Object value, Encoder out) {
    if (value instanceof Outcome outcome) {
      outcome.write(out);
      return;
    }
    out.writeBoolean(value instanceof Event.Sample);
    if (value instanceof Event.Sample sample) {
      out.writeValue(sample.series());
      out.writeLong(sample.time());
      out.writeDouble(sample.value());
    } else if (value instanceof Event.Row row) {
      out.writeString(row.table());
      out.writeLong(row.time());
      out.writeValues(row.values());
    }
  }

  static <T> T read(Class<T> kind, Decoder in) {
    if (kind.equals(Outcome.class)) {
      return kind.cast(Outcome.read(in));
    }
    return kind.cast(
        in.readBoolean()
            ? new Event.Sample(in.readValue(Labels.class), in.readLong(), in.readDouble())
            : new Event.Row(in.readString(), in.readLong(), in.readValues()));
  }

  static Decoder open(InputStream stream) {
    return Labels.decoder(stream, Interners.newBuilder().concurrencyLevel(1).build());
  }
}
