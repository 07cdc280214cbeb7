package io.asap.runtime.batch;

import com.google.common.collect.Interners;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/** Encodes and decodes what is held in an array. */
public final class Bytes {
  private Bytes() {}

  public static byte[] of(Consumer<Encoder> content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      content.accept(out);
    }
    return bytes.toByteArray();
  }

  public static Decoder open(byte[] bytes) {
    return Labels.decoder(
        new ByteArrayInputStream(bytes), Interners.newBuilder().concurrencyLevel(1).build());
  }
}
