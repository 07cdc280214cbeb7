package io.asap.data;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.asap.cost.Cardinality;
import io.asap.cost.SourceStatistics;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Measures the statistics of stored data. */
final class Profiler {
  /** A column's skew is fitted to the values in one of so many rows. */
  private static final int ROWS_PER_DRAW = 10;

  /** In a sample of fewer rows, chance would look like skew. */
  private static final int FEWEST_DRAWS = 100;

  private Profiler() {}

  static SourceStatistics ofTable(StoredTable table) {
    Map<String, Double> distinct = new LinkedHashMap<>();
    Map<String, Double> skew = new LinkedHashMap<>();
    SplittableRandom random = new SplittableRandom(1);
    List<Object[]> drawn =
        table.rows().stream().filter(row -> random.nextInt(ROWS_PER_DRAW) == 0).toList();
    for (String column : table.columns().keySet()) {
      int position = distinct.size();
      double count = valuesOf(table.rows(), position);
      distinct.put(column, count);
      if (drawn.size() >= FEWEST_DRAWS) {
        skew.put(column, Cardinality.fitted(count, drawn.size(), valuesOf(drawn, position)).skew());
      }
    }
    double rate = 0;
    if (table instanceof StoredEventTable events) {
      int rows = events.rows().size();
      rate = rows * 1000.0 / Math.max(1000, events.timeOf(rows - 1) - events.timeOf(0));
    }
    return SourceStatistics.ofTable(SourceStatistics.Origin.PROFILED, rate, distinct, skew);
  }

  private static int valuesOf(List<Object[]> rows, int column) {
    Set<@Nullable Object> values = new HashSet<>();
    rows.forEach(row -> values.add(row[column]));
    return values.size();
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
