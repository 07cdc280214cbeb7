package io.asap.runtime.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Ingested;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.index.SeriesIndex;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.calcite.avatica.util.ByteString;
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
  private static final int FORGOTTEN_NAMES = 100_000;

  private final EventClock clock;
  private final long latenessMillis;
  private final SeriesIndex<Series> index = new SeriesIndex<>();
  private final Map<String, MetricSource> metrics = new ConcurrentHashMap<>();
  private final Set<MetricSource> planned = new LinkedHashSet<>();
  private final SampleRun arriving = new SampleRun();
  private final LongAdder sampleBytes = new LongAdder();
  private final AtomicLong membership = new AtomicLong();
  private @Nullable MetricSource all;

  /** The series whose samples are not freed, since windows are about to be built from them. */
  private Predicate<Labels> pinned = labels -> false;

  /** It stands for the metrics that the plan does not read and whose last series has expired. */
  private final MetricSource forgotten;

  private volatile @Nullable BloomFilter<CharSequence> forgottenNames;

  /** For how long the metrics that the plan does not read are held, or -1 if they are not. */
  private long unplannedMillis = -1;

  private long spareMillis;
  private long spareBytes;

  /** Every sample after this time is held, though perhaps nothing needs it. */
  private volatile long spareHorizon = Long.MAX_VALUE;

  public SeriesStore(EventClock clock, long latenessMillis) {
    this.clock = clock;
    this.latenessMillis = latenessMillis;
    this.forgotten =
        new MetricSource("a metric whose series have all expired", latenessMillis, this, clock);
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
    forgotten.retain(millis);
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
      recall(source);
      metrics.put(name, source);
    }
    return source;
  }

  /** Tells a source without a past of its own that its metric may have had samples before. */
  public void recall(Source source) {
    if (wasForgotten(source.name)) {
      source.inherit(forgotten.firstTime(), forgotten.lastTime(), forgotten.lastTime());
    }
  }

  private boolean wasForgotten(String name) {
    BloomFilter<CharSequence> names = forgottenNames;
    return names != null && (name.equals(ALL) || names.mightContain(name));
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

  /** Returns whether a series is one of this store, and has not expired. */
  public boolean holds(Series series) {
    return equals(series.store);
  }

  /**
   * Adds samples as if one by one.
   *
   * @param series the one that has these labels, or null if there is none yet
   */
  public Ingested add(
      @Nullable Series series, Labels labels, long[] times, double[] values, int from, int to) {
    MetricSource named = series == null ? metric(labels.get(Labels.NAME)) : series.metric;
    MetricSource first = named == null ? all : named;
    if (first == null) {
      return Ingested.IGNORED;
    }
    MetricSource second = named == null ? null : all;
    arriving.times = times;
    arriving.values = values;
    synchronized (first) {
      if (second == null) {
        return add(series, labels, from, to, first, null);
      }
      synchronized (second) {
        return add(series, labels, from, to, first, second);
      }
    }
  }

  private Ingested add(
      @Nullable Series known,
      Labels labels,
      int from,
      int to,
      MetricSource first,
      @Nullable MetricSource second) {
    long[] times = arriving.times;
    long horizon = second == null ? first.horizon() : Math.min(first.horizon(), second.horizon());
    Ingested result = Ingested.IGNORED;
    Series series = known;
    for (int start = from, end; start < to; start = end) {
      long time = times[start];
      end = start + 1;
      boolean inOrder = series == null || time > series.newest();
      Ingested repeated =
          series == null || inOrder ? null : repeated(series, time, arriving.values[start]);
      if (repeated != null) {
        result = result.plus(repeated);
      } else if (time <= horizon) {
        first.turnedAway(time);
        if (second != null) {
          second.turnedAway(time);
        }
        result = result.plus(Ingested.TOO_LATE);
      } else if (refuses(first, series, time, inOrder)
          || (second != null && refuses(second, series, time, inOrder))) {
        result = result.plus(Ingested.TOO_LATE);
      } else {
        boolean late = time < clock.eventTime() - latenessMillis;
        while (inOrder
            && end < to
            && times[end] > times[end - 1]
            && !(late && isGuarded(first, second, times[end]))) {
          end++;
        }
        series = series == null ? create(labels) : series;
        arriving.from = start;
        arriving.to = end;
        take(series, first, second, inOrder);
        result =
            result.plus(end - start == 1 ? Ingested.TAKEN : new Ingested(end - start, 0, 0, 0));
      }
    }
    return result;
  }

  private static boolean isGuarded(MetricSource first, @Nullable MetricSource second, long time) {
    return first.isGuarded(time) || (second != null && second.isGuarded(time));
  }

  private static boolean refuses(
      MetricSource source, @Nullable Series series, long time, boolean inOrder) {
    return (!inOrder && series != null && !source.takesOutOfOrder(series, time))
        || source.isGuarded(time);
  }

  private void take(
      Series series, MetricSource first, @Nullable MetricSource second, boolean inOrder) {
    long before = series.bytes();
    series.add(arriving);
    long grown = series.bytes() - before;
    if (grown != 0) {
      sampleBytes.add(grown);
    }
    first.push(series, arriving, inOrder);
    if (second != null) {
      second.push(series, arriving, inOrder);
    }
  }

  /** Returns what becomes of a sample if its series has one at that time, and null if not. */
  private static @Nullable Ingested repeated(Series series, long time, double value) {
    SampleRun held = new SampleRun();
    series.read(time - 1, time, held);
    if (held.size() == 0) {
      return null;
    }
    double first = held.values[held.from];
    return Double.compare(first, value) == 0 && SampleRun.isStale(first) == SampleRun.isStale(value)
        ? Ingested.DUPLICATE
        : Ingested.CONFLICT;
  }

  private Series create(Labels labels) {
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
    sampleBytes.add(-series.bytes());
    series.restore(samples);
    sampleBytes.add(series.bytes());
  }

  /** Frees what has expired, once the sources of the plan have advanced to event time. */
  public void advance() {
    long eventTime = clock.eventTime();
    boolean due = forgotten.advance();
    if (spareMillis > 0) {
      spareHorizon = Math.max(spareHorizon, eventTime - spareMillis);
      while (bytes() > spareBytes
          && spareHorizon < eventTime - latenessMillis - LEAST_SPARE_MILLIS) {
        spareHorizon = eventTime - (eventTime - spareHorizon) / 4 * 3;
        metrics().forEach(Source::sweep);
      }
    }
    for (MetricSource source : due ? metrics() : List.<MetricSource>of()) {
      if (!planned.contains(source)) {
        source.sweep();
        if (source.isEmpty()) {
          forget(source);
        }
      }
    }
  }

  /** Only a hash of the name stays, so that a read of the metric's past is not taken for empty. */
  private void forget(MetricSource source) {
    forgotten.inherit(
        source.firstTime(),
        Math.max(source.lastTime(), source.droppedThrough(List.of())),
        TimeLimits.NEVER);
    BloomFilter<CharSequence> names =
        Objects.requireNonNullElseGet(
            forgottenNames, () -> BloomFilter.create(Funnels.stringFunnel(UTF_8), FORGOTTEN_NAMES));
    names.put(source.name);
    forgottenNames = names;
    metrics.remove(source.name);
  }

  /**
   * Frees the samples of a series that none of its sources needs, and the series if none is left.
   */
  void sweep(Series series) {
    MetricSource named = series.metric;
    long unneeded =
        Math.min(
            named == null ? Long.MAX_VALUE : named.latestUnneeded(series),
            all == null ? Long.MAX_VALUE : all.latestUnneeded(series));
    if (series.oldest() > unneeded || pinned.test(series.labels())) {
      return;
    }
    long before = series.bytes();
    long dropped = series.dropThrough(unneeded);
    if (named != null) {
      named.dropped(series, dropped);
    }
    if (all != null) {
      all.dropped(series, dropped);
    }
    settle(series, before);
  }

  /** Counts what a series holds after it has lost samples, and frees it if none is left. */
  private void settle(Series series, long bytesBefore) {
    sampleBytes.add((series.isEmpty() ? 0 : series.bytes()) - bytesBefore);
    if (series.isEmpty()) {
      series.store = null;
      index.remove(series.labels(), series.id);
      if (series.metric != null) {
        series.metric.remove(series);
      }
      changedMembership(series);
    }
  }

  /** Replaces the samples that a series has in an interval. No chain is told. */
  public void splice(Labels labels, Interval interval, SampleRun samples) {
    Series known = find(labels);
    Series series = known == null ? create(labels) : known;
    long before = series.bytes();
    series.splice(interval, samples);
    for (MetricSource source : Arrays.asList(series.metric, all)) {
      if (source != null) {
        synchronized (source) {
          source.spliced(series, samples);
          source.changed(interval.start() + 1, interval.end());
        }
      }
    }
    settle(series, before);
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
    return index.candidates(
        metric.equals(ALL)
            ? matchers
            : Lists.asList(
                new LabelMatcher(Labels.NAME, "=", metric), matchers.toArray(new LabelMatcher[0])));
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
    if (wasForgotten(metric) && interval.start() < forgotten.lastTime()) {
      forgotten.checkRawHeld(interval, matchers);
    }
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
    index.candidates(List.of()).forEach(series -> action.accept(series.labels(), series.pace()));
  }

  /** Writes which metrics have expired. */
  public void writeForgotten(Encoder out) {
    BloomFilter<CharSequence> names = forgottenNames;
    out.writeBoolean(names != null);
    if (names != null) {
      out.writeLong(forgotten.firstTime());
      out.writeLong(forgotten.lastTime());
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try {
        names.writeTo(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      out.writeValue(new ByteString(bytes.toByteArray()));
    }
  }

  public void restoreForgotten(Decoder in) {
    if (in.readBoolean()) {
      long first = in.readLong();
      long last = in.readLong();
      forgotten.inherit(first, last, last);
      byte[] bytes = in.readValue(ByteString.class).getBytes();
      try {
        forgottenNames =
            BloomFilter.readFrom(new ByteArrayInputStream(bytes), Funnels.stringFunnel(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public long bytes() {
    return sampleBytes.sum() + index.bytes() + (long) METRIC_BYTES * metrics.size();
  }
}
