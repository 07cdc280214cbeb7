package io.asap.runtime;

import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.workload.EventTable;
import java.util.List;
import java.util.Map;

/**
 * The raw rows of another dataflow's table, or of all its metrics. They are looked up at each read,
 * since a metric has a store only once it has samples.
 */
final class BorrowedSource extends Source {
  private final Map<String, Source> sources;
  private final boolean isMetric;

  BorrowedSource(EventTable table, Map<String, Source> sources) {
    super(table.name(), 0);
    this.sources = sources;
    this.isMetric = table instanceof MetricTable;
  }

  private List<Source> stores() {
    if (name.equals(MetricTable.ALL.name())) {
      return sources.values().stream()
          .filter(source -> source instanceof MetricSource && !source.name.equals(name))
          .toList();
    }
    Source source = sources.get(name);
    if (source == null && !isMetric) {
      throw new UnavailableException(
          "no query of the workload reads %s, so its rows are not kept".formatted(name));
    }
    return source == null ? List.of() : List.of(source);
  }

  @Override
  void checkRawHeld(Interval interval) {
    stores().forEach(source -> source.checkRawHeld(interval));
  }

  @Override
  void read(Interval interval, StreamSink sink) {
    stores().forEach(source -> source.read(interval, sink));
  }

  @Override
  void sweep() {}

  @Override
  long bytes() {
    return 0;
  }
}
