package io.asap.data;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Gathers samples in any order into series. Of two at one time, the first is kept. */
public final class SampleCollector {
  private record Samples(LongArrayList times, DoubleArrayList values) {
    Samples(int capacity) {
      this(new LongArrayList(capacity), new DoubleArrayList(capacity));
    }

    void add(long time, double value) {
      times.add(time);
      values.add(value);
    }
  }

  private final Map<Labels, Samples> samples = new LinkedHashMap<>();

  void add(Labels series, long time, double value) {
    samples.computeIfAbsent(series, key -> new Samples(1)).add(time, value);
  }

  /** Returns the series, and warns once for each metric that has conflicting samples. */
  public List<Series> finish(Consumer<String> warnings) {
    Map<String, String> firstConflicts = new LinkedHashMap<>();
    Multiset<String> conflicts = HashMultiset.create();
    ImmutableList.Builder<Series> series = ImmutableList.builder();
    samples.forEach(
        (labels, given) -> {
          String metric = requireNonNull(labels.get(Labels.NAME));
          series.add(
              sort(
                  labels,
                  given,
                  conflict -> {
                    firstConflicts.putIfAbsent(metric, conflict);
                    conflicts.add(metric);
                  }));
        });
    firstConflicts.forEach(
        (metric, first) ->
            warnings.accept(
                "%s; the first value is kept (conflicting samples of %s: %d)"
                    .formatted(first, metric, conflicts.count(metric))));
    return series.build();
  }

  private static Series sort(Labels labels, Samples given, Consumer<String> conflicts) {
    int[] order = IntStream.range(0, given.times.size()).toArray();
    IntArrays.stableSort(
        order, (a, b) -> Long.compare(given.times.getLong(a), given.times.getLong(b)));
    Samples kept = new Samples(order.length);
    for (int i : order) {
      long time = given.times.getLong(i);
      double value = given.values.getDouble(i);
      int last = kept.times.size() - 1;
      if (last < 0 || kept.times.getLong(last) != time) {
        kept.add(time, value);
      } else if (Double.compare(kept.values.getDouble(last), value) != 0) {
        conflicts.accept(
            "%s is both %s and %s at %s"
                .formatted(labels, kept.values.getDouble(last), value, Instant.ofEpochMilli(time)));
      }
    }
    return new Series(labels, kept.times.toLongArray(), kept.values.toDoubleArray());
  }
}
