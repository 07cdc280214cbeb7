package io.asap.runtime.storage;

import io.asap.runtime.batch.SampleReader;
import io.asap.series.MetricTable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The writes that a query sees: those that were committed when it began. The writer tells it of
 * each later change before making it, so the query asks after it has read.
 *
 * <p>Samples that are appended to a series are hidden. Any other change is made in place, and a
 * query that may have read one has to begin again.
 */
public final class Snapshot {
  /** For an execution beside which nothing writes. */
  public static final Snapshot LATEST = new Snapshot(Long.MAX_VALUE, Long.MAX_VALUE, Map.of());

  /** Ends an execution that may have read part of a write. */
  static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1;

    Conflict() {
      super(null, null, false, false);
    }
  }

  /** That of the {@link EventClock}. */
  final long version;

  /** The query reads no later time. */
  private final long through;

  /** By source, the oldest time that has changed. */
  private final Map<String, Long> changedFrom;

  /** By source, the oldest time of a change that is not hidden. */
  private final Map<String, Long> exposedFrom;

  private final Map<SampleReader, Long> newestVisible = new ConcurrentHashMap<>();

  /**
   * Creates a snapshot.
   *
   * @param underWay by source, the oldest time that an uncommitted write has changed
   */
  Snapshot(long version, long through, Map<String, Long> underWay) {
    this.version = version;
    this.through = through;
    this.changedFrom = new ConcurrentHashMap<>(underWay);
    this.exposedFrom = new ConcurrentHashMap<>(underWay);
  }

  void willChange(Source source, long from) {
    changedFrom.merge(source.name, from, Math::min);
  }

  void willOverwrite(Source source, long from) {
    exposedFrom.merge(source.name, from, Math::min);
  }

  void willAppend(Series series, long from) {
    if (from <= through) {
      newestVisible.putIfAbsent(series, series.newest());
    }
  }

  /** Returns the time after which the samples of a series are hidden. */
  public long visibleThrough(SampleReader series) {
    return newestVisible.isEmpty()
        ? Long.MAX_VALUE
        : newestVisible.getOrDefault(series, Long.MAX_VALUE);
  }

  /** Checks a read of a metric's visible samples up to a time. */
  public void checkSamples(String metric, long end) {
    check(exposedFrom, metric, end);
  }

  /** Checks a read of a source's windows, or of a table's rows, up to a time. */
  public void checkUnchanged(Source source, long end) {
    check(changedFrom, source.name, end);
  }

  private static void check(Map<String, Long> oldestTimes, String source, long end) {
    if (source.equals(MetricTable.ALL.name())
        ? oldestTimes.values().stream().anyMatch(time -> time <= end)
        : oldestTimes.getOrDefault(source, Long.MAX_VALUE) <= end) {
      throw new Conflict();
    }
  }
}
