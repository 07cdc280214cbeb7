package io.asap.runtime.storage;

import static java.util.Objects.requireNonNull;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A metric, or all metrics together: what the plan builds from its samples, and for how long they
 * are held. The samples themselves lie in the {@link SeriesStore}.
 *
 * <p>Lateness is judged per series, so each keeps its newest samples even where no scan pulls them:
 * to tell a duplicate, and to rebuild a window that must be fed in time order.
 */
public final class MetricSource extends Source {
  /** Windows whose rows must be fed in time order. */
  @FunctionalInterface
  public interface OrderedWindows {
    /**
     * Builds one series' state in the window of a time again, from the samples that it has there.
     */
    void rebuild(long time, BiConsumer<Interval, StreamSink> samples);
  }

  /** The series that pass some matchers, which a reader needs for longer than the others. */
  private static final class Hold {
    final Set<LabelMatcher> matchers;
    final Predicate<Labels> test;
    final Retention retention = new Retention();
    long droppedThrough = TimeLimits.NEVER;

    Hold(Set<LabelMatcher> matchers) {
      this.matchers = matchers;
      this.test = LabelMatcher.compile(matchers);
    }
  }

  /** Spare samples are freed in batches, of this share of them. */
  private static final int SWEEPS_PER_SPARE = 32;

  private final SeriesStore store;
  private final boolean isAll;
  private final Set<Set<LabelMatcher>> readers = new LinkedHashSet<>(0);
  private final List<Hold> holds = new ArrayList<>(0);
  private final List<OrderedWindows> orderedChains = new ArrayList<>(0);
  private long widestOrderedMillis;

  /** Its series by their ids in it, unless it stands for all metrics. */
  private final List<@Nullable Series> members = new ArrayList<>(0);

  private final IntArrayList freeIds = new IntArrayList(0);
  private volatile long membership;

  /** Up to this time a plan of less lateness may have freed what a sample out of order needs. */
  private long closedThrough = TimeLimits.NEVER;

  private boolean reordering;
  private long sweptAt = TimeLimits.NEVER;

  MetricSource(String name, long latenessMillis, SeriesStore store, EventClock clock) {
    super(name, latenessMillis, clock);
    this.store = store;
    this.isAll = name.equals(MetricTable.ALL.name());
  }

  /** Has a chain rebuild the window of each sample that comes out of order. */
  public void registerOrdered(OrderedWindows chain, long widthMillis) {
    orderedChains.add(chain);
    widestOrderedMillis = Math.max(widestOrderedMillis, widthMillis);
  }

  /** Returns whether the sample being pushed is older than the newest of its series. */
  public boolean isReordering() {
    return reordering;
  }

  /** Holds the samples of the series that pass some matchers, for a query-time scan. */
  public void retain(Set<LabelMatcher> matchers, long millis) {
    readers.add(matchers);
    retain(matchers.isEmpty() ? millis : 0);
    if (!matchers.isEmpty()) {
      if (holds.stream().noneMatch(hold -> hold.matchers.equals(matchers))) {
        holds.add(new Hold(matchers));
      }
      holds.stream()
          .filter(hold -> hold.matchers.equals(matchers))
          .forEach(hold -> hold.retention.extendTo(TimeLimits.plus(millis, latenessMillis)));
    }
  }

  @Override
  long rawHorizon() {
    return Math.min(super.rawHorizon(), Math.max(raw.lostThrough(), store.spareHorizon()));
  }

  @Override
  long oldestRawHorizon() {
    return holds.isEmpty() ? rawHorizon() : rawHorizon(hold -> true);
  }

  private long rawHorizon(Predicate<Hold> applies) {
    long horizon = rawHorizon();
    for (Hold hold : holds) {
      long own = hold.retention.horizonAt(clock.eventTime());
      horizon = own < horizon && applies.test(hold) ? own : horizon;
    }
    return horizon;
  }

  /** Refuses a read of the series that pass some matchers, if it may miss samples. */
  void checkRawHeld(Interval interval, List<LabelMatcher> matchers) {
    checkHeld(interval, rawHorizon(hold -> matchers.containsAll(hold.matchers)));
  }

  /** Returns the fixed matchers of each reader of the plan that needs its raw samples. */
  public Set<Set<LabelMatcher>> readers() {
    return readers;
  }

  /** Returns the time after which the series that pass some matchers are sure to be held. */
  public long rawHorizon(List<LabelMatcher> matchers) {
    return isPulled() ? rawHorizon(hold -> matchers.containsAll(hold.matchers)) : Long.MAX_VALUE;
  }

  /** Returns the latest time whose raw samples some reader of a selector's series lacks. */
  public long lackingThrough(Set<LabelMatcher> matchers) {
    return holds.stream()
        .filter(hold -> hold.matchers.containsAll(matchers))
        .mapToLong(hold -> hold.retention.lackingThrough(clock.eventTime()))
        .reduce(
            matchers.isEmpty() ? raw.lackingThrough(clock.eventTime()) : TimeLimits.NEVER,
            Math::max);
  }

  /** Notes that the series which pass some matchers have every sample of an interval again. */
  public void regain(Set<LabelMatcher> matchers, Interval interval) {
    if (matchers.isEmpty()) {
      regain(interval);
    }
    for (Hold hold : holds) {
      if (hold.matchers.containsAll(matchers)) {
        hold.retention.regain(interval);
        hold.droppedThrough = lowered(hold.droppedThrough, interval);
      }
    }
  }

  /** Holds no sample up to a time, whoever needs it. */
  public void giveUp(long time) {
    gaveUp(time);
    raw.giveUp(time);
    holds.forEach(hold -> hold.retention.giveUp(time));
  }

  /** Tells the queries under way that a series is about to take samples, from a time on. */
  void willAdd(Series series, long from) {
    willChange(from);
    clock.isolation.willAdd(name, series, from);
  }

  /** Tells the queries under way that samples are about to be replaced, from a time on. */
  void willReplace(long from) {
    willChange(from);
    clock.isolation.willReplace(name, from);
  }

  /** Notes samples that have replaced others of a series. Chains are not told. */
  void spliced(Series series, SampleRun samples) {
    if (samples.size() > 0) {
      taken(samples.times[samples.from], samples.times[samples.to - 1]);
      observers.run(shape(series, samples));
    }
  }

  @Override
  public long droppedThrough(List<LabelMatcher> matchers) {
    return holds.stream()
        .filter(hold -> matchers.containsAll(hold.matchers))
        .mapToLong(hold -> hold.droppedThrough)
        .reduce(super.droppedThrough(matchers), Math::min);
  }

  /** Notes that a series' samples up to a time were freed. */
  void dropped(Series series, long time) {
    dropped(time);
    for (Hold hold : holds) {
      if (time > hold.droppedThrough && hold.test.test(series.labels())) {
        hold.droppedThrough = time;
      }
    }
  }

  @Override
  void turnedAway(long time) {
    super.turnedAway(time);
    holds.forEach(hold -> hold.droppedThrough = Math.max(hold.droppedThrough, time));
  }

  /** Returns the time up to which this source has no use for the samples of a series. */
  long latestUnneeded(Series series) {
    long rawHorizon =
        isPulled() ? rawHorizon(hold -> hold.test.test(series.labels())) : Long.MAX_VALUE;
    return series.newest() <= Math.min(rawHorizon, chainsHorizon())
        ? series.newest()
        : Math.min(closedThrough(series), rawHorizon);
  }

  /** Returns for how long it holds the samples of a series. */
  long heldMillis(Series series) {
    return holds.stream()
        .filter(hold -> hold.test.test(series.labels()))
        .mapToLong(hold -> hold.retention.heldMillis())
        .reduce(raw.heldMillis(), Math::max);
  }

  /** Returns the time up to which a sample out of order changes nothing of a series. */
  long closedThrough(Series series) {
    return openFrom(series) - widestOrderedMillis - 1;
  }

  /** Returns the oldest time at which a series may still get a sample out of order. */
  private long openFrom(Series series) {
    return series.newest() - allowedLateness();
  }

  @Override
  long allowedLateness() {
    return store.allowedLateness();
  }

  /** Closes the times of which less lateness than is now allowed has let needed samples go. */
  void closeAfter(long earlierLateness) {
    closedThrough =
        Math.max(
            closedThrough,
            Math.min(
                super.droppedThrough(List.of()) + widestOrderedMillis,
                lastTime() - earlierLateness - 1));
  }

  boolean takesOutOfOrder(Series series, long time) {
    return time > closedThrough && time >= openFrom(series);
  }

  /** Hands samples that a series has just taken to the plan. */
  void push(Series series, SampleRun samples, boolean inOrder) {
    long first = samples.times[samples.from];
    taken(first, samples.times[samples.to - 1]);
    if (scans().isEmpty()) {
      return;
    }
    reordering = !inOrder;
    try {
      scans().run(shape(series, samples));
    } finally {
      reordering = false;
    }
    for (int i = 0; !inOrder && i < orderedChains.size(); i++) {
      orderedChains
          .get(i)
          .rebuild(first, (window, sink) -> read(series, window, new SampleRun(), sink));
    }
  }

  private SampleRun shape(Series series, SampleRun run) {
    run.id = isAll ? series.id : series.idInMetric;
    run.template = series.template;
    run.timeColumn = MetricTable.TIME;
    run.valueColumn = MetricTable.VALUE;
    return run;
  }

  /** Adds a series. A query that builds windows meanwhile sees it whole or not at all. */
  synchronized void add(Series series) {
    if (freeIds.isEmpty()) {
      freeIds.add(members.size());
      members.add(null);
    }
    series.metric = this;
    series.idInMetric = freeIds.popInt();
    members.set(series.idInMetric, series);
  }

  synchronized void remove(Series series) {
    members.set(series.idInMetric, null);
    freeIds.add(series.idInMetric);
  }

  boolean isEmpty() {
    return freeIds.size() == members.size();
  }

  long membership() {
    return membership;
  }

  void membership(long version) {
    membership = version;
  }

  private List<Series> series() {
    return isAll
        ? store.candidates(name, List.of())
        : members.stream().filter(Objects::nonNull).toList();
  }

  @Override
  public void read(Interval interval, StreamSink sink) {
    SampleRun buffer = new SampleRun();
    for (Series series : series()) {
      if (series.overlaps(interval.start(), interval.end())
          && sink.mayTake(shape(series, buffer))) {
        read(series, interval, buffer, sink);
      }
    }
  }

  private void read(Series series, Interval interval, SampleRun buffer, StreamSink sink) {
    series.read(interval.start(), interval.end(), buffer);
    if (buffer.size() > 0) {
      sink.run(shape(series, buffer));
    }
  }

  @Override
  boolean isSweepDue(long eventTime) {
    long spareMillis = eventTime - Math.min(eventTime, store.spareHorizon());
    if (!super.isSweepDue(eventTime) || eventTime - sweptAt < spareMillis / SWEEPS_PER_SPARE) {
      return false;
    }
    sweptAt = eventTime;
    return true;
  }

  @Override
  public void sweep() {
    store.sweep(series());
  }

  public Labels labelsOf(int id) {
    return (isAll ? store.get(id) : requireNonNull(members.get(id))).labels();
  }

  /** Returns a run of a series that is held, with no samples. */
  public SampleRun emptyRun(Labels labels) {
    return shape(requireNonNull(store.find(labels)), new SampleRun());
  }

  public static String identityOf(String metric) {
    return "metric " + metric;
  }

  @Override
  public String identity() {
    return identityOf(name);
  }

  /** It ends with an empty list. The first release wrote the metric's series there. */
  @Override
  public Consumer<Encoder> capture() {
    List<Long> more = List.of(closedThrough, latenessMillis, 0L);
    return super.capture().andThen(out -> more.forEach(out::writeLong));
  }

  @Override
  public void restore(Decoder in) {
    restorePast(in);
    restoreSeries(in);
  }

  /**
   * Adds, to the source of all metrics, some of what one metric wrote.
   *
   * @param past whether to take on how far back that metric is whole
   * @param series whether to take its series, since the metric has no source of its own
   */
  public void restoreFromMetric(Decoder in, boolean past, boolean series) {
    (past ? this : new MetricSource(name, latenessMillis, store, clock)).restorePast(in);
    if (series) {
      restoreSeries(in);
    }
  }

  private void restorePast(Decoder in) {
    super.restore(in);
    closedThrough = Math.max(closedThrough, in.readLong());
    long earlierLateness = in.readLong();
    if (earlierLateness < latenessMillis) {
      closeAfter(earlierLateness);
    }
    store.restoredUnder(earlierLateness);
  }

  private void restoreSeries(Decoder in) {
    in.readEach(
        () -> store.restore(in.readValue(Labels.class), Chunks.readInto(new SampleRun(), in)));
  }

  /** Returns whether some series are held for longer than the rest. */
  public boolean hasHolds() {
    return !holds.isEmpty();
  }

  /** Writes how far back the series that are held for longer are whole. */
  public void writeHolds(Encoder out) {
    out.writeEach(
        holds,
        hold -> {
          out.writeLong(hold.droppedThrough);
          out.writeEach(
              hold.matchers,
              matcher ->
                  List.of(matcher.name(), matcher.operator(), matcher.text())
                      .forEach(out::writeString));
        });
  }

  /**
   * Settles, after {@link #restore}, how far back each hold is whole: as far as any earlier one
   * that took in all its series.
   */
  public void restoreHolds(@Nullable Decoder in) {
    holds.forEach(hold -> hold.droppedThrough = super.droppedThrough(List.of()));
    if (in != null) {
      in.readEach(
          () -> {
            long droppedThrough = in.readLong();
            List<LabelMatcher> matchers = new ArrayList<>();
            in.readEach(
                () ->
                    matchers.add(
                        new LabelMatcher(in.readString(), in.readString(), in.readString())));
            holds.stream()
                .filter(hold -> hold.matchers.containsAll(matchers))
                .forEach(
                    hold -> hold.droppedThrough = Math.min(hold.droppedThrough, droppedThrough));
          });
    }
    holds.forEach(hold -> hold.retention.lose(hold.droppedThrough));
  }
}
