package io.asap.runtime;

/** How far behind event time something is held. */
final class Retention {
  /** Raw rows are freed in batches, of this share of what is held. */
  private static final int SWEEPS_PER_SPAN = 8;

  private long heldMillis;
  private long horizon = Times.NEVER;
  private long lostThrough = Times.NEVER;
  private long sweptAt = Times.NEVER;

  void extendTo(long millis) {
    heldMillis = Math.max(heldMillis, millis);
  }

  /** Keeps the horizon at or after a time, up to which an earlier plan held nothing. */
  void lose(long time) {
    lostThrough = Math.max(lostThrough, time);
    horizon = Math.max(horizon, time);
  }

  /** Returns the latest time that is no longer held. */
  long horizon() {
    return horizon;
  }

  /** Returns what the horizon becomes at an event time. */
  long horizonAt(long eventTime) {
    return Math.max(lostThrough, eventTime - heldMillis);
  }

  /** Moves the horizon, and returns whether enough lies behind it to be worth freeing. */
  boolean advanceTo(long eventTime) {
    horizon = horizonAt(eventTime);
    if (eventTime - sweptAt <= heldMillis / SWEEPS_PER_SPAN) {
      return false;
    }
    sweptAt = eventTime;
    return true;
  }
}
