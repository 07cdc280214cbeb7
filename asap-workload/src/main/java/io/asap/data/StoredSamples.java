package io.asap.data;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Range;
import io.asap.cost.SourceStatistics;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The samples of all metrics in time order. Only the series' labels are held in memory. */
public final class StoredSamples {
  private static final int SAMPLES_PER_SLICE = 1 << 16;

  private record Gathered(LongArrayList times, DoubleArrayList values) {}

  private final List<Labels> series;
  private final Spool<Sample> spool;
  private final Map<String, Range<Long>> timesByMetric;
  private final boolean hasStrays;

  /** Takes, for each metric, the times of its samples that are not stray. */
  StoredSamples(
      List<Labels> series,
      Spool<Sample> spool,
      Map<String, Range<Long>> timesByMetric,
      boolean hasStrays) {
    this.series = series;
    this.spool = spool;
    this.timesByMetric = timesByMetric;
    this.hasStrays = hasStrays;
  }

  /**
   * Returns the samples of some metrics in slices of bounded size, each as parts of series. No
   * sample of a slice is older than one of the slice before.
   */
  public Iterator<List<SeriesSamples>> slices(Predicate<String> metrics) {
    return Iterators.transform(
        Iterators.partition(samples(metrics), SAMPLES_PER_SLICE),
        slice -> gather(slice.iterator()));
  }

  /** Reads all samples into memory. */
  List<SeriesSamples> series() {
    return gather(samples(metric -> true));
  }

  Set<String> metrics() {
    return timesByMetric.keySet();
  }

  Optional<Range<Long>> times() {
    return timesByMetric.values().stream().reduce(Range::span);
  }

  boolean hasStrays() {
    return hasStrays;
  }

  /** Measures each metric, and all together. */
  Map<String, SourceStatistics> profile() {
    List<Range<Long>> usual =
        series.stream()
            .map(labels -> requireNonNull(timesByMetric.get(SampleCollector.metricOf(labels))))
            .toList();
    SeriesProfiler profiler = new SeriesProfiler(series);
    for (Sample sample : spool) {
      if (!hasStrays || usual.get(sample.series()).contains(sample.time())) {
        profiler.add(sample);
      }
    }
    return profiler.statistics();
  }

  private Iterator<Sample> samples(Predicate<String> metrics) {
    BitSet wanted = new BitSet();
    for (int i = 0; i < series.size(); i++) {
      wanted.set(i, metrics.test(SampleCollector.metricOf(series.get(i))));
    }
    if (wanted.isEmpty()) {
      return Collections.emptyIterator();
    }
    long[] newest = new long[series.size()];
    Arrays.fill(newest, Long.MIN_VALUE);
    return Iterators.filter(
        spool.iterator(),
        sample -> {
          boolean isNew = newest[sample.series()] != sample.time();
          newest[sample.series()] = sample.time();
          return isNew && wanted.get(sample.series());
        });
  }

  private List<SeriesSamples> gather(Iterator<Sample> samples) {
    Int2ObjectMap<Gathered> parts = new Int2ObjectOpenHashMap<>();
    samples.forEachRemaining(
        sample -> {
          Gathered part =
              parts.computeIfAbsent(
                  sample.series(),
                  position -> new Gathered(new LongArrayList(1), new DoubleArrayList(1)));
          part.times.add(sample.time());
          part.values.add(sample.value());
        });
    return parts
        .keySet()
        .intStream()
        .sorted()
        .mapToObj(
            position -> {
              Gathered part = parts.get(position);
              return new SeriesSamples(
                  series.get(position), part.times.toLongArray(), part.values.toDoubleArray());
            })
        .toList();
  }
}
