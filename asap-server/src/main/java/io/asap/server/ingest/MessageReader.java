package io.asap.server.ingest;

import static io.asap.server.ingest.RemoteProtocol.FIRST;
import static io.asap.server.ingest.RemoteProtocol.SECOND;
import static io.asap.server.ingest.RemoteProtocol.skip;
import static io.asap.server.ingest.RemoteProtocol.tooLarge;

import com.google.common.primitives.Longs;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.asap.time.Interval;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LongSummaryStatistics;

/** Reads the samples of one of the {@link RemoteProtocol}'s messages into a batch. */
final class MessageReader {
  private static final int HISTOGRAM = 4 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int VALUE = 1 << 3 | WireFormat.WIRETYPE_FIXED64;
  private static final int TIMESTAMP = 2 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int HISTOGRAM_TIME = 15 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int SYMBOL = HISTOGRAM;
  private static final int SERIES_2 = 5 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int HISTOGRAM_2 = 3 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int ONE_SYMBOL = 1 << 3 | WireFormat.WIRETYPE_VARINT;

  /** What a sample with a time of this century takes at least. */
  private static final int SAMPLE_BYTES = 9;

  /** What it takes if it has a value too. */
  private static final int USUAL_SAMPLE_BYTES = 18;

  /** The most that the three tags and the length of a label take. */
  private static final int LABEL_BYTES = 8;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final WriteBatch batch;
  private final byte[] message;
  private final CodedInputStream in;
  private final int maxBytes;
  private final SeriesDictionary dictionary;
  private final int length;
  private ByteBuffer spelling = ByteBuffer.allocate(0);
  private LongSummaryStatistics histogramTimes = new LongSummaryStatistics();

  MessageReader(
      byte[] message, int length, int maxBytes, SeriesDictionary dictionary, WriteBatch batch) {
    this.batch = batch;
    this.length = length;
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
    for (int tag; (tag = nextTagOfSeries()) != 0; ) {
      if (tag == SECOND) {
        readSample();
      } else if (tag == HISTOGRAM) {
        readHistogram();
      } else {
        skip(in, tag);
        labelsTo = tag == FIRST ? in.getTotalBytesRead() : labelsTo;
      }
    }
    endSeries(from, message, labelsFrom, labelsTo);
  }

  private void endSeries(int firstSample, byte[] labels, int from, int to) throws IOException {
    long histograms = histogramTimes.getCount();
    if (batch.size > firstSample || histograms > 0) {
      LabelEncoding previous = batch.runs == 0 ? null : batch.spellings[batch.runs - 1];
      LabelEncoding series = dictionary.read(labels, from, to, previous);
      batch.endRun(series);
      checkSize();
      if (histograms > 0) {
        Interval times = new Interval(histogramTimes.getMin() - 1, histogramTimes.getMax());
        batch.histograms.add(new WriteBatch.Histograms(series, (int) histograms, times));
        histogramTimes = new LongSummaryStatistics();
      }
    }
  }

  private void readHistogram() throws IOException {
    int outer = in.pushLimit(in.readRawVarint32());
    long time = 0;
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (tag == HISTOGRAM_TIME) {
        time = in.readInt64();
      } else {
        skip(in, tag);
      }
    }
    in.popLimit(outer);
    histogramTimes.accept(Longs.constrainToRange(time, SentSeries.EARLIEST, -SentSeries.EARLIEST));
  }

  /** The labels of each series are spelled out as in 1.0, by which the dictionary knows them. */
  void readRequest2() throws IOException {
    IntArrayList symbols = symbols();
    IntArrayList references = new IntArrayList();
    long spelled = 0;
    for (int field; (field = in.readTag()) != 0; ) {
      if (field != SERIES_2) {
        skip(in, field);
        continue;
      }
      int outer = in.pushLimit(in.readRawVarint32());
      int from = batch.size;
      references.clear();
      for (int tag; (tag = nextTagOfSeries()) != 0; ) {
        switch (tag) {
          case FIRST -> {
            int series = in.pushLimit(in.readRawVarint32());
            while (!in.isAtEnd()) {
              references.add(in.readUInt32());
            }
            in.popLimit(series);
          }
          case ONE_SYMBOL -> references.add(in.readUInt32());
          case SECOND -> readSample();
          case HISTOGRAM_2 -> readHistogram();
          default -> skip(in, tag);
        }
      }
      in.popLimit(outer);
      spell(references, symbols, maxBytes - spelled);
      spelled += spelling.position();
      endSeries(from, spelling.array(), 0, spelling.position());
    }
  }

  /** Returns where each symbol starts, with its length, and where it ends. */
  private IntArrayList symbols() throws IOException {
    IntArrayList bounds = new IntArrayList();
    CodedInputStream fields = CodedInputStream.newInstance(message, 0, length);
    for (int tag; (tag = fields.readTag()) != 0; ) {
      int start = fields.getTotalBytesRead();
      skip(fields, tag);
      if (tag == SYMBOL) {
        bounds.add(start);
        bounds.add(fields.getTotalBytesRead());
      }
    }
    return bounds;
  }

  private void spell(IntArrayList references, IntArrayList symbols, long room) throws IOException {
    spelling.clear();
    for (int i = 0; i < references.size(); i += 2) {
      int name = references.getInt(i);
      int value = i + 1 < references.size() ? references.getInt(i + 1) : -1;
      if (Math.min(name, value) < 0 || Math.max(name, value) >= symbols.size() / 2) {
        throw new InvalidProtocolBufferException("a label names a symbol that is not there");
      }
      int nameBytes = symbols.getInt(2 * name + 1) - symbols.getInt(2 * name);
      int valueBytes = symbols.getInt(2 * value + 1) - symbols.getInt(2 * value);
      long needed = (long) spelling.position() + nameBytes + valueBytes + LABEL_BYTES;
      if (needed > room) {
        throw tooLarge(maxBytes);
      } else if (needed > spelling.capacity()) {
        spelling = ByteBuffer.allocate((int) Math.min(room, 2 * needed)).put(spelling.flip());
      }
      spelling.put((byte) FIRST);
      int rest = 2 + nameBytes + valueBytes;
      for (; rest > 0x7f; rest >>>= 7) {
        spelling.put((byte) (rest | 0x80));
      }
      spelling.put((byte) rest);
      spelling.put((byte) FIRST).put(message, symbols.getInt(2 * name), nameBytes);
      spelling.put((byte) SECOND).put(message, symbols.getInt(2 * value), valueBytes);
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
