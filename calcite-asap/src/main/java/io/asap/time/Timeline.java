package io.asap.time;

import com.google.common.collect.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/**
 * Finds a source's stray rows: the few at either end that lie further from the rest than the rest
 * spans, such as a mistyped year or a zero for an unknown time. Rows must come in time order.
 */
public final class Timeline {
  private static final long DAY = 86_400_000;

  /** At most one in so many of the distinct times is stray, at each end. */
  private static final int TIMES_PER_STRAY = 100;

  /** A small source may have this many all the same, if they are over a year away. */
  private static final int FEW_STRAYS = 3;

  /** The place of a row in the files, and in time order. */
  private record Mark(long time, long place, long timesBefore, long rowsBefore) {}

  /** Rows with no gap of over a day between them. */
  private record Stretch(Mark first, Mark last) {}

  private final List<Stretch> ended = new ArrayList<>();
  private Mark start = new Mark(0, 0, 0, 0);
  private long lastTime;
  private long lastPlace;
  private long times;
  private long rows;

  public void add(long time, long place) {
    if (rows == 0 || time - lastTime > DAY) {
      if (rows > 0) {
        ended.add(current());
      }
      start = new Mark(time, place, times, rows);
    }
    times += rows == 0 || time != lastTime ? 1 : 0;
    rows++;
    lastTime = time;
    lastPlace = place;
  }

  private Stretch current() {
    return new Stretch(start, new Mark(lastTime, lastPlace, times - 1, rows - 1));
  }

  private Stretch stretch(int index) {
    return index < ended.size() ? ended.get(index) : current();
  }

  /** Returns the times of all rows, of which there must be one. */
  public Range<Long> all() {
    return Range.closed(stretch(0).first.time, lastTime);
  }

  /** Returns the times of the rows that are not stray, and warns of the others. */
  public Range<Long> withoutStrays(LongFunction<String> places, Consumer<String> warnings) {
    long mostStrays = Math.max(times / TIMES_PER_STRAY, Math.min(FEW_STRAYS, times / 3));
    int low = 0;
    while (stretch(low).last.timesBefore < mostStrays) {
      low++;
    }
    int high = ended.size();
    while (times - stretch(high).first.timesBefore <= mostStrays) {
      high--;
    }
    while (true) {
      long span = stretch(high).last.time - stretch(low).first.time;
      long near = times < TIMES_PER_STRAY ? Math.max(10 * span, 365 * DAY) : span;
      long before = low > 0 ? gapBefore(low) : Long.MAX_VALUE;
      long after = high < ended.size() ? gapBefore(high + 1) : Long.MAX_VALUE;
      long nearest = Math.min(before, after);
      // A single time says nothing of how far apart this source's rows are.
      if (nearest == Long.MAX_VALUE || (nearest > near && span > 0)) {
        break;
      } else if (before <= after) {
        low--;
      } else {
        high++;
      }
    }
    Range<Long> usual = Range.closed(stretch(low).first.time, stretch(high).last.time);
    if (low > 0) {
      Mark stray = stretch(low - 1).last;
      warnings.accept(warning(places, stray, stray.rowsBefore + 1, usual));
    }
    if (high < ended.size()) {
      Mark stray = stretch(high + 1).first;
      warnings.accept(warning(places, stray, rows - stray.rowsBefore, usual));
    }
    return usual;
  }

  private long gapBefore(int index) {
    return stretch(index).first.time - stretch(index - 1).last.time;
  }

  private static String warning(
      LongFunction<String> places, Mark stray, long count, Range<Long> usual) {
    return ("%s: the time %s is far from the other rows, which span %s to %s (such rows: %d); check"
            + " it. Statistics leave it out, and only --from and --to evaluate there")
        .formatted(
            places.apply(stray.place),
            Instant.ofEpochMilli(stray.time),
            Instant.ofEpochMilli(usual.lowerEndpoint()),
            Instant.ofEpochMilli(usual.upperEndpoint()),
            count);
  }
}
