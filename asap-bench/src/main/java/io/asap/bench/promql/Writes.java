package io.asap.bench.promql;

import com.google.common.collect.Lists;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.xerial.snappy.Snappy;

/** Encodes successive scrapes as remote write requests. */
public final class Writes {
  private final ScrapedSamples samples;
  private final Supplier<double[]> scrapes;
  private final List<byte[]> labels = new ArrayList<>();
  private long time;
  private long count;

  Writes(ScrapedSamples samples, long start) throws IOException {
    this.samples = samples;
    this.scrapes = samples.scrapes();
    this.time = start;
    for (int series = 0; series < samples.series(); series++) {
      labels.add(encode(samples.labels(series)));
    }
  }

  /** Returns the labels of a series in a request. They are names and values in turn, sorted. */
  public static byte[] encode(List<String> labels) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
    for (List<String> label : Lists.partition(labels, 2)) {
      out.writeTag(1, WireFormat.WIRETYPE_LENGTH_DELIMITED);
      out.writeUInt32NoTag(
          CodedOutputStream.computeStringSize(1, label.get(0))
              + CodedOutputStream.computeStringSize(2, label.get(1)));
      out.writeString(1, label.get(0));
      out.writeString(2, label.get(1));
    }
    out.flush();
    return bytes.toByteArray();
  }

  /** Writes a series with its {@linkplain #encode encoded} labels and evenly spaced samples. */
  public static void write(
      CodedOutputStream out, byte[] labels, long time, long intervalMillis, double... values)
      throws IOException {
    int sampleBytes =
        CodedOutputStream.computeDoubleSize(1, 0) + CodedOutputStream.computeInt64Size(2, time);
    out.writeTag(1, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    out.writeUInt32NoTag(labels.length + (2 + sampleBytes) * values.length);
    out.writeRawBytes(labels);
    for (int i = 0; i < values.length; i++) {
      out.writeTag(2, WireFormat.WIRETYPE_LENGTH_DELIMITED);
      out.writeUInt32NoTag(sampleBytes);
      out.writeDouble(1, values[i]);
      out.writeInt64(2, time + i * intervalMillis);
    }
  }

  /** Returns the time up to which samples have been encoded. */
  long time() {
    return time;
  }

  long count() {
    return count;
  }

  byte[] next(Duration span) throws IOException {
    List<double[]> values =
        Stream.generate(scrapes).limit(span.toMillis() / samples.intervalMillis()).toList();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int series = 0; series < labels.size(); series++) {
      int index = series;
      write(
          out,
          labels.get(series),
          time + ScrapedSamples.DELAY_MILLIS,
          samples.intervalMillis(),
          values.stream().mapToDouble(scrape -> scrape[index]).toArray());
    }
    out.flush();
    time += span.toMillis();
    count += (long) values.size() * labels.size();
    return Snappy.compress(bytes.toByteArray());
  }
}
