package io.asap.runtime.shard;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Event;
import io.asap.runtime.Ingested;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Events that wait, in any order: for a batch to fill, or for the watermark to pass them. */
final class Backlog {
  /** The samples of one series, from {@code from} on. */
  private static final class Samples {
    long[] times = new long[2];
    double[] values = new double[2];
    int from;
    int to;
    boolean sorted = true;

    void add(long time, double value) {
      if (to == times.length) {
        int end = from + 2 * (to - from) + 2;
        times = Arrays.copyOfRange(times, from, end);
        values = Arrays.copyOfRange(values, from, end);
        to -= from;
        from = 0;
      }
      sorted &= from == to || times[to - 1] <= time;
      times[to] = time;
      values[to++] = value;
    }

    /** Of two samples at one time, the first to arrive stays first. */
    void sort() {
      if (!sorted) {
        it.unimi.dsi.fastutil.Arrays.mergeSort(
            from,
            to,
            (a, b) -> Long.compare(times[a], times[b]),
            (a, b) -> {
              LongArrays.swap(times, a, b);
              DoubleArrays.swap(values, a, b);
            });
        sorted = true;
      }
    }
  }

  private final Map<Labels, Samples> series = new LinkedHashMap<>();
  private final NavigableMap<Long, List<Event.Row>> rows = new TreeMap<>();

  /** No sample is older. */
  private long oldestSample = Long.MAX_VALUE;

  void add(Event event) {
    if (event instanceof Event.Sample sample) {
      series
          .computeIfAbsent(sample.series(), labels -> new Samples())
          .add(sample.time(), sample.value());
      oldestSample = Math.min(oldestSample, sample.time());
    } else {
      rows.computeIfAbsent(event.time(), time -> new ArrayList<>(2)).add((Event.Row) event);
    }
  }

  boolean isEmpty() {
    return series.isEmpty() && rows.isEmpty();
  }

  /** Moves the events up to a time into a runtime that has not passed any of them. */
  void feed(PlanRuntime runtime, long time) {
    Map<Long, List<Event.Row>> due = rows.headMap(time, true);
    for (Event.Row row : Iterables.concat(due.values())) {
      check(runtime.addRow(row.table(), row.values().toArray()));
    }
    due.clear();
    if (oldestSample <= time) {
      oldestSample = Long.MAX_VALUE;
      series.entrySet().removeIf(one -> feed(runtime, time, one.getKey(), one.getValue()));
    }
  }

  /** Returns whether no sample is left. */
  private boolean feed(PlanRuntime runtime, long time, Labels labels, Samples samples) {
    samples.sort();
    int from = samples.from;
    while (samples.from < samples.to && samples.times[samples.from] <= time) {
      samples.from++;
    }
    if (from < samples.from) {
      check(runtime.addSamples(labels, samples.times, samples.values, from, samples.from));
    }
    if (samples.from < samples.to) {
      oldestSample = Math.min(oldestSample, samples.times[samples.from]);
    }
    return samples.from == samples.to;
  }

  private static void check(Ingested ingested) {
    checkState(ingested.tooLate() == 0, "a row ahead of event time was refused");
  }

  void write(Encoder out) {
    out.writeLong(oldestSample);
    out.writeEach(
        series.entrySet(),
        one -> {
          Samples samples = one.getValue();
          out.writeValue(one.getKey());
          out.writeLong(samples.to - samples.from);
          for (int i = samples.from; i < samples.to; i++) {
            out.writeLong(
                samples.times[i] - (i == samples.from ? oldestSample : samples.times[i - 1]));
            out.writeDouble(samples.values[i]);
          }
        });
    out.writeEach(
        ImmutableList.copyOf(Iterables.concat(rows.values())),
        row -> {
          out.writeString(row.table());
          out.writeLong(row.time());
          out.writeValues(row.values());
        });
  }

  /** Hands on the events that a backlog wrote. */
  static void read(Decoder in, Consumer<Event> events) {
    long oldest = in.readLong();
    in.readEach(
        () -> {
          Labels labels = in.readValue(Labels.class);
          long time = oldest;
          for (long left = in.readLong(); left > 0; left--) {
            time += in.readLong();
            events.accept(new Event.Sample(labels, time, in.readDouble()));
          }
        });
    in.readEach(
        () -> events.accept(new Event.Row(in.readString(), in.readLong(), in.readValues())));
  }
}
