package io.asap.jdbc;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.asap.data.Dataset;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Every sample of a workload's metrics, in time order. Not thread-safe. */
final class HeldSamples {
  private final Map<Labels, Samples> series = new LinkedHashMap<>();
  private long newest;

  HeldSamples(Dataset data) {
    data.series()
        .forEach(
            one ->
                series.put(
                    one.labels(),
                    new Samples(
                        new LongArrayList(one.times()), new DoubleArrayList(one.values()))));
    newest = series.values().stream().mapToLong(Samples::newest).max().orElse(Long.MIN_VALUE);
  }

  /** Returns the time of the newest sample of all. */
  long newest() {
    return newest;
  }

  boolean hasSamplesAfter(String metric, long time) {
    return series.entrySet().stream()
        .anyMatch(one -> holds(metric, one.getKey()) && one.getValue().newest() > time);
  }

  /** Adds a metric's row, unless its series has a sample at that time. */
  boolean add(Object[] row) {
    long time = (Long) row[MetricTable.TIME];
    newest = Math.max(newest, time);
    return series
        .computeIfAbsent(
            (Labels) row[MetricTable.LABELS],
            labels -> new Samples(new LongArrayList(), new DoubleArrayList()))
        .add(time, row[MetricTable.VALUE] instanceof Double value ? value : PlanRuntime.STALE);
  }

  /** Gives a runtime the samples of the named metrics, each within an interval. */
  void load(Map<String, Interval> wanted, PlanRuntime runtime, Runnable checkpoint) {
    series.forEach(
        (labels, samples) ->
            Stream.of(labels.get(Labels.NAME), MetricTable.ALL.name())
                .flatMap(metric -> Stream.ofNullable(wanted.get(metric)))
                .reduce(Interval::hull)
                .ifPresent(
                    times -> {
                      checkpoint.run();
                      runtime.addSamples(
                          labels,
                          samples.times.elements(),
                          samples.values.elements(),
                          samples.after(times.start()),
                          samples.after(times.end()));
                    }));
  }

  /** Returns a hash of every sample. */
  long hash() {
    long sum = 0;
    for (Map.Entry<Labels, Samples> one : series.entrySet()) {
      Hasher hasher = Hashing.murmur3_128().newHasher().putUnencodedChars(one.getKey().toString());
      one.getValue().times.forEach((long time) -> hasher.putLong(time));
      one.getValue().values.forEach((double value) -> hasher.putDouble(value));
      sum += hasher.hash().asLong();
    }
    return sum;
  }

  private static boolean holds(String metric, Labels labels) {
    return metric.equals(MetricTable.ALL.name()) || metric.equals(labels.get(Labels.NAME));
  }

  private record Samples(LongArrayList times, DoubleArrayList values) {
    int after(long time) {
      return SortedTimes.after(time, times.size(), times::getLong);
    }

    long newest() {
      return times.getLong(times.size() - 1);
    }

    boolean add(long time, double value) {
      int position = after(time);
      if (position > 0 && times.getLong(position - 1) == time) {
        return false;
      }
      times.add(position, time);
      values.add(position, value);
      return true;
    }
  }
}
