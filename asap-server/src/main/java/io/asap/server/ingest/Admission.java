package io.asap.server.ingest;

import io.asap.runtime.Pace;
import io.asap.series.Labels;
import io.asap.server.api.SampleOutcome;
import io.asap.time.Span;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which samples of a batch reach the runtime. Not thread-safe.
 *
 * <p>Of a high-availability pair, one replica at a time feeds a series. The other takes over once
 * its samples have run well ahead, and only with samples that follow those already taken.
 */
final class Admission {
  /** A series counts towards the limit for this long after its newest sample. */
  private static final long ACTIVE_MILLIS = 3_600_000;

  private static final long FUTURE_MILLIS = 600_000;
  private static final long FAILOVER_MILLIS = 30_000;

  /** Half of the longest interval at which a series can be scraped without going stale. */
  private static final long FIRST_FAILOVER_MILLIS = 150_000;

  /** The runtime takes no earlier time. */
  private static final long EARLIEST = -Span.FOREVER / 4;

  private final long maxSeries;
  private final Map<Labels, Active> active = new HashMap<>();
  private long sweptAt = Long.MIN_VALUE;

  private static final class Active {
    long newest = EARLIEST;

    /** Between its two newest samples, or 0 if that is unknown. */
    long intervalMillis;

    /** Null until a replica has written since the start. */
    @Nullable String replica;

    /** Up to this time the samples came from another replica. */
    long handedOverAt = EARLIEST;
  }

  Admission(long maxSeries) {
    this.maxSeries = maxSeries;
  }

  /**
   * Learns of a series that was held before the start. Whichever replica writes next takes it over,
   * and needs the interval to skip its own copy of the newest scrape.
   */
  void restore(Labels labels, Pace pace) {
    Active series = active.computeIfAbsent(labels, key -> new Active());
    series.newest = pace.newest();
    series.intervalMillis = pace.intervalMillis();
  }

  int activeSeries() {
    return active.size();
  }

  /** Forgets the series that have gone quiet by a time. */
  void sweep(long time) {
    if (time > sweptAt + ACTIVE_MILLIS / 8) {
      sweptAt = time;
      active.values().removeIf(series -> series.newest < time - ACTIVE_MILLIS);
    }
  }

  /**
   * Removes what is not admitted from a batch, and returns whether there was any.
   *
   * @param live whether it is a write, and not history, which has one source and must all be kept
   */
  boolean filter(WriteBatch batch, long now, boolean live, Tally tally) {
    BitSet removed = new BitSet();
    for (WriteBatch.Run run : batch.runs) {
      Labels labels = run.name().labels();
      tally.add(SampleOutcome.NATIVE_HISTOGRAM, run.histograms(), labels);
      Active series = active.get(labels);
      boolean full = live && series == null && active.size() >= maxSeries;
      if (full || !run.name().valid()) {
        SampleOutcome outcome =
            run.name().valid() ? SampleOutcome.TOO_MANY_SERIES : SampleOutcome.INVALID_LABELS;
        tally.add(outcome, run.to() - run.from(), labels);
        removed.set(run.from(), run.to());
        if (outcome == SampleOutcome.TOO_MANY_SERIES) {
          tally.lose(batch, run);
        }
      } else if (live) {
        if (series == null) {
          series = new Active();
          active.put(labels, series);
        }
        filter(batch, run, series, now + FUTURE_MILLIS, removed, tally);
      }
    }
    if (removed.isEmpty()) {
      return false;
    }
    batch.remove(removed);
    return true;
  }

  private static void filter(
      WriteBatch batch,
      WriteBatch.Run run,
      Active series,
      long latest,
      BitSet removed,
      Tally tally) {
    boolean elected = run.name().replica().isEmpty() || elect(batch, run, series, latest);
    for (int i = run.from(); i < run.to(); i++) {
      long time = batch.times[i];
      if (time > latest || time <= series.handedOverAt || !elected) {
        removed.set(i);
        tally.add(
            time > latest
                ? SampleOutcome.IN_THE_FUTURE
                : time <= EARLIEST ? SampleOutcome.TOO_LATE : SampleOutcome.OTHER_REPLICA,
            1,
            run.name().labels());
      } else if (time > series.newest) {
        series.intervalMillis = series.newest == EARLIEST ? 0 : time - series.newest;
        series.newest = time;
      }
    }
  }

  /** Returns whether a run's replica feeds its series, or now takes it over. */
  private static boolean elect(WriteBatch batch, WriteBatch.Run run, Active series, long latest) {
    if (run.name().replica().equals(series.replica)) {
      return true;
    }
    long patience =
        series.intervalMillis == 0
            ? FIRST_FAILOVER_MILLIS
            : Math.max(FAILOVER_MILLIS, 2 * series.intervalMillis);
    long newest = batch.newest(run.from(), run.to());
    if (series.replica != null && (newest <= series.newest + patience || newest > latest)) {
      return false;
    }
    series.replica = run.name().replica();
    series.handedOverAt = series.newest + Math.min(series.intervalMillis / 2, FAILOVER_MILLIS);
    return true;
  }
}
