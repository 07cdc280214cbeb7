package io.asap.tests.serve;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.xerial.snappy.Snappy;

/** Samples, encoded for remote write and remote read by protobuf's generic messages. */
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

  byte[] readResponse() throws IOException {
    return Snappy.compress(nested(1, encode().toByteString()).toByteArray());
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
