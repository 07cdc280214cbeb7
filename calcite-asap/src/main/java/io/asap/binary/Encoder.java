package io.asap.binary;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.apache.calcite.avatica.util.ByteString;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Writes what a {@link Decoder} reads. It buffers, so it must be closed. A failure of the stream is
 * an {@link UncheckedIOException}.
 */
@API(status = API.Status.STABLE)
public final class Encoder implements AutoCloseable {
  private final OutputStream stream;
  private final CodedOutputStream out;
  private final ToIntFunction<Map<String, String>> listed;
  private final Map<LabelSet, Integer> knownLabels = new HashMap<>();

  @API(status = API.Status.INTERNAL)
  public Encoder(OutputStream stream) {
    this(stream, labels -> -1);
  }

  /**
   * Creates one that does not spell out the labels of a list, which the decoder must be {@linkplain
   * Decoder#withListed given}.
   *
   * @param listed finds the position of labels in that list, or else -1
   */
  @API(status = API.Status.INTERNAL)
  public Encoder(OutputStream stream, ToIntFunction<Map<String, String>> listed) {
    this.listed = listed;
    this.stream = stream;
    this.out = CodedOutputStream.newInstance(stream);
  }

  public void writeBoolean(boolean value) {
    writeUnsigned(value ? 1 : 0);
  }

  /** Writes a number in fewer bytes the nearer it is to zero. */
  public void writeLong(long value) {
    writeUnsigned(CodedOutputStream.encodeZigZag64(value));
  }

  private void writeUnsigned(long value) {
    try {
      out.writeUInt64NoTag(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes every bit, those of a NaN too. A round number takes few bytes. */
  public void writeDouble(double value) {
    writeUnsigned(Long.reverseBytes(Double.doubleToRawLongBits(value)));
  }

  /** Writes all eight bytes of a number, the highest first. */
  @API(status = API.Status.INTERNAL)
  public void writeWord(long word) {
    try {
      out.writeFixed64NoTag(Long.reverseBytes(word));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void writeBytes(byte[] bytes) {
    writeLong(bytes.length);
    try {
      out.writeRawBytes(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes each char as it is: UTF-8 would change one that is half of a pair. */
  public void writeString(String text) {
    writeLong(text.length());
    for (int i = 0; i < text.length(); i++) {
      writeUnsigned(text.charAt(i));
    }
  }

  /** Writes how many elements there are, and has each written. */
  public <T extends @Nullable Object> void writeEach(Collection<T> elements, Consumer<T> writer) {
    writeLong(elements.size());
    elements.forEach(writer);
  }

  public void writeValues(Collection<? extends @Nullable Object> values) {
    writeEach(values, this::writeValue);
  }

  @API(status = API.Status.INTERNAL)
  public void writeRow(Object[] row) {
    writeValues(Arrays.asList(row));
  }

  /** Writes a value in Calcite's internal form, with its kind. */
  public void writeValue(@Nullable Object value) {
    if (value == null) {
      tag(Tag.NULL);
    } else if (value instanceof Double number) {
      tag(Tag.DOUBLE).writeDouble(number);
    } else if (value instanceof LabelSet labels) {
      writeLabels(labels);
    } else if (value instanceof Long number) {
      tag(Tag.LONG).writeLong(number);
    } else if (value instanceof String text) {
      tag(Tag.STRING).writeString(text);
    } else if (value instanceof Integer number) {
      tag(Tag.INTEGER).writeLong(number);
    } else if (value instanceof Boolean truth) {
      tag(Tag.BOOLEAN).writeBoolean(truth);
    } else if (value instanceof Byte number) {
      tag(Tag.BYTE).writeLong(number);
    } else if (value instanceof Short number) {
      tag(Tag.SHORT).writeLong(number);
    } else if (value instanceof Float number) {
      tag(Tag.FLOAT).writeDouble(number);
    } else if (value instanceof BigDecimal number) {
      tag(Tag.DECIMAL).writeBytes(number.unscaledValue().toByteArray());
      writeLong(number.scale());
    } else if (value instanceof ByteString bytes) {
      tag(Tag.BINARY).writeBytes(bytes.getBytes());
    } else if (value instanceof UUID id) {
      tag(Tag.UUID).writeString(id.toString());
    } else if (value instanceof Object[] struct) {
      tag(Tag.STRUCT).writeRow(struct);
    } else if (value instanceof List<?> list) {
      tag(Tag.LIST).writeValues(list);
    } else if (value instanceof Map<?, ?> map) {
      tag(Tag.MAP).writeMap(map);
    } else {
      throw new IllegalArgumentException("a " + value.getClass().getName() + " cannot be stored");
    }
  }

  private void writeLabels(LabelSet labels) {
    int position = listed.applyAsInt(labels);
    if (position >= 0) {
      tag(Tag.LISTED_LABELS).writeLong(position);
      return;
    }
    Integer number = knownLabels.putIfAbsent(labels, knownLabels.size());
    if (number == null) {
      tag(Tag.LABELS).writeMap(labels);
    } else {
      tag(Tag.KNOWN_LABELS).writeLong(number);
    }
  }

  private void writeMap(Map<?, ?> map) {
    writeLong(map.size());
    map.forEach(
        (key, value) -> {
          writeValue(key);
          writeValue(value);
        });
  }

  @SuppressWarnings("EnumOrdinal") // The order of the tags is part of the format.
  private Encoder tag(Tag tag) {
    writeLong(tag.ordinal());
    return this;
  }

  @Override
  @API(status = API.Status.INTERNAL)
  public void close() {
    try (stream) {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
