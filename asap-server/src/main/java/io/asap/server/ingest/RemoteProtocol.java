package io.asap.server.ingest;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.time.Interval;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * The messages of remote write 1.0 and remote read, compressed as Snappy blocks. They are read
 * field by field, without building objects.
 *
 * <pre>
 * WriteRequest { repeated TimeSeries = 1 }
 * TimeSeries   { repeated Label = 1; repeated Sample = 2; repeated Histogram = 4 }
 * Label        { string name = 1; string value = 2 }
 * Sample       { double value = 1; int64 timestamp = 2 }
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

  private static final int FIRST = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int SECOND = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int HISTOGRAM = 4 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int VALUE = 1 << 3 | WireFormat.WIRETYPE_FIXED64;
  private static final int TIMESTAMP = 2 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int MATCHES_REGEX = 2;

  /** What a sample with a time of this century takes at least. */
  private static final int SAMPLE_BYTES = 9;

  /** What it takes if it has a value too. */
  private static final int USUAL_SAMPLE_BYTES = 18;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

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
    read(compressed, 0, maxBytes, dictionary, batch);
  }

  static void readReadResponse(
      byte[] compressed, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    read(compressed, 1, maxBytes, dictionary, batch);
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

  private static void read(
      byte[] compressed, int depth, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    try {
      int length = decompressedBytes(compressed, maxBytes);
      byte[] message = batch.begin(length);
      Snappy.uncompress(compressed, 0, compressed.length, message, 0);
      new Reader(message, length, maxBytes, dictionary, batch).readList(depth);
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  private static ApiException damaged(IOException cause) {
    return ApiException.badData(
        "the body is not a whole protobuf message in a Snappy block: " + cause.getMessage());
  }

  private static ApiException tooLarge(int maxBytes) {
    return ApiException.tooLarge(
        "the decompressed body", maxBytes, "send less at once, or raise --max-decompressed");
  }

  private static final class Reader {
    private final WriteBatch batch;
    private final byte[] message;
    private final CodedInputStream in;
    private final int maxBytes;
    private final SeriesDictionary dictionary;

    Reader(
        byte[] message, int length, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
      this.batch = batch;
      this.message = message;
      this.in = CodedInputStream.newInstance(message, 0, length);
      this.maxBytes = maxBytes;
      this.dictionary = dictionary;
    }

    /** Reads the series that lie under some levels of lists. */
    void readList(int depth) throws IOException {
      for (int tag; (tag = in.readTag()) != 0; ) {
        if (tag != FIRST) {
          skip(in, tag);
          continue;
        }
        int outer = in.pushLimit(in.readRawVarint32());
        if (depth == 0) {
          readSeries();
        } else {
          readList(depth - 1);
        }
        in.popLimit(outer);
      }
    }

    private void readSeries() throws IOException {
      int labelsFrom = in.getTotalBytesRead();
      int labelsTo = skipShortLabels();
      int from = batch.size;
      int histograms = 0;
      for (int tag; (tag = nextTagOfSeries()) != 0; ) {
        if (tag == SECOND) {
          readSample();
        } else {
          skip(in, tag);
          labelsTo = tag == FIRST ? in.getTotalBytesRead() : labelsTo;
          histograms += tag == HISTOGRAM ? 1 : 0;
        }
      }
      if (batch.size > from || histograms > 0) {
        LabelEncoding previous = batch.runs == 0 ? null : batch.spellings[batch.runs - 1];
        batch.endRun(dictionary.read(message, labelsFrom, labelsTo, previous), histograms);
        checkSize();
      }
    }

    /** Passes over the labels whose length takes one byte, and returns where they end. */
    private int skipShortLabels() throws IOException {
      int start = in.getTotalBytesRead();
      int last = start + in.getBytesUntilLimit() - 2;
      int at = start;
      while (at <= last && message[at] == FIRST && message[at + 1] >= 0) {
        at += 2 + message[at + 1];
      }
      in.skipRawBytes(at - start);
      return at;
    }

    /**
     * Reads the next tag, after any samples in the form that nearly all have: the tag, a length of
     * 16, the value's tag and 8 bytes, the time's tag and 6 bytes of 7 bits each.
     */
    private int nextTagOfSeries() throws IOException {
      int start = in.getTotalBytesRead();
      int last = start + in.getBytesUntilLimit() - USUAL_SAMPLE_BYTES;
      int at = start;
      for (; at <= last; at += USUAL_SAMPLE_BYTES) {
        long head = (long) WORDS.get(message, at);
        long tail = (long) WORDS.get(message, at + 10);
        if ((head & 0xff_ffff) != (SECOND | (16 << 8) | (VALUE << 16))
            || (tail & 0x8080_8080_8080_ff00L) != (0x0080_8080_8080_0000L | (TIMESTAMP << 8))) {
          break;
        }
        long time = 0;
        for (int i = 7; i >= 2; i--) {
          time = (time << 7) | ((tail >>> (8 * i)) & 0x7f);
        }
        batch.add(time, Double.longBitsToDouble((long) WORDS.get(message, at + 3)));
      }
      in.skipRawBytes(at - start);
      return in.readTag();
    }

    private void readSample() throws IOException {
      int outer = in.pushLimit(in.readRawVarint32());
      long time = 0;
      double value = 0;
      for (int tag; (tag = in.readTag()) != 0; ) {
        switch (tag) {
          case VALUE -> value = in.readDouble();
          case TIMESTAMP -> time = in.readInt64();
          default -> skip(in, tag);
        }
      }
      in.popLimit(outer);
      batch.add(time, value);
      checkSize();
    }

    /** Empty messages take two bytes each, and far more once they are read. */
    private void checkSize() {
      if (SAMPLE_BYTES * (batch.size + 3L * batch.runs) > maxBytes) {
        throw tooLarge(maxBytes);
      }
    }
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

  private static void skip(CodedInputStream in, int tag) throws IOException {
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

  /** Asks for the samples in an interval of the metrics whose names match a regular expression. */
  public static byte[] readRequest(Interval interval, String metrics) {
    Fields matcher =
        out -> {
          out.writeEnum(1, MATCHES_REGEX);
          out.writeString(2, Labels.NAME);
          out.writeString(3, metrics);
        };
    Fields query =
        out -> {
          out.writeInt64(1, interval.start() + 1);
          out.writeInt64(2, interval.end());
          out.writeBytes(3, message(matcher));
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
