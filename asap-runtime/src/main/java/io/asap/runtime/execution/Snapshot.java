package io.asap.runtime.execution;

import io.asap.runtime.batch.SampleReader;
import io.asap.series.MetricTable;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The writes that a query sees: those that were committed when it began. The writer tells it of
 * each later change before making it, so the query asks after it has read.
 *
 * <p>A series that takes samples is read as it was before. Any other change is made in place, and a
 * query that may have read one has to begin again.
 */
public final class Snapshot {
  private static final String ALL = MetricTable.ALL.name();

  /** For an execution beside which nothing writes. */
  public static final Snapshot LATEST =
      new Snapshot(Long.MAX_VALUE, new Scope(Set.of(), Long.MIN_VALUE), Map.of());

  /**
   * What a query may read.
   *
   * @param through the latest time
   */
  public record Scope(Set<String> sources, long through) {
    boolean includes(String source, long time) {
      return time <= through && (sources.contains(source) || sources.contains(ALL));
    }
  }

  /** Ends an execution that may have read part of a write. */
  public static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Conflict() {
      super(null, null, false, false);
    }
  }

  /** That of the newest commit that it sees. */
  public final long version;

  private final Scope scope;

  /** By source, the oldest time that has changed. */
  private final Map<String, Long> changedFrom;

  /** By source, the oldest time of a change that is not hidden. */
  private final Map<String, Long> exposedFrom;

  private final Map<SampleReader, SampleReader> frozen = new ConcurrentHashMap<>();

  /**
   * Creates a snapshot.
   *
   * @param underWay by source, the oldest time that an uncommitted write has changed
   */
  Snapshot(long version, Scope scope, Map<String, Long> underWay) {
    this.version = version;
    this.scope = scope;
    this.changedFrom = new ConcurrentHashMap<>(underWay);
    this.exposedFrom = new ConcurrentHashMap<>(underWay);
  }

  void willChange(String source, long from) {
    changedFrom.merge(source, from, Math::min);
  }

  void willReplace(String source, long from) {
    exposedFrom.merge(source, from, Math::min);
  }

  void willAdd(String source, SampleReader series, long from) {
    if (scope.includes(source, from) && !frozen.containsKey(series)) {
      frozen.put(series, series.frozen());
    }
  }

  /** Frees what it holds, since a shared result may still refer to it. */
  void close() {
    frozen.clear();
  }

  /** Returns a series as it was, if it has taken samples since. */
  public @Nullable SampleReader before(SampleReader series) {
    return frozen.isEmpty() ? null : frozen.get(series);
  }

  /** Checks a read of a metric's samples up to a time. */
  public void checkSamples(String metric, long end) {
    check(exposedFrom, metric, end);
  }

  /** Checks a read of a source's windows, or of a table's rows, up to a time. */
  public void checkUnchanged(String source, long end) {
    check(changedFrom, source, end);
  }

  private static void check(Map<String, Long> oldestTimes, String source, long end) {
    if (source.equals(ALL)
        ? oldestTimes.values().stream().anyMatch(time -> time <= end)
        : oldestTimes.getOrDefault(source, Long.MAX_VALUE) <= end) {
      throw new Conflict();
    }
  }
}
