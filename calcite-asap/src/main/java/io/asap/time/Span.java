package io.asap.time;

import java.time.Instant;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The times {@code anchor + start < time <= anchor + end}, where the anchor is the evaluation time
 * unless {@code at} fixes it.
 *
 * <p>Times are whole milliseconds, so this one form says which ends are closed: {@code [t - 1m, t)}
 * is {@code (t - 60001, t - 1]}.
 */
@API(status = API.Status.STABLE)
public record Span(
    @API(status = API.Status.INTERNAL) long startMillis,
    @API(status = API.Status.INTERNAL) long endMillis,
    @API(status = API.Status.INTERNAL) @Nullable Long at) {
  /** Stands for a missing bound. Adding any real time to it cannot overflow. */
  @API(status = API.Status.INTERNAL)
  public static final long FOREVER = 1L << 60;

  /** Every row, whatever its time. */
  @API(status = API.Status.INTERNAL)
  public static final Span ALL = new Span(-FOREVER, FOREVER, null);

  @API(status = API.Status.INTERNAL)
  public Span {
    startMillis = Math.max(-FOREVER, Math.min(FOREVER, startMillis));
    endMillis = Math.max(startMillis, Math.min(FOREVER, endMillis));
  }

  /** Returns PromQL's {@code (t - offset - range, t - offset]}. */
  public static Span of(long rangeMillis, long offsetMillis) {
    return new Span(-offsetMillis - rangeMillis, -offsetMillis, null);
  }

  /** Returns this span measured from a fixed time, as PromQL's {@code @} does. */
  @API(status = API.Status.INTERNAL)
  public Span anchoredAt(long time) {
    return new Span(startMillis, endMillis, time);
  }

  @API(status = API.Status.INTERNAL)
  public long rangeMillis() {
    return endMillis - startMillis;
  }

  @API(status = API.Status.INTERNAL)
  public long offsetMillis() {
    return -endMillis;
  }

  /** Returns whether both ends move with the evaluation time. */
  @API(status = API.Status.INTERNAL)
  public boolean slides() {
    return at == null && startMillis > -FOREVER && endMillis < FOREVER;
  }

  @API(status = API.Status.INTERNAL)
  public Interval resolve(long evaluationTime) {
    long anchor = at == null ? evaluationTime : at;
    return new Interval(anchor + startMillis, anchor + endMillis);
  }

  @Override
  public String toString() {
    return (namesNextMillisecond(startMillis)
            ? "[" + bound(startMillis + 1)
            : "(" + bound(startMillis))
        + ", "
        + (namesNextMillisecond(endMillis) ? bound(endMillis + 1) + ")" : bound(endMillis) + "]");
  }

  private static boolean namesNextMillisecond(long bound) {
    return Math.floorMod(bound, 1000) == 999;
  }

  private String bound(long millis) {
    if (Math.abs(millis) == FOREVER) {
      return millis < 0 ? "-inf" : "+inf";
    }
    String anchor = at == null ? "t" : Instant.ofEpochMilli(at).toString();
    return millis == 0 ? anchor : anchor + (millis > 0 ? "+" : "") + Durations.format(millis);
  }
}
