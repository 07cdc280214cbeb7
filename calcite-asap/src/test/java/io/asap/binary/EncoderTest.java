package io.asap.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Interners;
import io.asap.series.Labels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.calcite.avatica.util.ByteString;
import org.junit.jupiter.api.Test;

class EncoderTest {
  private static byte[] encode(Object... row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      out.writeRow(row);
    }
    return bytes.toByteArray();
  }

  private static Object[] decode(byte[] bytes) {
    return Labels.decoder(new ByteArrayInputStream(bytes), Interners.newStrongInterner()).readRow();
  }

  @Test
  void everyKindOfValueComesBackEqual() {
    Labels labels = Labels.of("a", "\"q\"\n<b>", "é", "😀");
    Object[] row = {
      null,
      true,
      (byte) -3,
      (short) 300,
      Integer.MIN_VALUE,
      Long.MIN_VALUE,
      Long.MAX_VALUE,
      1.1f,
      -0.0,
      Double.MIN_VALUE,
      Double.NEGATIVE_INFINITY,
      new BigDecimal("-123456789012345678901234.500"),
      new BigDecimal("1E+5"),
      "",
      "half \ud83d",
      "x".repeat(20_000),
      new ByteString(new byte[] {0, -1}),
      new UUID(1, -2),
      labels,
      Labels.EMPTY,
      labels,
      new Object[] {1, null},
      Arrays.asList("a", null),
      Map.of(1, List.of(2L))
    };
    Object[] read = decode(encode(row));
    assertThat(Arrays.deepEquals(read, row)).isTrue();
    assertThat(read[18]).isInstanceOf(Labels.class).isSameAs(read[20]);
  }

  @Test
  void aStaleMarkerKeepsItsBits() {
    long bits = 0x7ff0000000000002L;
    Double read = (Double) decode(encode(Double.longBitsToDouble(bits)))[0];
    assertThat(Double.doubleToRawLongBits(read)).isEqualTo(bits);
  }

  /** Folders on disk hold these bytes, so a change here needs a new format version. */
  @Test
  void theFormIsFixed() {
    assertThat(HexFormat.of().formatHex(encode(null, -2L, 2.0, Labels.of("a", "b"), Map.of())))
        .isEqualTo("0a" + "00" + "0a03" + "0e40" + "1802120261120262" + "2000");
  }

  @Test
  void wordsBytesAndLongNumbersKeepTheirForm() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      out.writeWord(0x0102030405060708L);
      out.writeBytes(new byte[] {-1, 0});
      out.writeLong(Long.MIN_VALUE);
      out.writeLong(300);
      out.writeBoolean(true);
      out.writeString("é");
    }
    assertThat(HexFormat.of().formatHex(bytes.toByteArray()))
        .isEqualTo(
            "0102030405060708" + "04ff00" + "ffffffffffffffffff01" + "d804" + "01" + "02e901");
    Decoder in =
        Labels.decoder(
            new ByteArrayInputStream(bytes.toByteArray()), Interners.newStrongInterner());
    assertThat(in.readWord()).isEqualTo(0x0102030405060708L);
    assertThat(in.readBytes()).containsExactly(-1, 0);
    assertThat(in.readLong()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void refusesShortDataAndUnknownValues() {
    byte[] bytes = encode("text");
    assertThatThrownBy(() -> decode(Arrays.copyOf(bytes, bytes.length - 1)))
        .isInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(() -> encode(Duration.ZERO))
        .hasMessageContaining("Duration cannot be stored");
  }
}
