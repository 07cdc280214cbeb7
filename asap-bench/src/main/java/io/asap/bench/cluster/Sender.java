package io.asap.bench.cluster;

import com.google.common.collect.Lists;
import com.google.protobuf.CodedOutputStream;
import io.asap.bench.promql.Writes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.Stream;
import org.xerial.snappy.Snappy;

/**
 * Scrapes a fleet and sends it as Prometheus does. Each target has its own place in the interval, a
 * request has one sample of each of 2,000 series, and a series that ends gets a staleness marker.
 */
final class Sender {
  static final long INTERVAL_MILLIS = 30_000;

  private static final int SERIES_PER_REQUEST = 2000;
  private static final double STALE = Double.longBitsToDouble(0x7ff0000000000002L);

  /** A series that is being scraped. */
  private static final class Running {
    final ClusterSeries series;
    final byte[] labels;
    final long offsetMillis;
    double value;

    Running(ClusterSeries series) throws IOException {
      this.series = series;
      this.labels =
          Writes.encode(
              series.labels().entrySet().stream()
                  .flatMap(label -> Stream.of(label.getKey(), label.getValue()))
                  .toList());
      // Samples come at odd milliseconds and queries at even ones, so that none lies on the edge of
      // a window, about which Prometheus 2 and 3 disagree.
      int target = Objects.hash(series.labels().get("job"), series.labels().get("instance"));
      this.offsetMillis = new SplittableRandom(target).nextLong(INTERVAL_MILLIS) | 1;
      this.value = series.first();
    }
  }

  private final List<Fleet.Member> members;
  private final long start;
  private final Map<Integer, List<Running>> occupants = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private int scrapes;
  private long samples;

  Sender(Fleet fleet, long start) {
    this.members = fleet.members();
    this.start = start;
  }

  /** Returns the time before which every sample has been sent. */
  long time() {
    return start + scrapes * INTERVAL_MILLIS;
  }

  long samples() {
    return samples;
  }

  int activeSeries() {
    return occupants.values().stream().mapToInt(List::size).sum();
  }

  /** Returns the requests of the next interval. */
  List<byte[]> next() throws IOException {
    List<Running> due = advance();
    due.sort(Comparator.comparingLong(one -> one.offsetMillis));
    List<byte[]> requests = new ArrayList<>();
    for (List<Running> batch : Lists.partition(due, SERIES_PER_REQUEST)) {
      requests.add(encode(batch));
    }
    samples += due.size();
    scrapes++;
    return requests;
  }

  /** Shows the series of the next interval and their values, for a server that scrapes them. */
  void expose(ObjDoubleConsumer<ClusterSeries> reader) throws IOException {
    advance().stream()
        .filter(one -> !Double.isNaN(one.value))
        .forEach(one -> reader.accept(one.series, one.value));
    scrapes++;
  }

  private List<Running> advance() throws IOException {
    List<Running> due = new ArrayList<>();
    for (int place = 0; place < members.size(); place++) {
      Fleet.Member member = members.get(place);
      int generation = member.generationAt(scrapes);
      List<Running> running = occupants.computeIfAbsent(place, unused -> new ArrayList<>());
      if (scrapes == 0 || generation != member.generationAt(scrapes - 1)) {
        running.forEach(ended -> ended.value = STALE);
        due.addAll(running);
        running.clear();
        for (ClusterSeries series : member.series().apply(generation)) {
          running.add(new Running(series));
        }
      }
      double draw = 0;
      for (Running one : running) {
        draw = one.series.draw(random, draw);
        one.value = one.series.next(one.value, draw);
      }
      due.addAll(running);
    }
    return due;
  }

  private byte[] encode(List<Running> batch) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (Running one : batch) {
      Writes.write(out, one.labels, time() + one.offsetMillis, INTERVAL_MILLIS, one.value);
    }
    out.flush();
    return Snappy.compress(bytes.toByteArray());
  }
}
