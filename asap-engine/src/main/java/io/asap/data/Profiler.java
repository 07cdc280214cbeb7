package io.asap.data;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.asap.cost.SourceStatistics;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Measures the statistics of stored data. */
final class Profiler {
  private Profiler() {}

  static SourceStatistics ofTable(StoredTable table) {
    Map<String, Double> distinct = new LinkedHashMap<>();
    for (String column : table.columns().keySet()) {
      int position = distinct.size();
      Set<@Nullable Object> values = new HashSet<>();
      table.rows().forEach(row -> values.add(row[position]));
      distinct.put(column, (double) values.size());
    }
    double rate = 0;
    if (table instanceof StoredEventTable events) {
      int rows = events.rows().size();
      rate = rows * 1000.0 / Math.max(1000, events.timeOf(rows - 1) - events.timeOf(0));
    }
    return SourceStatistics.ofTable(SourceStatistics.Origin.PROFILED, rate, distinct);
  }

  static SourceStatistics ofSeries(Collection<Series> series) {
    SetMultimap<String, String> values = LinkedHashMultimap.create();
    double livedMillis = 0;
    long gaps = 0;
    for (Series one : series) {
      one.labels().forEach(values::put);
      livedMillis += one.lastTime() - one.firstTime();
      gaps += one.times().length - 1;
    }
    return SourceStatistics.ofMetric(
        SourceStatistics.Origin.PROFILED,
        mostAtOnce(series),
        gaps == 0 ? SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS : livedMillis / gaps,
        Maps.transformValues(values.asMap(), its -> (double) its.size()));
  }

  /** Series come and go, so the count that costs is the largest at one time. */
  private static int mostAtOnce(Collection<Series> series) {
    long[] starts = series.stream().mapToLong(Series::firstTime).sorted().toArray();
    long[] ends = series.stream().mapToLong(Series::lastTime).sorted().toArray();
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
