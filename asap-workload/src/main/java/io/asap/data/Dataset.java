package io.asap.data;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import io.asap.cost.SourceStatistics;
import io.asap.database.Databases;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** All the data of a workload. */
public record Dataset(List<StoredTable> tables, StoredSamples samples, Databases databases) {
  public Dataset {
    tables = ImmutableList.copyOf(tables);
  }

  public Dataset(List<StoredTable> tables, StoredSamples samples) {
    this(tables, samples, new Databases());
  }

  public List<StoredEventTable> eventTables() {
    return ImmutableList.copyOf(Iterables.filter(tables, StoredEventTable.class));
  }

  /** Returns the table with a name, in any case. */
  public Optional<StoredTable> table(String name) {
    return tables.stream().filter(table -> table.name().equalsIgnoreCase(name)).findFirst();
  }

  public Set<String> metrics() {
    return samples.metrics();
  }

  /** Reads all samples into memory. A caller that needs each only once streams {@link #samples}. */
  public List<SeriesSamples> series() {
    return samples.series();
  }

  /**
   * Returns the times from the first row or sample to the last, if there is any. Stray rows, whose
   * times are far from the rest of their source's, are left out.
   */
  public Optional<Range<Long>> times() {
    return Streams.concat(
            eventTables().stream().flatMap(table -> table.times().stream()),
            samples.times().stream(),
            databases.times())
        .reduce(Range::span);
  }

  /** Returns whether there are stray rows. */
  public boolean hasStrays() {
    return samples.hasStrays() || eventTables().stream().anyMatch(StoredEventTable::hasStrays);
  }

  /** Measures each table and metric that has rows. */
  public Map<String, SourceStatistics> profile() {
    Map<String, SourceStatistics> profiles = new LinkedHashMap<>();
    for (StoredTable table : tables) {
      table.profile().ifPresent(profile -> profiles.put(table.name(), profile));
    }
    profiles.putAll(samples.profile());
    return profiles;
  }
}
