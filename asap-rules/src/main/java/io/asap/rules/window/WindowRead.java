package io.asap.rules.window;

import com.google.common.math.LongMath;
import io.asap.coverage.Coverage;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.MemoCall;
import io.asap.rules.sharing.SharingCandidates;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A sliding span read on a recurring schedule, and the grid that suits it best.
 *
 * @param grid the widest grid whose windows make up the span, or most of it if the shape says so
 */
record WindowRead(Shape shape, Span span, Schedule schedule, Grid grid) {
  private static final long SECOND = 1000;

  /** How a span is put together from windows. */
  enum Shape {
    /** Of whole windows alone. */
    WINDOWS,
    /** Of whole windows and the instant before them, as SQL's {@code BETWEEN} is. */
    WINDOWS_AND_BOUNDARY,
    /** Of the whole windows that happen to lie inside it, and raw rows at both edges. */
    WINDOWS_AND_EDGES
  }

  static Stream<WindowRead> of(Span span, Set<Schedule> schedules) {
    return schedules.stream()
        .filter(schedule -> !schedule.isOnce() && span.rangeMillis() > 1)
        .map(schedule -> of(span, schedule));
  }

  /** Returns the readings of a group of states, if they can be made from windows. */
  static Stream<WindowRead> of(Group states, Memo memo) {
    return states.coverage().flatMap(Coverage::slidingSpan).stream()
        .flatMap(span -> of(span, memo.schedules(states)));
  }

  /** Returns the readings of the matched states, and of all that differ from them in time alone. */
  static Stream<WindowRead> overTime(MemoCall call) {
    return SharingCandidates.overTime(call).flatMap(states -> of(states, call.memo()));
  }

  private static WindowRead of(Span span, Schedule schedule) {
    long interval = schedule.intervalMillis();
    long range = span.rangeMillis();
    // A range that is a millisecond off a round one differs in which of its ends are closed.
    long width = LongMath.gcd(range, interval);
    long closedWidth = LongMath.gcd(range - 1, interval);
    long openWidth = LongMath.gcd(range + 1, interval);
    long widest = Math.max(width, Math.max(closedWidth, openWidth));
    boolean isRound = width == widest || width >= SECOND;
    Shape shape =
        schedule.anyTime() || (!isRound && closedWidth < widest)
            ? Shape.WINDOWS_AND_EDGES
            : isRound ? Shape.WINDOWS : Shape.WINDOWS_AND_BOUNDARY;
    return new WindowRead(
        shape,
        span,
        schedule,
        new Grid(isRound ? width : widest, schedule.phaseMillis() + span.endMillis()));
  }

  /** Returns whether the windows of a grid can serve this reading. */
  boolean fits(Grid other) {
    return shape == Shape.WINDOWS_AND_EDGES
        ? 2 * other.widthMillis() <= span.rangeMillis()
        : other.refines(grid);
  }
}
