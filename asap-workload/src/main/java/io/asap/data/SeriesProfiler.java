package io.asap.data;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.asap.cost.SourceStatistics;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures the statistics of metrics from their samples, which must come in time order. */
final class SeriesProfiler {
  private record Life(Labels labels, ArrivalPeriod coverage) {}

  private final List<Life> lives;

  SeriesProfiler(List<Labels> series) {
    lives = series.stream().map(labels -> new Life(labels, new ArrivalPeriod())).toList();
  }

  void add(Sample sample) {
    lives.get(sample.series()).coverage.add(sample.time());
  }

  /** Returns the statistics of each metric, and of all together. */
  Map<String, SourceStatistics> statistics() {
    List<Life> seen = lives.stream().filter(life -> !life.coverage.isEmpty()).toList();
    Map<String, SourceStatistics> profiles = new LinkedHashMap<>();
    Multimaps.index(seen, life -> SampleCollector.metricOf(life.labels))
        .asMap()
        .forEach((metric, its) -> profiles.put(metric, statistics(its)));
    if (!seen.isEmpty()) {
      profiles.put(MetricTable.ALL.name(), statistics(seen));
    }
    return profiles;
  }

  private static SourceStatistics statistics(Collection<Life> series) {
    SetMultimap<String, String> values = LinkedHashMultimap.create();
    double livedMillis = 0;
    long gaps = 0;
    for (Life one : series) {
      one.labels.forEach(values::put);
      livedMillis += one.coverage.millis();
      gaps += one.coverage.gaps();
    }
    return SourceStatistics.ofMetric(
        SourceStatistics.Origin.PROFILED,
        mostAtOnce(series),
        gaps == 0 ? SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS : livedMillis / gaps,
        Maps.transformValues(values.asMap(), its -> (double) its.size()));
  }

  /** Series come and go, so the count that costs is the largest at one time. */
  private static int mostAtOnce(Collection<Life> series) {
    long[] starts = series.stream().mapToLong(life -> life.coverage.first()).sorted().toArray();
    long[] ends = series.stream().mapToLong(life -> life.coverage.last()).sorted().toArray();
    int most = 0;
    int ended = 0;
    for (int started = 0; started < starts.length; started++) {
      while (ends[ended] < starts[started]) {
        ended++;
      }
      most = Math.max(most, started + 1 - ended);
    }
    return most;
  }
}
