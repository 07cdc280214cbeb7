package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.TimeLimits;
import io.asap.series.LabelMatcher;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * An event table: where its rows enter the plan, and the raw store that all its scans share.
 *
 * <p>Its monitor guards its chains. The writer holds it while it adds a row, and a query while it
 * merges windows. Raw samples are read without it.
 */
public abstract sealed class Source permits TableSource, MetricSource {
  /** Windows that are built from the rows of a source. */
  public interface Windows {
    /** Returns the latest time that is no longer held. */
    long horizon();

    /** Moves on to an event time, after which the raw rows up to {@code rawHorizon} may go. */
    void advanceTo(long eventTime, long rawHorizon);
  }

  public final String name;
  public final long latenessMillis;
  final EventClock clock;
  final Retention raw = new Retention();
  final ChangeLog changes = new ChangeLog();

  final FanOut observers = new FanOut();
  private final FanOut scans = new FanOut();
  private final List<Windows> chains = new ArrayList<>();
  private final List<LongPredicate> guards = new ArrayList<>();
  private boolean pulled;

  /** The oldest time that the write under way changes. */
  private long changingFrom = Long.MAX_VALUE;

  private volatile long firstTime = Long.MAX_VALUE;
  private volatile long lastTime = TimeLimits.NEVER;

  /** The raw store has every row that was taken after this time. */
  private long droppedThrough = TimeLimits.NEVER;

  /** Up to this time there may have been rows that an earlier plan did not take. */
  private long missedThrough = TimeLimits.NEVER;

  /** The latest time that no chain holds. */
  private long chainsHorizon = Long.MAX_VALUE;

  /** Up to this time history has gone for want of room on the disk. */
  private volatile long givenUpThrough = TimeLimits.NEVER;

  Source(String name, long latenessMillis, EventClock clock) {
    this.name = name;
    this.latenessMillis = latenessMillis;
    this.clock = clock;
    raw.extendTo(latenessMillis);
  }

  /**
   * Hands on the raw rows of an interval, those of each series oldest first. It needs the monitor.
   */
  public abstract void read(Interval interval, StreamSink sink);

  /** Frees the raw rows that nothing needs. */
  public abstract void sweep();

  /** Returns the name of its part of a checkpoint. */
  public abstract String identity();

  public final FanOut scans() {
    return scans;
  }

  /** Shows a sink every row that is taken, also those that replace history. */
  public final void observe(StreamSink sink) {
    scans.add(sink);
    observers.add(sink);
  }

  /** Returns the time of the oldest row ever given, or the largest long if there is none. */
  public final long firstTime() {
    return firstTime;
  }

  /**
   * Returns the time of the newest row ever taken, or {@link TimeLimits#NEVER} if there is none.
   */
  public final long lastTime() {
    return lastTime;
  }

  /** Returns the time after which the raw store has every row that passes some matchers. */
  public long droppedThrough(List<LabelMatcher> matchers) {
    return droppedThrough;
  }

  /** Notes that the raw store lacks a row that was taken at a time, or before it. */
  final void dropped(long time) {
    droppedThrough = Math.max(droppedThrough, time);
  }

  /** Notes that rows up to a time may have come while no plan read this table. */
  public final void missed(long time) {
    missedThrough = Math.max(missedThrough, time);
  }

  /** Notes that the raw store has every row of an interval again. */
  final void regain(Interval interval) {
    raw.regain(interval);
    droppedThrough = lowered(droppedThrough, interval);
    missedThrough = lowered(missedThrough, interval);
  }

  /** Returns up to when rows are missing, once those of an interval are there. */
  static long lowered(long missingThrough, Interval regained) {
    return regained.end() >= missingThrough
        ? Math.min(missingThrough, regained.start())
        : missingThrough;
  }

  /** Returns the latest time of which the raw store does not hold every row. */
  long rawHorizon() {
    return raw.horizonAt(clock.eventTime());
  }

  /** Returns the latest time of which the raw store holds no row for any scan. */
  long oldestRawHorizon() {
    return rawHorizon();
  }

  final long chainsHorizon() {
    return chainsHorizon;
  }

  /** Returns the latest time that neither the raw store nor any chain holds. */
  public final long horizon() {
    return clock.eventTime() == TimeLimits.NEVER
        ? TimeLimits.NEVER
        : pulled ? Math.min(chainsHorizon, oldestRawHorizon()) : chainsHorizon;
  }

  /** Holds raw rows for a query-time scan. */
  public final void retain(long millis) {
    pulled = true;
    raw.extendTo(TimeLimits.plus(millis, latenessMillis));
  }

  public final boolean isPulled() {
    return pulled;
  }

  public final boolean hasChains() {
    return !chains.isEmpty();
  }

  public final void register(Windows chain) {
    chains.add(chain);
    chainsHorizon = TimeLimits.NEVER;
  }

  /** Refuses late rows at the times that pass a test. */
  public final void guard(LongPredicate refuses) {
    guards.add(refuses);
  }

  /** Returns how late a row may be now. */
  long allowedLateness() {
    return latenessMillis;
  }

  /** Notes that the disk budget is why the times up to one are not held. */
  public final void gaveUp(long time) {
    givenUpThrough = Math.max(givenUpThrough, time);
  }

  final boolean isGuarded(long time) {
    return !guards.isEmpty()
        && time < clock.eventTime() - allowedLateness()
        && guards.stream().anyMatch(guard -> guard.test(time));
  }

  /** Notes that rows are taken at times from one through another. */
  final void taken(long from, long through) {
    if (from < firstTime) {
      firstTime = from;
    }
    if (through > lastTime) {
      lastTime = through;
    }
    changed(from, through);
  }

  /** Has the results dropped that read a time from one through another. */
  public final void changed(long from, long through) {
    willChange(from);
    changes.add(from, through);
  }

  /** Tells the queries under way that rows or windows are about to change from a time on. */
  final void willChange(long from) {
    if (from < changingFrom) {
      if (changingFrom == Long.MAX_VALUE) {
        clock.willCommit(this);
      }
      changingFrom = from;
      clock.isolation.willChange(name, from);
    }
  }

  final void committed() {
    changes.clear();
    changingFrom = Long.MAX_VALUE;
  }

  /** Notes that a row behind the horizon was turned away, so that its time is not read as empty. */
  void turnedAway(long time) {
    dropped(time);
    if (time < firstTime) {
      changed(time, Math.min(horizon(), firstTime - 1));
      firstTime = time;
    }
  }

  /** Refuses a read that may miss rows, because those up to {@code horizon} are gone. */
  public final void checkHeld(Interval interval, long horizon) {
    if (interval.start() < missedThrough && !interval.isEmpty()) {
      throw new UnavailableException(
          "%s is needed for %s, but no query read it until %s; ask for a later time"
              .formatted(name, TimeLimits.format(interval), TimeLimits.format(missedThrough)));
    }
    long firstMissed = Math.max(firstTime, interval.start() + 1);
    if (firstMissed <= Math.min(horizon, interval.end())) {
      String advice =
          horizon <= givenUpThrough
              ? "older history was given up to keep to 'disk', so raise that to keep more"
              : "give the query a longer history, or raise 'raw_retention'";
      throw new UnavailableException(
          "%s is needed for %s, but the plan holds it only after %s; %s"
              .formatted(name, TimeLimits.format(interval), TimeLimits.format(horizon), advice));
    }
  }

  /** Returns whether the raw store has every row after a time. */
  public final boolean holdsRawAfter(long time) {
    return pulled && rawHorizon() <= time;
  }

  /** Moves its chains on to the clock's event time, and returns whether a sweep is due. */
  public final synchronized boolean advance() {
    long eventTime = clock.eventTime();
    long horizon = Long.MAX_VALUE;
    for (Windows chain : chains) {
      chain.advanceTo(eventTime, raw.horizonAt(eventTime));
      horizon = Math.min(horizon, chain.horizon());
    }
    chainsHorizon = horizon;
    changes.recentFrom(eventTime - latenessMillis);
    return isSweepDue(eventTime);
  }

  /** Moves the horizon of the raw rows, and returns whether enough lies behind it. */
  boolean isSweepDue(long eventTime) {
    return raw.advanceTo(eventTime);
  }

  /**
   * Returns a writer, for any thread, of what has been taken and what is gone. A table adds rows.
   */
  public Consumer<Encoder> capture() {
    List<Long> times = List.of(firstTime, lastTime, droppedThrough, missedThrough);
    return out -> times.forEach(out::writeLong);
  }

  /** Adds what a source wrote. */
  public void restore(Decoder in) {
    inherit(in.readLong(), in.readLong(), in.readLong());
    missed(in.readLong());
  }

  /**
   * Takes on the past of another source: its oldest and newest row, and up to when rows are gone.
   */
  final void inherit(long first, long last, long goneThrough) {
    firstTime = Math.min(firstTime, first);
    lastTime = Math.max(lastTime, last);
    dropped(goneThrough);
    raw.lose(droppedThrough);
  }
}
