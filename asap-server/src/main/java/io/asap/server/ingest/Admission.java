package io.asap.server.ingest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.storage.ScrapeInterval;
import io.asap.series.Labels;
import io.asap.server.api.SampleOutcome;
import io.asap.server.api.ServerOptions;
import java.util.IdentityHashMap;
import java.util.Objects;

/** Decides which samples of a batch reach the runtime, and which series stay. Not thread-safe. */
final class Admission {
  /** A series keeps its place for this long after its newest sample. */
  private static final long ACTIVE_MILLIS = 3_600_000;

  /** A replica that was cut off may bring its copies this much later. */
  private static final long BACKLOG_MILLIS = 6 * 3_600_000;

  /** When places run out, a series gives up its own after this long, as it then goes stale. */
  private static final long QUIET_MILLIS = 300_000;

  /** A search for quiet series passes over all of them, so it is not made for every batch. */
  private static final long SEARCH_MILLIS = 5000;

  private static final int FEW_SERIES = 10_000;
  private static final long FUTURE_MILLIS = 600_000;
  private static final long STALE_BITS = Double.doubleToRawLongBits(PlanRuntime.STALE);

  private final SeriesDictionary dictionary;
  private final long maxSeries;

  /** A series is known for this long after its newest sample. */
  private final long knownMillis;

  /** The series of a job are scraped alike, which tells the interval of a new one. */
  private final Cache<String, Integer> intervalsByJob =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  /** What the last batch has changed. */
  private IdentityHashMap<SentSeries, Replicas> replicasBefore = new IdentityHashMap<>();

  private int activeSeries;
  private long sweptAt = Long.MIN_VALUE;
  private long searchedAt = Long.MIN_VALUE;

  Admission(SeriesDictionary dictionary, ServerOptions options) {
    this.dictionary = dictionary;
    this.maxSeries = options.limits().series();
    this.knownMillis = options.replicaLabel() == null ? ACTIVE_MILLIS : BACKLOG_MILLIS;
  }

  /** Learns of a series that was held before a start at an event time. */
  void restore(Labels labels, ScrapeInterval pace, long time) {
    if (pace.newest() >= time - knownMillis) {
      SentSeries series = dictionary.seriesOf(labels);
      dictionary.add(series, series);
      series.newest = pace.newest();
      learnInterval(series, Ints.saturatedCast(pace.intervalMillis()));
      setActive(series, pace.newest() >= time - ACTIVE_MILLIS);
    }
  }

  int activeSeries() {
    return activeSeries;
  }

  private void setActive(SentSeries series, boolean active) {
    if (series.active != active) {
      series.active = active;
      activeSeries += active ? 1 : -1;
    }
  }

  /** Forgets the series that have long been quiet at a time. */
  void sweep(long time) {
    if (time > sweptAt + ACTIVE_MILLIS / 8) {
      sweptAt = time;
      sweep(time, ACTIVE_MILLIS);
    }
    // Series that come and go fast must not pile up beside the limit.
    if (dictionary.seriesCount() - activeSeries > Math.max(maxSeries, FEW_SERIES)) {
      dictionary.removeIf(series -> !series.active);
    }
  }

  private void sweep(long time, long quietMillis) {
    dictionary.removeIf(
        series -> {
          if (series.newest < time - quietMillis) {
            setActive(series, false);
          }
          return series.newest < time - knownMillis;
        });
  }

  /** Returns whether there is a place for a series whose next sample is at a time. */
  private boolean hasPlace(long time) {
    if (activeSeries >= maxSeries && time >= searchedAt + SEARCH_MILLIS) {
      searchedAt = time;
      sweep(time, QUIET_MILLIS);
    }
    return activeSeries < maxSeries;
  }

  /**
   * Removes what is not admitted from a batch.
   *
   * @param live whether it is a write, and not history, which has one source and must all be kept
   */
  void filter(WriteBatch batch, long now, boolean live, WriteResult tally) {
    if (!replicasBefore.isEmpty()) {
      replicasBefore = new IdentityHashMap<>();
    }
    int runs = batch.runs;
    batch.runs = 0;
    batch.size = 0;
    // What is kept is written over what has been read.
    for (int run = 0, from = 0; run < runs; run++) {
      LabelEncoding spelling = batch.spellings[run];
      SentSeries series = dictionary.resolve(spelling);
      int to = batch.ends[run];
      int kept = batch.size;
      tally.add(SampleOutcome.NATIVE_HISTOGRAM, batch.histograms[run], series);
      for (; from < to; from++) {
        long time = batch.times[from];
        SampleOutcome outcome = check(series, time, now);
        if (outcome == SampleOutcome.TAKEN && live) {
          outcome = admit(spelling, series, time, batch.values[from], now);
        }
        if (outcome == SampleOutcome.TAKEN) {
          batch.add(time, batch.values[from]);
        } else {
          tally.add(outcome, 1, series);
          if (outcome == SampleOutcome.TOO_MANY_SERIES) {
            tally.lose(time);
          }
        }
      }
      if (batch.size > kept) {
        batch.endRun(series, 0);
      }
    }
  }

  private static SampleOutcome check(SentSeries series, long time, long now) {
    if (!series.valid) {
      return SampleOutcome.INVALID_LABELS;
    } else if (time > now + FUTURE_MILLIS) {
      return SampleOutcome.IN_THE_FUTURE;
    }
    return time <= SentSeries.EARLIEST ? SampleOutcome.TOO_LATE : SampleOutcome.TAKEN;
  }

  private SampleOutcome admit(
      LabelEncoding spelling, SentSeries series, long time, double value, long now) {
    boolean stale = Double.doubleToRawLongBits(value) == STALE_BITS;
    // A series that has left its place needs none to end, or to repeat a sample.
    boolean needsPlace = !series.active && !(series.listed && (stale || time <= series.newest));
    if (needsPlace && !hasPlace(Math.min(time, now))) {
      return SampleOutcome.TOO_MANY_SERIES;
    }
    if (!spelling.listed) {
      dictionary.add(spelling, series);
    }
    if (!spelling.replica().isEmpty() && !isFirstCopy(spelling.replica(), series, time, stale)) {
      return SampleOutcome.OTHER_REPLICA;
    }
    if (time > series.newest) {
      series.newest = time;
      setActive(series, !stale);
    }
    return SampleOutcome.TAKEN;
  }

  private boolean isFirstCopy(String replica, SentSeries series, long time, boolean stale) {
    Replicas before =
        series.replicas == null
            ? Replicas.after(series.newest, series.intervalMillis)
            : series.replicas;
    replicasBefore.putIfAbsent(series, before);
    Integer guess = before.intervalMillis() > 0 ? null : intervalsByJob.getIfPresent(jobOf(series));
    Replicas.Verdict verdict = before.offer(replica, time, stale, guess == null ? 0 : guess);
    series.replicas = verdict.next();
    learnInterval(series, verdict.next().intervalMillis());
    return verdict.taken();
  }

  private void learnInterval(SentSeries series, int millis) {
    if (series.intervalMillis == 0 && millis > 0) {
      intervalsByJob.put(jobOf(series), millis);
    }
    series.intervalMillis = millis;
  }

  private static String jobOf(SentSeries series) {
    return Objects.requireNonNullElse(series.labels().get("job"), "");
  }

  /** Forgets that the last batch had its scrapes, so that any replica may still bring them. */
  void takeBack() {
    replicasBefore.forEach((series, before) -> series.replicas = before);
  }
}
