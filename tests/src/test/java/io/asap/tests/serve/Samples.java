package io.asap.tests.serve;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.xerial.snappy.Snappy;

/** Samples, encoded for remote write by protobuf's generic messages. */
public final class Samples {
  static final double STALE = Double.longBitsToDouble(0x7ff0000000000002L);

  private final Map<Map<String, String>, List<Sample>> series = new LinkedHashMap<>();

  private record Sample(long time, double value) {}

  /** Adds a sample. The labels are names and values in turn. */
  public Samples add(long time, double value, String metric, String... labels) {
    Map<String, String> all = new TreeMap<>(Map.of("__name__", metric));
    for (int i = 0; i < labels.length; i += 2) {
      all.put(labels[i], labels[i + 1]);
    }
    series.computeIfAbsent(all, key -> new ArrayList<>()).add(new Sample(time, value));
    return this;
  }

  /** Returns the samples from one time through another. */
  Samples between(long first, long last) {
    Samples some = new Samples();
    series.forEach(
        (labels, samples) ->
            some.series.put(
                labels,
                samples.stream().filter(it -> first <= it.time && it.time <= last).toList()));
    return some;
  }

  public byte[] writeRequest() throws IOException {
    return Snappy.compress(encode().toByteArray());
  }

  /** Returns a request of remote write 2.0, whose labels are numbers in a table of symbols. */
  byte[] writeRequest2() throws IOException {
    List<String> symbols = new ArrayList<>(List.of(""));
    UnknownFieldSet.Builder request = UnknownFieldSet.newBuilder();
    for (Map.Entry<Map<String, String>, List<Sample>> entry : series.entrySet()) {
      ByteString.Output references = ByteString.newOutput();
      CodedOutputStream packed = CodedOutputStream.newInstance(references);
      for (Map.Entry<String, String> label : entry.getKey().entrySet()) {
        for (String text : List.of(label.getKey(), label.getValue())) {
          if (!symbols.contains(text)) {
            symbols.add(text);
          }
          packed.writeUInt32NoTag(symbols.indexOf(text));
        }
      }
      packed.flush();
      UnknownFieldSet.Builder one = nested(1, references.toByteString()).toBuilder();
      entry.getValue().forEach(sample -> one.mergeLengthDelimitedField(2, encode(sample)));
      request.mergeLengthDelimitedField(5, one.build().toByteString());
    }
    symbols.forEach(text -> request.mergeLengthDelimitedField(4, ByteString.copyFromUtf8(text)));
    return Snappy.compress(request.build().toByteArray());
  }

  /** Returns a write request with one native histogram of a metric, with a count of 3. */
  static byte[] histogram(String metric, long time) throws IOException {
    UnknownFieldSet name =
        nested(1, ByteString.copyFromUtf8("__name__")).toBuilder()
            .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(metric))
            .build();
    UnknownFieldSet histogram =
        UnknownFieldSet.newBuilder()
            .addField(1, UnknownFieldSet.Field.newBuilder().addVarint(3).build())
            .addField(6, UnknownFieldSet.Field.newBuilder().addVarint(3).build())
            .addField(15, UnknownFieldSet.Field.newBuilder().addVarint(time).build())
            .build();
    UnknownFieldSet one =
        nested(1, name.toByteString()).toBuilder()
            .mergeLengthDelimitedField(4, histogram.toByteString())
            .build();
    return Snappy.compress(nested(1, one.toByteString()).toByteArray());
  }

  Samples shifted(long millis) {
    Samples later = new Samples();
    series.forEach(
        (labels, samples) ->
            later.series.put(
                labels,
                samples.stream().map(it -> new Sample(it.time + millis, it.value)).toList()));
    return later;
  }

  /** Returns those of the series that pass a test. */
  Samples only(Predicate<Map<String, String>> wanted) {
    Samples some = new Samples();
    some.series.putAll(Maps.filterKeys(series, wanted::test));
    return some;
  }

  private UnknownFieldSet encode() {
    UnknownFieldSet.Builder request = UnknownFieldSet.newBuilder();
    series.forEach(
        (labels, samples) -> {
          UnknownFieldSet.Builder one = UnknownFieldSet.newBuilder();
          labels.forEach(
              (name, value) ->
                  one.mergeLengthDelimitedField(
                      1,
                      nested(1, ByteString.copyFromUtf8(name)).toBuilder()
                          .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(value))
                          .build()
                          .toByteString()));
          samples.forEach(sample -> one.mergeLengthDelimitedField(2, encode(sample)));
          request.mergeLengthDelimitedField(1, one.build().toByteString());
        });
    return request.build();
  }

  private static ByteString encode(Sample sample) {
    long bits = Double.doubleToRawLongBits(sample.value);
    return UnknownFieldSet.newBuilder()
        .addField(1, UnknownFieldSet.Field.newBuilder().addFixed64(bits).build())
        .addField(2, UnknownFieldSet.Field.newBuilder().addVarint(sample.time).build())
        .build()
        .toByteString();
  }

  static UnknownFieldSet nested(int field, ByteString message) {
    return UnknownFieldSet.newBuilder().mergeLengthDelimitedField(field, message).build();
  }
}
