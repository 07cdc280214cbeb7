package io.asap.runtime.storage;

import io.asap.runtime.batch.TimeLimits;
import io.asap.time.Interval;

/** How far behind event time something is held. */
public final class Retention {
  /** Raw rows are freed in batches, of this share of what is held. */
  private static final int SWEEPS_PER_SPAN = 8;

  /** A long history would otherwise take an eighth more of the disk. */
  private static final long LONGEST_SWEEP_MILLIS = 6 * 3_600_000;

  private long heldMillis;
  private long alsoMillis;
  private long horizon = TimeLimits.NEVER;
  private long lostThrough = TimeLimits.NEVER;
  private long givenUpThrough = TimeLimits.NEVER;
  private long sweptAt = TimeLimits.NEVER;

  public void extendTo(long millis) {
    heldMillis = Math.max(heldMillis, millis);
  }

  public long heldMillis() {
    return heldMillis;
  }

  /** Sets a second length, which unlike the first can be taken back before the first row. */
  void holdAlso(long millis) {
    alsoMillis = millis;
  }

  long alsoMillis() {
    return alsoMillis;
  }

  /** Keeps the horizon at or after a time, up to which an earlier plan held nothing. */
  public void lose(long time) {
    lostThrough = Math.max(lostThrough, time);
    horizon = Math.max(horizon, time);
  }

  /** Lets go of the times up to one for want of room. They are not missed, and not regained. */
  public void giveUp(long time) {
    givenUpThrough = Math.max(givenUpThrough, time);
    lose(time);
  }

  long lostThrough() {
    return lostThrough;
  }

  /** Returns the latest time that is no longer held. */
  public long horizon() {
    return horizon;
  }

  /** Returns what the horizon becomes at an event time. */
  public long horizonAt(long eventTime) {
    return Math.max(lostThrough, eventTime - Math.max(heldMillis, alsoMillis));
  }

  /** Moves the horizon, and returns whether enough lies behind it to be worth freeing. */
  public boolean advanceTo(long eventTime) {
    horizon = horizonAt(eventTime);
    if (eventTime - sweptAt
        <= Math.min(LONGEST_SWEEP_MILLIS, Math.max(heldMillis, alsoMillis) / SWEEPS_PER_SPAN)) {
      return false;
    }
    sweptAt = eventTime;
    return true;
  }

  /** Learns that an interval is held again, which may join what was held after it. */
  public void regain(Interval interval) {
    if (interval.end() >= lostThrough) {
      lostThrough = Math.max(givenUpThrough, Math.min(lostThrough, interval.start()));
    }
  }

  /** Returns the latest time that should be held at an event time and is not, if there is one. */
  public long lackingThrough(long eventTime) {
    return lostThrough > Math.max(givenUpThrough, eventTime - Math.max(heldMillis, alsoMillis))
        ? lostThrough
        : TimeLimits.NEVER;
  }
}
