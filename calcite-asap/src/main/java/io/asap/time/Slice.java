package io.asap.time;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A span, or one of the three parts into which a grid cuts it.
 *
 * <pre>
 *   grid    |-------|-------|-------|-------|
 *   span         (-----------------------]
 *   parts        HEAD   WHOLE_WINDOWS TAIL
 * </pre>
 */
public record Slice(Span span, Part part, @Nullable Grid grid) {
  /** Which times of the span are meant. */
  public enum Part {
    ALL,
    HEAD,
    WHOLE_WINDOWS,
    TAIL
  }

  public Slice {
    checkArgument((part == Part.ALL) == (grid == null), "exactly the parts of a span have a grid");
    checkArgument(
        grid == null || canCut(span, grid),
        "a grid cuts only a span that has a start, and at least its width");
  }

  public static Slice all(Span span) {
    return new Slice(span, Part.ALL, null);
  }

  public static boolean canCut(Span span, Grid grid) {
    return span.closed().isBounded() && span.closed().rangeMillis() >= grid.widthMillis();
  }

  /**
   * Returns the three parts of a span, oldest first. If it has no end, all later rows are in its
   * tail.
   */
  public static List<Slice> cut(Span span, Grid grid) {
    return Stream.of(Part.HEAD, Part.WHOLE_WINDOWS, Part.TAIL)
        .map(part -> new Slice(part == Part.TAIL ? span : span.closed(), part, grid))
        .toList();
  }

  public Interval resolve(long evaluationTime) {
    Interval all = span.resolve(evaluationTime);
    if (grid == null) {
      return all;
    }
    long first = grid.ceiling(all.start());
    // On the calendar, a span may lie within one window.
    long last = Math.max(first, grid.floor(span.closed().resolve(evaluationTime).end()));
    return switch (part) {
      case ALL -> all;
      case HEAD -> new Interval(all.start(), Math.min(first, all.end()));
      case WHOLE_WINDOWS -> new Interval(first, last);
      case TAIL -> new Interval(Math.min(last, all.end()), all.end());
    };
  }

  public boolean isEdge() {
    return part == Part.HEAD || part == Part.TAIL;
  }

  /** Returns whether it is an edge that lies on its grid whenever a schedule asks for it. */
  public boolean isEmptyOn(Schedule schedule) {
    long millis = part == Part.HEAD ? span.startMillis() : span.endMillis();
    CalendarShift shift = part == Part.HEAD ? span.startShift() : span.endShift();
    if (grid == null || !isEdge() || millis == Span.FOREVER) {
      return false;
    } else if (span.at() != null) {
      return grid.isBoundary(span.at() + millis);
    }
    return shift == null
        ? schedule.isAlignedTo(grid, millis)
        : shift.results().filter(grid::refines).isPresent();
  }

  @Override
  public String toString() {
    return grid == null
        ? span.toString()
        : part.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " of " + span + " on " + grid;
  }
}
