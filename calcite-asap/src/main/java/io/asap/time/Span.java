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
 *
 * <p>An end may follow the calendar, as "since midnight" does. Its milliseconds are then only an
 * outer bound.
 *
 * @param startShift gives the start from the evaluation time, if that is not a fixed length away
 * @param endShift does the same for the end
 */
@API(status = API.Status.STABLE)
public record Span(
    @API(status = API.Status.INTERNAL) long startMillis,
    @API(status = API.Status.INTERNAL) long endMillis,
    @API(status = API.Status.INTERNAL) @Nullable Long at,
    @API(status = API.Status.INTERNAL) @Nullable CalendarShift startShift,
    @API(status = API.Status.INTERNAL) @Nullable CalendarShift endShift) {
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

  @API(status = API.Status.INTERNAL)
  public Span(long startMillis, long endMillis, @Nullable Long at) {
    this(startMillis, endMillis, at, null, null);
  }

  /** Returns the times between two shifts of the evaluation time. A missing one is no bound. */
  @API(status = API.Status.INTERNAL)
  public static Span between(@Nullable CalendarShift start, @Nullable CalendarShift end) {
    return new Span(
        start == null ? -FOREVER : start.leastMillis(),
        end == null ? FOREVER : end.mostMillis(),
        null,
        start == null || start.movesEvenly() ? null : start,
        end == null || end.movesEvenly() ? null : end);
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

  /** Returns whether both ends keep their distance from the evaluation time. */
  @API(status = API.Status.INTERNAL)
  public boolean slides() {
    return at == null && isBounded() && !followsCalendar();
  }

  @API(status = API.Status.INTERNAL)
  public boolean followsCalendar() {
    return startShift != null || endShift != null;
  }

  @API(status = API.Status.INTERNAL)
  public boolean isBounded() {
    return startMillis > -FOREVER && endMillis < FOREVER;
  }

  /** Returns this span ending at the evaluation time, if it moves and has no end. */
  @API(status = API.Status.INTERNAL)
  public Span closed() {
    return at == null && endMillis == FOREVER
        ? new Span(startMillis, 0, null, startShift, null)
        : this;
  }

  @API(status = API.Status.INTERNAL)
  public Interval resolve(long evaluationTime) {
    long anchor = at == null ? evaluationTime : at;
    long start = startShift == null ? anchor + startMillis : startShift.apply(anchor);
    return new Interval(
        start, Math.max(start, endShift == null ? anchor + endMillis : endShift.apply(anchor)));
  }

  @Override
  public String toString() {
    return text(startMillis, startShift, "(%s", "[%s")
        + ", "
        + text(endMillis, endShift, "%s]", "%s)");
  }

  private String text(long millis, @Nullable CalendarShift shift, String plain, String ofNext) {
    if (shift == null) {
      return namesNextMillisecond(millis)
          ? ofNext.formatted(bound(millis + 1))
          : plain.formatted(bound(millis));
    }
    CalendarShift.Step last = shift.last().orElseThrow();
    return last.kind() == CalendarShift.Kind.PLUS_MILLIS && namesNextMillisecond(last.amount())
        ? ofNext.formatted("t" + shift.plus(1))
        : plain.formatted("t" + shift);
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
