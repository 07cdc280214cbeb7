package io.asap.server.ingest;

import com.google.common.primitives.Longs;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.asap.series.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The records of the log. A series is spelled out once in an epoch, and has a number from then on.
 * So is each name and value of a label. An epoch ends wherever a reader might not have the records
 * before. Not thread-safe.
 *
 * <pre>
 * record = (FIRST | LATER) eventTime newest lateness runs run... [edit]
 * run    = (number - previous number) [size (name value)... if it is new] samples sample...
 * name, value = number [text if it is new]
 * sample = (time - previous time) value
 * </pre>
 *
 * <p>A record of format 1 is the event time in eight bytes, and a write request.
 */
final class Journal {
  /** No time of format 1 begins with these. */
  private static final byte FIRST = 0x70;

  private static final byte LATER = 0x71;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final CodedOutputStream out = CodedOutputStream.newInstance(bytes);
  private final Map<String, Integer> symbols = new HashMap<>();
  private int epoch = 1;
  private int numbered;

  /**
   * What follows a batch.
   *
   * @param newest the time of the newest sample so far, but not beyond the clock
   * @param lateness that of the plan which judged the batch, or 0 if format 1 does not say
   */
  record Times(long eventTime, long newest, long lateness) {}

  void endEpoch() {
    epoch++;
    numbered = 0;
    symbols.clear();
  }

  /** Returns the record of an admitted batch. If that is not logged, the epoch must be ended. */
  byte[] encode(WriteBatch batch, Times times) {
    try {
      out.flush();
      bytes.reset();
      out.writeRawByte(numbered == 0 ? FIRST : LATER);
      out.writeSInt64NoTag(times.eventTime);
      out.writeSInt64NoTag(times.newest);
      out.writeUInt64NoTag(times.lateness);
      out.writeUInt32NoTag(batch.runs);
      int number = 0;
      long time = 0;
      for (int run = 0, i = 0; run < batch.runs; run++) {
        number = writeSeries(batch.spellings[run].series(), number);
        out.writeUInt32NoTag(batch.ends[run] - i);
        for (; i < batch.ends[run]; i++) {
          out.writeSInt64NoTag(batch.times[i] - time);
          // The low bits of a round number are zero.
          out.writeUInt64NoTag(Long.reverse(Double.doubleToRawLongBits(batch.values[i])));
          time = batch.times[i];
        }
      }
      if (batch.edit != null) {
        batch.edit.write(out);
      }
      out.flush();
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int writeSeries(SentSeries series, int previous) throws IOException {
    boolean isNew = series.epoch != epoch;
    if (isNew) {
      series.epoch = epoch;
      series.number = numbered++;
    }
    out.writeSInt32NoTag(series.number - previous);
    if (isNew) {
      Labels labels = series.labels();
      out.writeUInt32NoTag(labels.size());
      for (int i = 0; i < labels.size(); i++) {
        writeSymbol(labels.name(i));
        writeSymbol(labels.value(i));
      }
    }
    return series.number;
  }

  private void writeSymbol(String text) throws IOException {
    Integer known = symbols.get(text);
    out.writeUInt32NoTag(known == null ? symbols.size() : known);
    if (known == null) {
      symbols.put(text, symbols.size());
      out.writeStringNoTag(text);
    }
  }

  /** Reads the records of a log, in order. */
  static final class Reader {
    private final SeriesDictionary dictionary;
    private final List<SentSeries> numbered = new ArrayList<>();
    private final List<String> symbols = new ArrayList<>();

    Reader(SeriesDictionary dictionary) {
      this.dictionary = dictionary;
    }

    /** Puts the samples of a record in a batch. */
    Times read(byte[] record, WriteBatch batch) {
      if (record[0] != FIRST && record[0] != LATER) {
        byte[] request = Arrays.copyOfRange(record, Long.BYTES, record.length);
        RemoteProtocol.readWriteRequest(request, Integer.MAX_VALUE, dictionary, batch);
        long eventTime = Longs.fromByteArray(record);
        return new Times(eventTime, eventTime, 0);
      }
      try {
        return read(CodedInputStream.newInstance(record), batch);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private Times read(CodedInputStream in, WriteBatch batch) throws IOException {
      if (in.readRawByte() == FIRST) {
        numbered.clear();
        symbols.clear();
      }
      Times times = new Times(in.readSInt64(), in.readSInt64(), in.readUInt64());
      batch.begin(0);
      int number = 0;
      long time = 0;
      for (int runs = in.readUInt32(); runs > 0; runs--) {
        number += in.readSInt32();
        if (number == numbered.size()) {
          String[] pairs = new String[2 * in.readUInt32()];
          for (int i = 0; i < pairs.length; i++) {
            pairs[i] = readSymbol(in);
          }
          numbered.add(new SentSeries(0, 0, Labels.of(pairs), true));
        }
        for (int samples = in.readUInt32(); samples > 0; samples--) {
          time += in.readSInt64();
          batch.add(time, Double.longBitsToDouble(Long.reverse(in.readUInt64())));
        }
        batch.endRun(numbered.get(number));
      }
      batch.edit = in.isAtEnd() ? null : HistoryEdit.read(in);
      return times;
    }

    private String readSymbol(CodedInputStream in) throws IOException {
      int number = in.readUInt32();
      if (number == symbols.size()) {
        symbols.add(dictionary.intern(in.readString()));
      }
      return symbols.get(number);
    }
  }
}
