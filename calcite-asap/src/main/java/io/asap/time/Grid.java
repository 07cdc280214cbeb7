package io.asap.time;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.LongMath;

/**
 * Windows aligned to absolute time. Window {@code i} ends at {@code phase + i * width}, and holds
 * its end but not its start. Windows that hold their start instead are the grid one millisecond
 * earlier.
 */
public record Grid(long widthMillis, long phaseMillis) {
  public Grid {
    checkArgument(widthMillis > 0, "a window must be at least 1ms wide");
    phaseMillis = Math.floorMod(phaseMillis, widthMillis);
  }

  /** Returns the index of the window that holds a time. */
  public long windowOf(long time) {
    return Math.floorDiv(time - phaseMillis - 1, widthMillis) + 1;
  }

  /** Returns the last time that a window holds. */
  public long endOf(long window) {
    return phaseMillis + window * widthMillis;
  }

  /** Returns the latest boundary at or before a time. */
  public long floor(long time) {
    return time - Math.floorMod(time - phaseMillis, widthMillis);
  }

  /** Returns the earliest boundary at or after a time. */
  public long ceiling(long time) {
    return endOf(windowOf(time));
  }

  public boolean isBoundary(long time) {
    return floor(time) == time;
  }

  /** Returns whether every boundary of another grid is one of this. */
  public boolean refines(Grid other) {
    return other.widthMillis % widthMillis == 0 && isBoundary(other.phaseMillis);
  }

  /** Returns the widest grid that has every boundary of this and of another. */
  public Grid common(Grid other) {
    long width = LongMath.gcd(widthMillis, other.widthMillis);
    return new Grid(LongMath.gcd(width, Math.abs(phaseMillis - other.phaseMillis)), phaseMillis);
  }

  @Override
  public String toString() {
    return Durations.format(widthMillis)
        + (phaseMillis == 0 ? "" : "+" + Durations.format(phaseMillis));
  }
}
