package io.asap.server.ingest;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.time.Interval;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * The messages of remote write 1.0 and 2.0 and of remote read, compressed as Snappy blocks. They
 * are read field by field, without building objects.
 *
 * <pre>
 * WriteRequest { repeated TimeSeries = 1 }
 * TimeSeries   { repeated Label = 1; repeated Sample = 2; repeated Histogram = 4 }
 * Label        { string name = 1; string value = 2 }
 * Sample       { double value = 1; int64 timestamp = 2 }
 * Histogram    { int64 timestamp = 15 }
 * Request      { repeated string symbols = 4; repeated TimeSeries2 = 5 }
 * TimeSeries2  { repeated uint32 symbols = 1; repeated Sample = 2; repeated Histogram = 3 }
 * ReadRequest  { repeated Query = 1 }
 * Query        { int64 start = 1; int64 end = 2; repeated Matcher = 3 }
 * Matcher      { Type type = 1; string name = 2; string value = 3 }
 * ReadResponse { repeated QueryResult = 1 }
 * QueryResult  { repeated TimeSeries = 1 }
 * </pre>
 */
public final class RemoteProtocol {
  public static final String CONTENT_TYPE = "application/x-protobuf";
  public static final String ENCODING = "snappy";

  static final int FIRST = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  static final int SECOND = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  /** A matcher's type is its position here. */
  private static final List<String> OPERATORS = List.of("=", "!=", "=~", "!~");

  private RemoteProtocol() {}

  /** Loads Snappy's library, so that a server that could take no write does not start. */
  static void loadSnappy() {
    try {
      // A loaded library needs no file, and a process that is killed would leave it behind.
      Snappy.cleanUp();
    } catch (UnsatisfiedLinkError | SnappyError e) {
      throw new InputException(
          ("%s: cannot load Snappy from this temporary folder; set java.io.tmpdir to one that can"
                  + " be written, has room and allows programs, as in JAVA_OPTS=-Djava.io.tmpdir=DIR")
              .formatted(System.getProperty("java.io.tmpdir")),
          e);
    }
  }

  private interface Fields {
    void write(CodedOutputStream out) throws IOException;
  }

  /** Puts the samples of a write request in a batch, in place of what that held. */
  static void readWriteRequest(
      byte[] compressed, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    read(compressed, maxBytes, dictionary, batch, reader -> reader.readList(0));
  }

  static void readWriteRequest2(
      byte[] compressed, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    read(compressed, maxBytes, dictionary, batch, MessageReader::readRequest2);
  }

  static void readReadResponse(
      byte[] compressed, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    read(compressed, maxBytes, dictionary, batch, reader -> reader.readList(1));
  }

  /** Returns the length of a message, which must be within a limit. */
  static int decompressedBytes(byte[] compressed, int maxBytes) {
    try {
      int length = Snappy.uncompressedLength(compressed);
      if (length < 0 || length > maxBytes) {
        throw tooLarge(maxBytes);
      }
      return length;
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  private interface Message {
    void read(MessageReader reader) throws IOException;
  }

  private static void read(
      byte[] compressed,
      int maxBytes,
      SeriesDictionary dictionary,
      WriteBatch batch,
      Message kind) {
    batch.dictionary = dictionary;
    try {
      int length = decompressedBytes(compressed, maxBytes);
      byte[] message = batch.begin(length);
      Snappy.uncompress(compressed, 0, compressed.length, message, 0);
      kind.read(new MessageReader(message, length, maxBytes, dictionary, batch));
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  private static ApiException damaged(IOException cause) {
    return ApiException.badData(
        "the body is not a whole protobuf message in a Snappy block: " + cause.getMessage());
  }

  static ApiException tooLarge(int maxBytes) {
    return ApiException.tooLarge(
        "the decompressed body", maxBytes, "send less at once, or raise --max-decompressed");
  }

  /** Returns the labels among some fields of a series. */
  static List<Map.Entry<String, String>> labels(byte[] message, int from, int to)
      throws IOException {
    List<Map.Entry<String, String>> labels = new ArrayList<>();
    CodedInputStream in = CodedInputStream.newInstance(message, from, to - from);
    for (int field; (field = in.readTag()) != 0; ) {
      if (field != FIRST) {
        skip(in, field);
        continue;
      }
      int outer = in.pushLimit(in.readRawVarint32());
      String name = "";
      String value = "";
      for (int tag; (tag = in.readTag()) != 0; ) {
        switch (tag) {
          case FIRST -> name = in.readStringRequireUtf8();
          case SECOND -> value = in.readStringRequireUtf8();
          default -> skip(in, tag);
        }
      }
      in.popLimit(outer);
      labels.add(Map.entry(name, value));
      if (name.isEmpty()) {
        break;
      }
    }
    return labels;
  }

  static void skip(CodedInputStream in, int tag) throws IOException {
    if (!in.skipField(tag)) {
      throw new InvalidProtocolBufferException("a group ends that never began");
    }
  }

  /** Returns the label fields of a series as Prometheus writes them. */
  static byte[] spell(Labels labels) {
    int[] sizes = new int[labels.size()];
    int total = 0;
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] =
          CodedOutputStream.computeStringSize(1, labels.name(i))
              + CodedOutputStream.computeStringSize(2, labels.value(i));
      total += 1 + CodedOutputStream.computeUInt32SizeNoTag(sizes[i]) + sizes[i];
    }
    byte[] fields = new byte[total];
    CodedOutputStream out = CodedOutputStream.newInstance(fields);
    try {
      for (int i = 0; i < sizes.length; i++) {
        out.writeUInt32NoTag(FIRST);
        out.writeUInt32NoTag(sizes[i]);
        out.writeString(1, labels.name(i));
        out.writeString(2, labels.value(i));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  /** Some samples of a series, by their times. */
  public record TimeSeries(Labels labels, Map<Long, Double> samples) {}

  public static byte[] writeRequest(List<TimeSeries> all) {
    return compressed(
        request -> {
          for (TimeSeries series : all) {
            request.writeBytes(1, message(out -> writeSeries(out, series)));
          }
        });
  }

  private static void writeSeries(CodedOutputStream out, TimeSeries series) throws IOException {
    out.writeRawBytes(spell(series.labels));
    for (Map.Entry<Long, Double> sample : series.samples.entrySet()) {
      out.writeBytes(
          2,
          message(
              fields -> {
                fields.writeDouble(1, sample.getValue());
                fields.writeInt64(2, sample.getKey());
              }));
    }
  }

  /** Asks for the samples in an interval of the series that pass some matchers. */
  public static byte[] readRequest(Interval interval, List<LabelMatcher> matchers) {
    Fields query =
        out -> {
          out.writeInt64(1, interval.start() + 1);
          out.writeInt64(2, interval.end());
          for (LabelMatcher matcher : matchers) {
            out.writeBytes(
                3,
                message(
                    fields -> {
                      fields.writeEnum(1, OPERATORS.indexOf(matcher.operator()));
                      fields.writeString(2, matcher.name());
                      fields.writeString(3, matcher.text());
                    }));
          }
        };
    return compressed(out -> out.writeBytes(1, message(query)));
  }

  private static ByteString message(Fields fields) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
    fields.write(out);
    out.flush();
    return bytes.toByteString();
  }

  private static byte[] compressed(Fields fields) {
    try {
      return Snappy.compress(message(fields).toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
