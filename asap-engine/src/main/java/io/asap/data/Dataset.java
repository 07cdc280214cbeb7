package io.asap.data;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import io.asap.cost.SourceStatistics;
import io.asap.database.Databases;
import io.asap.series.MetricTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** All the data of a workload. */
public record Dataset(List<StoredTable> tables, List<Series> series, Databases databases) {
  public Dataset {
    tables = ImmutableList.copyOf(tables);
    series = ImmutableList.copyOf(series);
  }

  public Dataset(List<StoredTable> tables, List<Series> series) {
    this(tables, series, new Databases());
  }

  public List<StoredEventTable> eventTables() {
    return ImmutableList.copyOf(Iterables.filter(tables, StoredEventTable.class));
  }

  /** Returns the table with a name, in any case. */
  public Optional<StoredTable> table(String name) {
    return tables.stream().filter(table -> table.name().equalsIgnoreCase(name)).findFirst();
  }

  public Set<String> metrics() {
    return series.stream().map(Series::metric).collect(toImmutableSet());
  }

  /** Returns the times from the first row or sample to the last, if there is any. */
  public Optional<Range<Long>> times() {
    return Streams.concat(
            eventTables().stream()
                .filter(table -> !table.rows().isEmpty())
                .map(table -> Range.closed(table.timeOf(0), table.timeOf(table.rows().size() - 1))),
            series.stream().map(one -> Range.closed(one.firstTime(), one.lastTime())),
            databases.times())
        .reduce(Range::span);
  }

  /** Measures each table and metric that has rows. */
  public Map<String, SourceStatistics> profile() {
    Map<String, SourceStatistics> profiles = new LinkedHashMap<>();
    tables.stream()
        .filter(table -> !table.rows().isEmpty())
        .forEach(table -> profiles.put(table.name(), Profiler.ofTable(table)));
    Multimaps.index(series, Series::metric)
        .asMap()
        .forEach((metric, its) -> profiles.put(metric, Profiler.ofSeries(its)));
    if (!series.isEmpty()) {
      profiles.put(MetricTable.ALL.name(), Profiler.ofSeries(series));
    }
    return profiles;
  }
}
