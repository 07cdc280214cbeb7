package io.asap.runtime.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.index.SeriesIndex;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The raw samples of every metric, under one index. One thread at a time may change it, and any may
 * select series and read them.
 */
public final class SeriesStore {
  private static final String ALL = MetricTable.ALL.name();

  /** Less is not worth a pass over every series. */
  private static final long LEAST_SPARE_MILLIS = 300_000;

  private static final int METRIC_BYTES = 512;

  private final EventClock clock;
  private final long latenessMillis;
  private final SeriesIndex<Series> index = new SeriesIndex<>();
  private final Map<String, MetricSource> metrics = new ConcurrentHashMap<>();
  private final Set<MetricSource> planned = new LinkedHashSet<>();
  private final SampleAppender appender;
  private final ForgottenMetrics forgotten;
  private final LongAdder sampleBytes = new LongAdder();
  private final AtomicLong membership = new AtomicLong();
  private @Nullable MetricSource all;
  private @Nullable SeriesSealer sealer;

  /** The series whose samples are not freed, since windows are about to be built from them. */
  private Predicate<Labels> pinned = labels -> false;

  /** For how long the metrics that the plan does not read are held, or -1 if they are not. */
  private long unplannedMillis = -1;

  private long spareMillis;
  private long spareBytes;

  /** Every sample after this time is held, though perhaps nothing needs it. */
  private volatile long spareHorizon = Long.MAX_VALUE;

  /** It exceeds the plan's only in a replay of what a more lenient plan took. */
  private long allowedLateness;

  private boolean replaying;

  public SeriesStore(EventClock clock, long latenessMillis) {
    this.allowedLateness = latenessMillis;
    this.clock = clock;
    this.latenessMillis = latenessMillis;
    this.appender = new SampleAppender(this, clock, latenessMillis);
    this.forgotten =
        new ForgottenMetrics(
            new MetricSource(
                "a metric whose series have all expired", latenessMillis, this, clock));
  }

  public SampleAppender appender() {
    return appender;
  }

  /**
   * Begins to take over from a runtime whose plan may have had more lateness. What the late samples
   * of its log need is then not freed with the checkpoint, which must come next.
   */
  public void beginReplay() {
    replaying = true;
  }

  void restoredUnder(long lateness) {
    if (replaying) {
      allowedLateness = Math.max(allowedLateness, lateness);
    }
  }

  /** Takes the next samples of a replay as late as they were taken when they were logged. */
  public void replayUnder(long lateness) {
    if (lateness > allowedLateness) {
      metrics().forEach(metric -> metric.closeAfter(allowedLateness));
    }
    allowedLateness = Math.max(latenessMillis, lateness);
  }

  public void endReplay() {
    replaying = false;
    allowedLateness = latenessMillis;
  }

  long allowedLateness() {
    return allowedLateness;
  }

  public ForgottenMetrics forgotten() {
    return forgotten;
  }

  /** Has old samples sealed on a disk. It must come before the first sample. */
  public void sealInto(ChunkStore chunks) {
    sealer = new SeriesSealer(this, chunks);
  }

  @Nullable SeriesSealer sealer() {
    return sealer;
  }

  /** Returns the source of a metric that the plan reads. It must come before the first sample. */
  public MetricSource plan(String name) {
    MetricSource source =
        metrics.computeIfAbsent(name, key -> new MetricSource(name, latenessMillis, this, clock));
    planned.add(source);
    all = name.equals(ALL) ? source : all;
    return source;
  }

  /** Holds the metrics that the plan does not read too. */
  public void keepEveryMetric(long millis) {
    unplannedMillis = millis;
    forgotten.source.retain(millis);
  }

  public boolean keepsEveryMetric() {
    return unplannedMillis >= 0;
  }

  /** Holds every sample for a while even if nothing needs it, for as long as memory allows. */
  public void keepSpare(long millis, long maxBytes) {
    spareMillis = millis;
    spareBytes = maxBytes;
    spareHorizon = TimeLimits.NEVER;
  }

  long spareHorizon() {
    return spareHorizon;
  }

  public void pin(Predicate<Labels> series) {
    pinned = series;
  }

  /** Returns the source of a metric, which is made if every metric is held. */
  public @Nullable MetricSource metric(@Nullable String name) {
    MetricSource source = name == null || name.equals(ALL) ? null : metrics.get(name);
    if (source == null && name != null && !name.equals(ALL) && keepsEveryMetric()) {
      source = new MetricSource(name, latenessMillis, this, clock);
      source.retain(unplannedMillis);
      forgotten.recall(source);
      metrics.put(name, source);
    }
    return source;
  }

  /** Returns the source of the selectors that name no metric, if the plan has any. */
  @Nullable MetricSource allMetrics() {
    return all;
  }

  /** Returns whether it holds the samples of a series. */
  boolean takes(Labels labels) {
    return all != null || metric(labels.get(Labels.NAME)) != null;
  }

  /** Returns whether the plan reads a metric. */
  boolean isRead(String metric) {
    return all != null || planned.contains(metrics.get(metric));
  }

  public Collection<MetricSource> metrics() {
    return metrics.values();
  }

  public @Nullable Series find(Labels labels) {
    return index.get(labels);
  }

  Series get(int id) {
    return index.get(id);
  }

  List<Series> all() {
    return index.candidates(List.of());
  }

  /** Returns whether a series is one of this store, and has not expired. */
  public boolean holds(Series series) {
    return equals(series.store);
  }

  Series create(Labels labels) {
    Series series = index.add(labels, id -> new Series(id, new Object[] {labels, null, null}));
    series.store = this;
    sampleBytes.add(series.bytes());
    MetricSource named = metric(labels.get(Labels.NAME));
    if (named != null) {
      named.add(series);
    }
    changedMembership(series);
    return series;
  }

  private void changedMembership(Series series) {
    long version = membership.incrementAndGet();
    if (series.metric != null) {
      series.metric.membership(version);
    }
  }

  void restore(Labels labels, SampleRun samples) {
    Series known = find(labels);
    Series series = known == null ? create(labels) : known;
    series.restore(samples);
  }

  void resize(long bytes) {
    sampleBytes.add(bytes);
  }

  /** Frees what has expired, once the sources of the plan have advanced to event time. */
  public void advance() {
    long eventTime = clock.eventTime();
    boolean due = forgotten.source.advance();
    if (spareMillis > 0) {
      spareHorizon = Math.max(spareHorizon, eventTime - spareMillis);
      shrinkSpareWhile(() -> bytes() > spareBytes);
    }
    for (MetricSource source : due ? metrics() : List.<MetricSource>of()) {
      if (!planned.contains(source)) {
        source.sweep();
        if (source.isEmpty()) {
          forgotten.add(source);
          metrics.remove(source.name);
        }
      }
    }
  }

  /** Frees the oldest samples that nothing needs, for as long as room is short. */
  public void shrinkSpareWhile(BooleanSupplier isShort) {
    long eventTime = clock.eventTime();
    while (spareHorizon < eventTime - latenessMillis - LEAST_SPARE_MILLIS
        && isShort.getAsBoolean()) {
      spareHorizon = eventTime - (eventTime - spareHorizon) / 4 * 3;
      metrics().forEach(Source::sweep);
    }
  }

  /** Moves the samples that are due to the disk, if there is one. */
  public void seal() {
    if (sealer != null) {
      sealer.sealIfDue(clock.eventTime());
    }
  }

  public void forEachChunk(Consumer<SealedChunk<?>> action) {
    if (sealer != null) {
      sealer.forEachChunk(action);
    }
  }

  /** Frees the samples of some series that none of their sources needs, and the empty series. */
  void sweep(List<Series> some) {
    List<Series> withOldPages = new ArrayList<>();
    for (Series series : some) {
      long unneeded = unneededThrough(series);
      if (series.oldest() <= unneeded) {
        dropped(series, series.dropThrough(unneeded));
        removeIfEmpty(series);
        SealedSamples sealed = series.head().sealed;
        if (sealed != null && sealed.pages().firstEnd() <= unneeded) {
          withOldPages.add(series);
        }
      }
    }
    if (sealer != null) {
      sealer.expire(withOldPages);
    }
  }

  /** Returns the time up to which no source has a use for the samples of a series. */
  long unneededThrough(Series series) {
    long unneeded =
        Math.min(
            series.metric == null ? Long.MAX_VALUE : series.metric.latestUnneeded(series),
            all == null ? Long.MAX_VALUE : all.latestUnneeded(series));
    return series.oldest() <= unneeded && pinned.test(series.labels()) ? Long.MIN_VALUE : unneeded;
  }

  /** Returns the time up to which the samples of a series are not expected to change. */
  long closedThrough(Series series) {
    return Math.min(
        series.metric == null ? Long.MAX_VALUE : series.metric.closedThrough(series),
        all == null ? Long.MAX_VALUE : all.closedThrough(series));
  }

  long heldMillis(Series series) {
    return Math.max(
        series.metric == null ? 0 : series.metric.heldMillis(series),
        all == null ? 0 : all.heldMillis(series));
  }

  /** Notes that a series' samples up to a time were freed. */
  void dropped(Series series, long time) {
    if (series.metric != null) {
      series.metric.dropped(series, time);
    }
    if (all != null) {
      all.dropped(series, time);
    }
  }

  private void removeIfEmpty(Series series) {
    if (series.isEmpty()) {
      sampleBytes.add(-series.bytes());
      series.store = null;
      index.remove(series.labels(), series.id);
      if (series.metric != null) {
        series.metric.remove(series);
      }
      if (sealer != null) {
        sealer.remove(series);
      }
      changedMembership(series);
    }
  }

  /**
   * Replaces the samples that some series have in an interval. No chain is told.
   *
   * @throws UnavailableException if a page cannot be read. Some series then have the samples that
   *     they had.
   */
  public void splice(Interval interval, Map<Labels, SampleRun> samples) {
    Map<Series, SampleRun> edits = new LinkedHashMap<>();
    samples.forEach(
        (labels, run) ->
            edits.put(Objects.requireNonNullElseGet(find(labels), () -> create(labels)), run));
    for (Series series : edits.keySet()) {
      requireNonNull(series.metric == null ? all : series.metric).willReplace(interval.start() + 1);
    }
    try {
      if (sealer == null) {
        edits.forEach((series, run) -> series.splice(interval, run, null));
      } else {
        sealer.splice(interval, edits);
      }
    } finally {
      spliced(interval, edits);
    }
    seal();
  }

  private void spliced(Interval interval, Map<Series, SampleRun> edits) {
    edits.forEach(
        (series, run) -> {
          for (MetricSource source : Arrays.asList(series.metric, all)) {
            if (source != null) {
              synchronized (source) {
                source.spliced(series, run);
                source.changed(interval.start() + 1, interval.end());
              }
            }
          }
          removeIfEmpty(series);
        });
  }

  /** Returns a number that changes whenever a metric gains or loses a series. */
  public long membership(String metric) {
    if (metric.equals(ALL)) {
      return membership.get();
    }
    MetricSource source = metrics.get(metric);
    return source == null ? 0 : source.membership();
  }

  /**
   * Returns the series of a metric that {@linkplain SeriesIndex#candidates may pass} some matchers.
   */
  public List<Series> candidates(String metric, List<LabelMatcher> matchers) {
    List<Series> found =
        index.candidates(
            metric.equals(ALL)
                ? matchers
                : Lists.asList(
                    new LabelMatcher(Labels.NAME, "=", metric),
                    matchers.toArray(new LabelMatcher[0])));
    return sealer == null ? found : inOrderOfPages(found);
  }

  /** The writer may place a series meanwhile, so each place is read once. */
  private static List<Series> inOrderOfPages(List<Series> series) {
    long[] places = series.stream().mapToLong(it -> it.place).toArray();
    int[] order = IntStream.range(0, places.length).toArray();
    IntArrays.mergeSort(order, (a, b) -> Long.compare(places[a], places[b]));
    return IntStream.of(order).mapToObj(series::get).toList();
  }

  /** Refuses a read of the series of a metric that pass some matchers, if it may miss samples. */
  public void checkHeld(String metric, List<LabelMatcher> matchers, Interval interval) {
    MetricSource source = metrics.get(metric);
    if (source != null && !(metric.equals(ALL) && keepsEveryMetric())) {
      source.checkRawHeld(interval, matchers);
      return;
    } else if (source != null) {
      try {
        source.checkRawHeld(interval, matchers);
        return;
      } catch (UnavailableException e) {
        // The metrics that it names may be held for longer on their own.
      }
    }
    if (metric.equals(ALL)) {
      Predicate<Labels> named =
          LabelMatcher.compile(
              matchers.stream().filter(matcher -> matcher.name().equals(Labels.NAME)).toList());
      for (MetricSource each : metrics()) {
        if (!each.equals(all)
            && each.firstTime() <= each.rawHorizon()
            && named.test(Labels.of(Labels.NAME, each.name))) {
          each.checkRawHeld(interval, matchers);
        }
      }
    }
    forgotten.checkHeld(metric, matchers, interval);
  }

  /** Returns the series held that pass some matchers and may have samples in an interval. */
  public List<Labels> series(List<LabelMatcher> matchers, Interval interval) {
    Predicate<Labels> test = LabelMatcher.compile(matchers);
    List<Labels> found = new ArrayList<>();
    for (Series series : index.candidates(matchers)) {
      MetricSource source = series.metric == null ? all : series.metric;
      // A series whose older samples were freed may have had some at any earlier time.
      boolean mayBeOlder =
          source != null
              && source.firstTime() <= interval.end()
              && interval.start() < source.rawHorizon();
      if (series.newest() > interval.start()
          && (mayBeOlder || series.oldest() <= interval.end())
          && test.test(series.labels())) {
        found.add(series.labels());
      }
    }
    return found;
  }

  public void forEachPace(BiConsumer<Labels, ScrapeInterval> action) {
    all().forEach(series -> action.accept(series.labels(), series.pace()));
  }

  public long bytes() {
    return sampleBytes.sum() + index.bytes() + (long) METRIC_BYTES * metrics.size();
  }
}
