package io.asap.data;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Gathers samples in any order. Of two samples of a series at one time, the first is kept. */
public final class SampleCollector {
  private final Places places = new Places();
  private final List<Labels> series = new ArrayList<>();
  private final Map<Labels, Integer> positions = new HashMap<>();
  private final TimeSorter<Sample> sorter = new TimeSorter<>(Sample.CODEC);

  Places places() {
    return places;
  }

  void add(Labels labels, long time, double value, long place) {
    int position = positions.computeIfAbsent(labels, key -> series.size());
    if (position == series.size()) {
      series.add(labels);
    }
    sorter.add(new Sample(position, time, value, place));
  }

  /** Returns the metrics that have samples so far. */
  public Set<String> metrics() {
    return series.stream().map(SampleCollector::metricOf).collect(Collectors.toSet());
  }

  /** Adds inserted samples to a metric. A NULL value is a stale marker. */
  public void add(String metric, Insertion insertion, Consumer<String> warnings) {
    for (Object[] row : insertion.rows(new MetricTable(metric)::getRowType, warnings)) {
      add(
          ((Labels) row[MetricTable.LABELS]).with(Labels.NAME, metric),
          (Long) row[MetricTable.TIME],
          row[MetricTable.VALUE] instanceof Double value ? value : MetricTable.STALE,
          insertion.place(places));
    }
  }

  /** Returns the samples, and warns for each metric of conflicting samples and of stray ones. */
  public StoredSamples finish(Consumer<String> warnings) {
    Spool<Sample> sorted = sorter.finish();
    Map<String, Timeline> timelines = new LinkedHashMap<>();
    List<Timeline> bySeries =
        series.stream()
            .map(labels -> timelines.computeIfAbsent(metricOf(labels), metric -> new Timeline()))
            .toList();
    Map<String, String> firstConflicts = new LinkedHashMap<>();
    Multiset<String> conflicts = HashMultiset.create();
    Sample[] newest = new Sample[series.size()];
    for (Sample sample : sorted) {
      Sample kept = newest[sample.series()];
      if (kept == null || kept.time() != sample.time()) {
        newest[sample.series()] = sample;
        bySeries.get(sample.series()).add(sample.time(), sample.place());
      } else if (Double.compare(kept.value(), sample.value()) != 0) {
        String metric = metricOf(series.get(sample.series()));
        firstConflicts.computeIfAbsent(metric, key -> conflict(kept, sample));
        conflicts.add(metric);
      }
    }
    firstConflicts.forEach(
        (metric, first) ->
            warnings.accept(
                "%s; the first value is kept (conflicting samples of %s: %d)"
                    .formatted(first, metric, conflicts.count(metric))));
    Map<String, Range<Long>> usual =
        ImmutableMap.copyOf(
            Maps.transformValues(
                timelines, timeline -> timeline.withoutStrays(places::name, warnings)));
    boolean hasStrays = !usual.equals(Maps.transformValues(timelines, Timeline::all));
    return new StoredSamples(series, sorted, usual, hasStrays);
  }

  private String conflict(Sample kept, Sample other) {
    return "%s: %s is both %s and %s at %s"
        .formatted(
            places.name(other.place()),
            series.get(kept.series()),
            kept.value(),
            other.value(),
            Instant.ofEpochMilli(kept.time()));
  }

  static String metricOf(Labels labels) {
    return requireNonNull(labels.get(Labels.NAME));
  }
}
