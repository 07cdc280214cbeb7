package io.asap.time;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Instant;
import org.apiguardian.api.API;

/**
 * When a result is asked for.
 *
 * @param intervalMillis the time between evaluations, or 0 for a single one
 * @param phaseMillis evaluations fall on multiples of the interval plus this
 * @param historyMillis how far before the newest evaluation an earlier one may be asked for
 * @param anyTime whether it is also asked for between its scheduled times
 * @param perSecond how many results are asked for per second, each step of a graph counted
 * @param requester in the memo, which query's requests these are, counted from 1, since two queries
 *     that are asked at any time are never asked together; 0 otherwise
 */
@API(status = API.Status.STABLE)
public record Schedule(
    long intervalMillis,
    long phaseMillis,
    long historyMillis,
    boolean anyTime,
    @API(status = API.Status.INTERNAL) double perSecond,
    @API(status = API.Status.INTERNAL) int requester) {
  /** The cost of a single evaluation is spread over an hour. */
  private static final double ONCE_PER_SECOND = 1.0 / 3600;

  @API(status = API.Status.INTERNAL)
  public Schedule {
    checkArgument(intervalMillis >= 0, "an interval cannot be negative");
    checkArgument(historyMillis >= 0, "a history cannot be negative");
    if (intervalMillis > 0) {
      phaseMillis = Math.floorMod(phaseMillis, intervalMillis);
    }
  }

  @API(status = API.Status.INTERNAL)
  public Schedule(
      long intervalMillis,
      long phaseMillis,
      long historyMillis,
      boolean anyTime,
      double perSecond) {
    this(intervalMillis, phaseMillis, historyMillis, anyTime, perSecond, 0);
  }

  public static Schedule every(long intervalMillis) {
    return every(intervalMillis, 0);
  }

  public static Schedule every(long intervalMillis, long phaseMillis) {
    checkArgument(intervalMillis > 0, "an interval must be at least 1ms");
    return new Schedule(intervalMillis, phaseMillis, 0, false, 1000.0 / intervalMillis);
  }

  public static Schedule once(long time) {
    return new Schedule(0, time, 0, false, ONCE_PER_SECOND);
  }

  /** Returns the schedule of a graph, which asks for every step of its history each time. */
  public Schedule withHistory(long millis) {
    checkArgument(!isOnce() || millis == 0, "a single evaluation has no history");
    if (isOnce()) {
      return this;
    }
    long steps = millis / intervalMillis + 1;
    return new Schedule(
        intervalMillis, phaseMillis, millis, anyTime, steps * (1000.0 / intervalMillis));
  }

  public Schedule withAnyTime(boolean anyTime) {
    return new Schedule(intervalMillis, phaseMillis, historyMillis, anyTime, perSecond);
  }

  /** Returns this schedule for a reader that asks more or less often than once a step. */
  @API(status = API.Status.INTERNAL)
  public Schedule withPerSecond(double perSecond) {
    checkArgument(perSecond > 0, "a schedule must ask for something");
    return new Schedule(intervalMillis, phaseMillis, historyMillis, anyTime, perSecond);
  }

  @API(status = API.Status.INTERNAL)
  public Schedule withRequester(int requester) {
    return new Schedule(intervalMillis, phaseMillis, historyMillis, anyTime, perSecond, requester);
  }

  @API(status = API.Status.INTERNAL)
  public boolean isOnce() {
    return intervalMillis == 0;
  }

  /** Returns the grid whose boundaries are the scheduled times of a recurring schedule. */
  @API(status = API.Status.INTERNAL)
  public Grid grid() {
    return new Grid(intervalMillis, phaseMillis);
  }

  /** Returns whether every time asked for, moved by {@code shiftMillis}, is on a grid. */
  @API(status = API.Status.INTERNAL)
  public boolean isAlignedTo(Grid grid, long shiftMillis) {
    return !anyTime
        && intervalMillis % grid.widthMillis() == 0
        && grid.isBoundary(phaseMillis + shiftMillis);
  }

  /** Returns whether it recurs, and only on its grid, so that results can be made in advance. */
  @API(status = API.Status.INTERNAL)
  public boolean isPredictable() {
    return !isOnce() && !anyTime;
  }

  /** Returns the schedule of one evaluation at each time of this recurring schedule's grid. */
  @API(status = API.Status.INTERNAL)
  public Schedule ticks() {
    return every(intervalMillis, phaseMillis);
  }

  /** Returns whether every result that another schedule asks for is one that this asks for. */
  @API(status = API.Status.INTERNAL)
  public boolean includes(Schedule other) {
    return !isOnce()
        && !other.isOnce()
        && other.withAnyTime(false).isAlignedTo(grid(), 0)
        && historyMillis >= other.historyMillis
        && (anyTime || !other.anyTime);
  }

  /** Returns whether some result is asked for again by a later evaluation. */
  @API(status = API.Status.INTERNAL)
  public boolean repeatsResults() {
    return !isOnce() && perSecond > 1000.0 / intervalMillis;
  }

  /**
   * Returns the schedule of the work that is left when finished results are kept. A time off the
   * grid is never among them, so its inputs must still reach back through the history.
   */
  @API(status = API.Status.INTERNAL)
  public Schedule newestOnly() {
    return repeatsResults()
        ? new Schedule(
            intervalMillis,
            phaseMillis,
            anyTime ? historyMillis : 0,
            anyTime,
            1000.0 / intervalMillis,
            anyTime ? requester : 0)
        : this;
  }

  /** The memo hashes a schedule for each candidate, and a record's own method is slow to start. */
  @Override
  public int hashCode() {
    return 31 * requester + Long.hashCode(31 * (31 * intervalMillis + phaseMillis) + historyMillis);
  }

  @Override
  public String toString() {
    if (isOnce()) {
      return "at " + Instant.ofEpochMilli(phaseMillis);
    }
    return "every "
        + grid()
        + (historyMillis == 0 ? "" : ", history " + Durations.format(historyMillis))
        + (anyTime ? ", any time" : "")
        + (requester == 0 ? "" : ", for query " + requester);
  }
}
