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
        grid == null || (span.slides() && span.rangeMillis() >= grid.widthMillis()),
        "a grid cuts only a sliding span of at least its width");
  }

  public static Slice all(Span span) {
    return new Slice(span, Part.ALL, null);
  }

  /** Returns the three parts of a span, oldest first. */
  public static List<Slice> cut(Span span, Grid grid) {
    return Stream.of(Part.HEAD, Part.WHOLE_WINDOWS, Part.TAIL)
        .map(part -> new Slice(span, part, grid))
        .toList();
  }

  public Interval resolve(long evaluationTime) {
    Interval all = span.resolve(evaluationTime);
    if (grid == null) {
      return all;
    }
    long first = grid.ceiling(all.start());
    long last = grid.floor(all.end());
    return switch (part) {
      case ALL -> all;
      case HEAD -> new Interval(all.start(), first);
      case WHOLE_WINDOWS -> new Interval(first, last);
      case TAIL -> new Interval(last, all.end());
    };
  }

  @Override
  public String toString() {
    return grid == null
        ? span.toString()
        : part.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " of " + span + " on " + grid;
  }
}
