package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.List;

/** An event table: where its rows enter the plan, and the raw store that all its scans share. */
abstract sealed class Source permits TableSource, MetricSource, BorrowedSource {
  final String name;
  final long latenessMillis;
  final Retention raw = new Retention();
  private final FanOut scans = new FanOut();
  private final List<Chain> chains = new ArrayList<>();
  private final Changes changes = new Changes();
  private boolean pulled;
  private long eventTime = Times.NEVER;
  private long firstTime = Long.MAX_VALUE;
  private long lastTime = Times.NEVER;

  /** The raw store has every row that was taken after this time. */
  private long droppedThrough = Times.NEVER;

  /** Up to this time there may have been rows that an earlier plan did not take. */
  private long missedThrough = Times.NEVER;

  /** The latest time that neither the raw store nor any chain holds. */
  private long horizon = Times.NEVER;

  Source(String name, long latenessMillis) {
    this.name = name;
    this.latenessMillis = latenessMillis;
    raw.extendTo(latenessMillis);
  }

  /** Hands on the raw rows of an interval, those of each series oldest first. */
  abstract void read(Interval interval, StreamSink sink);

  /** Frees the raw rows that nothing needs. */
  abstract void sweep();

  abstract long bytes();

  final FanOut scans() {
    return scans;
  }

  final Changes changes() {
    return changes;
  }

  /** Returns the time of the oldest row ever given, or the largest long if there is none. */
  final long firstTime() {
    return firstTime;
  }

  /** Returns the time of the newest row ever taken, or {@link Times#NEVER} if there is none. */
  final long lastTime() {
    return lastTime;
  }

  final long droppedThrough() {
    return droppedThrough;
  }

  /** Notes that the raw store lacks a row that was taken at a time, or before it. */
  final void dropped(long time) {
    droppedThrough = Math.max(droppedThrough, time);
  }

  /** Notes that rows up to a time may have come while no plan read this table. */
  final void missed(long time) {
    missedThrough = Math.max(missedThrough, time);
  }

  final long horizon() {
    return horizon;
  }

  /** Holds raw rows for a query-time scan. */
  final void retain(long millis) {
    pulled = true;
    raw.extendTo(Times.plus(millis, latenessMillis));
  }

  final long eventTime() {
    return eventTime;
  }

  final boolean isPulled() {
    return pulled;
  }

  final boolean hasChains() {
    return !chains.isEmpty();
  }

  final void register(Chain chain) {
    chains.add(chain);
  }

  /** Notes that rows are taken at times from one through another. */
  final void taken(long from, long through) {
    firstTime = Math.min(firstTime, from);
    lastTime = Math.max(lastTime, through);
    changes.add(from, through);
  }

  /** Notes that a row behind the horizon was turned away, so that its time is not read as empty. */
  final void turnedAway(long time) {
    dropped(time);
    if (time < firstTime) {
      changes.add(time, Math.min(horizon, firstTime - 1));
      firstTime = time;
    }
  }

  /** Refuses a read that may miss rows, because those up to {@code horizon} are gone. */
  final void checkHeld(Interval interval, long horizon) {
    if (interval.start() < missedThrough && !interval.isEmpty()) {
      throw new UnavailableException(
          "%s is needed for %s, but no query read it until %s; ask for a later time"
              .formatted(name, Times.format(interval), Times.format(missedThrough)));
    }
    long firstMissed = Math.max(firstTime, interval.start() + 1);
    if (firstMissed <= Math.min(horizon, interval.end())) {
      throw new UnavailableException(
          "%s is needed for %s, but the plan holds it only after %s; give the query a longer history, or raise 'raw_retention'"
              .formatted(name, Times.format(interval), Times.format(horizon)));
    }
  }

  /** Refuses a read of raw rows that may miss some. */
  void checkRawHeld(Interval interval) {
    checkHeld(interval, raw.horizon());
  }

  final void advanceTo(long eventTime) {
    this.eventTime = eventTime;
    long rawHorizon = raw.horizonAt(eventTime);
    horizon = pulled ? rawHorizon : Long.MAX_VALUE;
    for (Chain chain : chains) {
      chain.advanceTo(eventTime, rawHorizon);
      horizon = Math.min(horizon, chain.horizon());
    }
    changes.recentFrom(eventTime - latenessMillis);
    if (raw.advanceTo(eventTime)) {
      sweep();
    }
  }

  /** Returns the name of its part of a checkpoint. */
  String identity() {
    return Identities.ofMetric(name);
  }

  /** Writes what has been taken and what is gone. A store adds its rows. */
  void write(Encoder out) {
    out.writeLong(firstTime);
    out.writeLong(lastTime);
    out.writeLong(droppedThrough);
    out.writeLong(missedThrough);
  }

  /** Adds what a source wrote that has no series in common with this one. */
  void restore(Decoder in) {
    firstTime = Math.min(firstTime, in.readLong());
    lastTime = Math.max(lastTime, in.readLong());
    dropped(in.readLong());
    missed(in.readLong());
    raw.lose(droppedThrough);
  }
}
