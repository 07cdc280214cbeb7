package io.asap.server.upstream;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Interners;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.engine.LiveWorkload;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.Losses;
import io.asap.server.ingest.SamplesRead;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The series that are copied from the upstream for the running plan, and what they still lack. */
public final class Mirror {
  private static final String KEY = "followed series";

  /** With more selectors of a metric, one read of all that they have in common is cheaper. */
  private static final int MOST_SELECTORS = 4;

  /** A graph starts up to a step before its range, and a ruler asks for a moment ago. */
  private static final long SLACK_MILLIS = 300_000;

  private static final int SLACK_SHARE = 16;

  /** VictoriaMetrics's index tells only the day of a sample. */
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  final UpstreamWatch watch;
  final Ingestion ingestion;
  private volatile ImmutableListMultimap<String, FollowedSeries> byMetric;
  private volatile Set<SeriesSelector> needed = Set.of();

  /** Times between its blocks, of which the upstream has nothing. */
  private volatile ImmutableRangeSet<Long> voids = ImmutableRangeSet.of();

  /** Starts with what the data folder knows. */
  public Mirror(UpstreamWatch watch, Ingestion ingestion) {
    this.watch = watch;
    this.ingestion = ingestion;
    List<FollowedSeries> saved = new ArrayList<>();
    ingestion
        .saved(KEY)
        .map(
            bytes ->
                new Decoder(
                    new ByteArrayInputStream(bytes), Interners.newStrongInterner(), Labels::copyOf))
        .ifPresent(in -> in.readEach(() -> saved.add(FollowedSeries.read(in))));
    // Nothing is known to be whole of another upstream's series, so they are all read again.
    byMetric =
        Multimaps.index(watch.isAnother() ? List.of() : saved, series -> series.selector.metric());
    adopt();
    save();
    ingestion.losses().listen(this::lose);
  }

  private void lose(Losses.Loss loss) {
    long end = Math.min(loss.times().end(), System.currentTimeMillis());
    for (FollowedSeries series : all()) {
      if (loss.affects(series.selector)) {
        series.reopen(new Interval(loss.times().start(), end));
      }
    }
    save();
  }

  /** Follows what the plan that runs now reads. */
  public synchronized void adopt() {
    LiveWorkload live = ingestion.live();
    Map<SeriesSelector, FollowedSeries> next = new LinkedHashMap<>();
    all().forEach(series -> next.put(series.selector, series));
    needed = widest(live.history().selectors());
    for (SeriesSelector selector : needed) {
      next.computeIfAbsent(
          selector,
          unused ->
              oldestOf(including(selector))
                  .map(wide -> wide.part(selector))
                  .orElseGet(() -> new FollowedSeries(selector)));
    }
    // What is whole of a part serves until the series around it have been read as far back.
    next.keySet().removeIf(selector -> needed.stream().noneMatch(wide -> wide.includes(selector)));

    Map<String, Long> reach = new HashMap<>();
    for (PlannedQuery planned : live.plan().queries()) {
      SamplesRead read = SamplesRead.of(planned.query().rel());
      Schedule schedule = planned.query().schedule();
      for (SeriesSelector selector : read.spans().keySet()) {
        long millis = read.reachMillis(selector) + schedule.historyMillis();
        reach.merge(selector.metric(), millis + millis / SLACK_SHARE + SLACK_MILLIS, Math::max);
      }
    }
    long retention = Math.min(Span.FOREVER, live.plan().deployment().rawRetentionMillis());
    next.forEach(
        (selector, series) ->
            series.reachMillis =
                Math.max(retention, reach.getOrDefault(selector.metric(), SLACK_MILLIS)));
    byMetric = Multimaps.index(next.values(), series -> series.selector.metric());
  }

  private static Set<SeriesSelector> widest(Set<SeriesSelector> selectors) {
    Set<SeriesSelector> widest = new LinkedHashSet<>();
    Multimaps.index(selectors, SeriesSelector::metric)
        .asMap()
        .forEach(
            (metric, alike) -> {
              // A selector whose metric is a variable would have everything copied.
              List<SeriesSelector> usable =
                  alike.stream()
                      .filter(own -> own.isNamed() || !own.compile().test(Labels.EMPTY))
                      .toList();
              List<SeriesSelector> distinct =
                  usable.stream()
                      .filter(
                          own ->
                              usable.stream()
                                  .noneMatch(other -> !other.equals(own) && other.includes(own)))
                      .toList();
              if (distinct.size() > MOST_SELECTORS && distinct.get(0).isNamed()) {
                Set<LabelMatcher> common = new LinkedHashSet<>(distinct.get(0).matchers());
                distinct.forEach(own -> common.retainAll(own.matchers()));
                widest.add(new SeriesSelector(metric, common));
              } else {
                widest.addAll(distinct);
              }
            });
    return widest;
  }

  /** Stops following the parts of series that are now whole as far back as they can be. */
  synchronized void dropParts() {
    if (byMetric.size() > needed.size()) {
      byMetric =
          Multimaps.index(
              all().stream()
                  .filter(
                      part ->
                          needed.contains(part.selector)
                              || including(part.selector).stream()
                                  .noneMatch(
                                      wide ->
                                          needed.contains(wide.selector)
                                              && wide.edge() > FollowedSeries.NEVER
                                              && wanted(wide).isEmpty()
                                              && wide.origin()
                                                  <= Math.max(part.origin(), neededAfter(part))))
                  .toList(),
              series -> series.selector.metric());
    }
  }

  /** Returns the one of some that has been whole for longest. */
  static Optional<FollowedSeries> oldestOf(List<FollowedSeries> some) {
    return some.stream().min(Comparator.comparingLong(FollowedSeries::origin));
  }

  /** Returns since when any series of a metric have been whole. */
  long originOf(String metric) {
    return oldestOf(byMetric.get(metric)).map(FollowedSeries::origin).orElse(Long.MAX_VALUE);
  }

  Collection<FollowedSeries> all() {
    return byMetric.values();
  }

  /** Returns those that have every series of a selector. */
  List<FollowedSeries> including(SeriesSelector selector) {
    List<FollowedSeries> found = new ArrayList<>(1);
    for (FollowedSeries series : byMetric.get(selector.metric())) {
      if (series.selector.includes(selector)) {
        found.add(series);
      }
    }
    return found;
  }

  /** Returns whether samples of some series were taken that the upstream no longer has. */
  boolean holdsOlder(SeriesSelector selector) {
    return ingestion.live().history().firstTime(selector) <= watch.lacksThrough();
  }

  /**
   * Returns the time after which the upstream can fill a gap. A window is rebuilt whole, so one
   * that it has only in part would lose the rest.
   */
  long fillableAfter(FollowedSeries series) {
    long lacks = watch.lacksThrough();
    if (!holdsOlder(series.selector)) {
      return lacks;
    }
    long margin = ingestion.live().history().marginMillis(series.selector, lacks);
    long after = lacks + margin + (watch.settings().prometheus() ? 1000 : DAY_MILLIS);
    Interval around = new Interval(lacks - margin - 1, after);
    // Within a gap there is nothing to lose.
    return series.origin() <= around.start()
            && series.gapsIn(around).encloses(FollowedSeries.range(around))
        ? lacks
        : after;
  }

  /** Returns those gaps in some times that the upstream can fill. */
  RangeSet<Long> fillable(FollowedSeries series, Interval times) {
    RangeSet<Long> gaps = series.gapsIn(times);
    if (!gaps.isEmpty()) {
      gaps.remove(Range.atMost(fillableAfter(series)));
      gaps.removeAll(voids);
    }
    return gaps;
  }

  /** Returns the time after which the plan reads some series. */
  long neededAfter(FollowedSeries series) {
    return ingestion.newest().orElse(Span.FOREVER) - series.reachMillis;
  }

  /** Returns the times that are to be read: gaps, and what an earlier plan let go. */
  RangeSet<Long> wanted(FollowedSeries series) {
    long after = neededAfter(series);
    RangeSet<Long> wanted = fillable(series, new Interval(after, Long.MAX_VALUE));
    long lacking = ingestion.live().history().lackingThrough(series.selector);
    if (lacking > after && lacking > fillableAfter(series) && !voids.contains(lacking)) {
      wanted.add(Range.openClosed(Math.max(after, fillableAfter(series)), lacking));
    }
    return wanted;
  }

  synchronized void addVoid(Interval times) {
    voids = voids.union(ImmutableRangeSet.of(FollowedSeries.range(times)));
  }

  /** Has the times looked at again of which the upstream had nothing. */
  synchronized void forgetVoids() {
    voids = ImmutableRangeSet.of();
  }

  /** Saves what is whole. The data folder has that only if it has the samples too. */
  void save() {
    ingestion.save(
        KEY,
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (Encoder out = new Encoder(bytes)) {
            out.writeEach(all(), series -> series.write(out));
          }
          return bytes.toByteArray();
        });
  }

  /** Returns the time of the oldest sample that was taken of any of the series. */
  long firstTime() {
    HistoryEditor history = ingestion.live().history();
    return all().stream()
        .mapToLong(series -> history.firstTime(series.selector))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  static String format(Range<Long> times) {
    return "from %s to %s"
        .formatted(
            Instant.ofEpochMilli(times.lowerEndpoint()),
            Instant.ofEpochMilli(times.upperEndpoint()));
  }
}
