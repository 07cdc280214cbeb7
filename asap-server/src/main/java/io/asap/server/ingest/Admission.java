package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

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
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
  private final boolean hasUpstream;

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
    this.hasUpstream = options.upstream() != null;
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
   * Returns why the upstream's samples must not be copied, if their series are new and go on.
   *
   * @param sent whether a sender is writing, and so is the one to choose the series
   * @param time how far the samples have come
   */
  Optional<String> objection(WriteBatch batch, boolean sent, long time) {
    long places = maxSeries - activeSeries;
    for (int run = 0; run < batch.runs; run++) {
      SentSeries series = dictionary.resolve(batch.spellings[run]);
      int last = batch.ends[run] - 1;
      if (!series.active
          && last >= batch.start(run)
          && batch.times[last] > Math.max(series.newest, time - QUIET_MILLIS)
          && Double.doubleToRawLongBits(batch.values[last]) != STALE_BITS) {
        if (sent && !series.listed) {
          return Optional.of("the sender has not sent %.200s".formatted(series.labels()));
        } else if (--places < 0) {
          hasPlace(time);
          return Optional.of("there are more series than --max-series");
        }
      }
    }
    return Optional.empty();
  }

  /** Removes what is not admitted from a write. */
  void filterWrite(WriteBatch batch, String sender, long now, WriteResult result) {
    filter(
        batch,
        now,
        result,
        (spelling, series, time, value) ->
            admit(spelling, series, sender, time, value, now, result));
  }

  /** Removes what is not valid from the upstream's newest samples, whose series take places. */
  void filterNewest(WriteBatch batch, long now, WriteResult result) {
    filter(
        batch,
        now,
        result,
        (spelling, series, time, value) -> {
          if (!spelling.listed) {
            dictionary.add(spelling, series);
          }
          advance(series, time, value);
          return SampleOutcome.TAKEN;
        });
  }

  /** Removes what is not valid from the upstream's history. */
  void filterHistory(WriteBatch batch, long now, WriteResult result) {
    filter(batch, now, result, (spelling, series, time, value) -> SampleOutcome.TAKEN);
  }

  private interface Judge {
    SampleOutcome of(LabelEncoding spelling, SentSeries series, long time, double value);
  }

  private void filter(WriteBatch batch, long now, WriteResult result, Judge judge) {
    if (!replicasBefore.isEmpty()) {
      replicasBefore = new IdentityHashMap<>();
    }
    for (WriteBatch.Histograms some : batch.histograms) {
      SentSeries series = some.series().series();
      if (series.valid) {
        result.addHistograms(series, some.times());
      }
      SampleOutcome outcome =
          hasUpstream ? SampleOutcome.LEFT_TO_UPSTREAM : SampleOutcome.NATIVE_HISTOGRAM;
      result.add(outcome, some.count(), series);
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
      for (; from < to; from++) {
        long time = batch.times[from];
        SampleOutcome outcome = check(series, time, now);
        if (outcome == SampleOutcome.TAKEN) {
          outcome = judge.of(spelling, series, time, batch.values[from]);
        }
        if (outcome == SampleOutcome.TAKEN) {
          batch.add(time, batch.values[from]);
        } else {
          result.add(outcome, 1, series);
        }
      }
      if (batch.size > kept) {
        batch.endRun(series);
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
      LabelEncoding spelling,
      SentSeries series,
      String sender,
      long time,
      double value,
      long now,
      WriteResult result) {
    String replica = spelling.replica();
    if (replica.equals(LabelEncoding.FOREIGN)) {
      return SampleOutcome.OTHER_REPLICA;
    }
    boolean stale = Double.doubleToRawLongBits(value) == STALE_BITS;
    // A series that has left its place needs none to end, or to repeat a sample.
    boolean needsPlace = !series.active && !(series.listed && (stale || time <= series.newest));
    if (needsPlace && !hasPlace(Math.min(time, now))) {
      result.lose(series, time, time);
      return SampleOutcome.TOO_MANY_SERIES;
    }
    if (!spelling.listed) {
      dictionary.add(spelling, series);
    }
    if (replica.isEmpty()) {
      // Without a label, the addresses tell the replicas apart.
      series.sender = series.sender == null ? sender : series.sender;
      replica = series.replicas != null || !sender.equals(series.sender) ? sender : "";
    }
    if (!replica.isEmpty() && !isFirstCopy(replica, series, time, stale)) {
      if (hasUpstream) {
        // The copy that was taken may not be the upstream's.
        result.lose(series, time - series.intervalMillis, time);
      }
      return SampleOutcome.OTHER_REPLICA;
    }
    if (time > series.newest && (value < series.newestValue || series.zigzag != null)) {
      Zigzag zigzag = follow(series, time, value);
      if (zigzag != null && zigzag.showsTwoSenders()) {
        result.lose(series, zigzag.doubtfulFrom(time), time);
        return SampleOutcome.SECOND_SENDER;
      }
    }
    advance(series, time, value);
    return SampleOutcome.TAKEN;
  }

  private static @Nullable Zigzag follow(SentSeries series, long time, double value) {
    if (!(value < series.newestValue)) {
      series.zigzag = requireNonNull(series.zigzag).rise();
    } else if (Zigzag.isCounter(series.labels())) {
      series.zigzag = Zigzag.dip(series.zigzag, time, series.newestValue, value);
    }
    return series.zigzag;
  }

  private void advance(SentSeries series, long time, double value) {
    if (time > series.newest) {
      if (series.replicas == null && time - series.newest <= QUIET_MILLIS) {
        series.intervalMillis = (int) (time - series.newest);
      }
      series.newest = time;
      series.newestValue = value;
      setActive(series, Double.doubleToRawLongBits(value) != STALE_BITS);
    }
  }

  private boolean isFirstCopy(String replica, SentSeries series, long time, boolean stale) {
    Replicas before =
        series.replicas == null
            ? Replicas.after(series.sender, series.newest, series.intervalMillis)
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
