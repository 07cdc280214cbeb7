package io.asap.binary;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Interner;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.calcite.avatica.util.ByteString;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an {@link Encoder} wrote, by the same calls in the same order. A stream that fails or
 * ends early is an {@link UncheckedIOException}.
 */
@API(status = API.Status.STABLE)
public final class Decoder {
  private final CodedInputStream in;
  private final Interner<Object> shared;
  private final Function<Map<String, String>, LabelSet> labelSets;
  private final List<Object> knownLabels = new ArrayList<>();
  private List<? extends Map<String, String>> listed = List.of();

  /**
   * Creates a decoder whose strings and labels are shared with others of the same interner. {@code
   * Labels.decoder} calls it.
   */
  @API(status = API.Status.INTERNAL)
  public Decoder(
      InputStream stream,
      Interner<Object> shared,
      Function<Map<String, String>, LabelSet> labelSets) {
    this.labelSets = labelSets;
    this.in = CodedInputStream.newInstance(stream);
    this.shared = shared;
  }

  /** Gives it the list of labels that the encoder did not spell out, and returns it. */
  @API(status = API.Status.INTERNAL)
  public Decoder withListed(List<? extends Map<String, String>> labels) {
    listed = labels;
    return this;
  }

  /** Protobuf stops a message at 2 GiB, so each value counts as a message of its own. */
  private CodedInputStream next() {
    in.resetSizeCounter();
    return in;
  }

  private static UncheckedIOException failure(IOException e) {
    return e instanceof InvalidProtocolBufferException
        ? new UncheckedIOException(new IOException("the stored data ends early or is damaged", e))
        : new UncheckedIOException(e);
  }

  public boolean readBoolean() {
    return readUnsigned() != 0;
  }

  public int readInt() {
    return Math.toIntExact(readLong());
  }

  public long readLong() {
    return CodedInputStream.decodeZigZag64(readUnsigned());
  }

  private long readUnsigned() {
    try {
      return next().readRawVarint64();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public double readDouble() {
    return Double.longBitsToDouble(Long.reverseBytes(readUnsigned()));
  }

  @API(status = API.Status.INTERNAL)
  public long readWord() {
    try {
      return Long.reverseBytes(next().readRawLittleEndian64());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public byte[] readBytes() {
    int length = readInt();
    try {
      return next().readRawBytes(length);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public String readString() {
    char[] chars = new char[readInt()];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = (char) readUnsigned();
    }
    return (String) shared.intern(new String(chars));
  }

  /** Reads how many elements there are, and has each read. */
  public void readEach(Runnable reader) {
    for (long left = readLong(); left > 0; left--) {
      reader.run();
    }
  }

  public List<@Nullable Object> readValues() {
    return Arrays.asList(readRow());
  }

  @API(status = API.Status.INTERNAL)
  public Object[] readRow() {
    Object[] row = new Object[readInt()];
    Arrays.setAll(row, column -> readValue());
    return row;
  }

  /** Reads a value that is known to be of a class, and not NULL. */
  public <T> T readValue(Class<T> kind) {
    return kind.cast(requireNonNull(readValue()));
  }

  public @Nullable Object readValue() {
    return switch (Tag.ALL.get(readInt())) {
      case NULL -> null;
      case BOOLEAN -> readBoolean();
      case BYTE -> (byte) readLong();
      case SHORT -> (short) readLong();
      case INTEGER -> readInt();
      case LONG -> readLong();
      case FLOAT -> (float) readDouble();
      case DOUBLE -> readDouble();
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes()), readInt());
      case STRING -> readString();
      case BINARY -> new ByteString(readBytes());
      case UUID -> UUID.fromString(readString());
      case LABELS -> readLabels();
      case KNOWN_LABELS -> knownLabels.get(readInt());
      case LISTED_LABELS -> listed.get(readInt());
      case STRUCT -> readRow();
      case LIST -> readValues();
      case MAP -> readMap();
    };
  }

  private Object readLabels() {
    Map<String, String> pairs = new HashMap<>();
    readEach(() -> pairs.put(readValue(String.class), readValue(String.class)));
    Object labels = shared.intern(labelSets.apply(pairs));
    knownLabels.add(labels);
    return labels;
  }

  private Map<@Nullable Object, @Nullable Object> readMap() {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    readEach(() -> map.put(readValue(), readValue()));
    return map;
  }
}
