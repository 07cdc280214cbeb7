package io.asap.flink;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Finds the period of some events, which may come in any order, without the stray ones: the few at
 * either end of a table that lie further from the rest than the rest spans.
 */
final class UsualTimes {
  private static final long DAY = TimeUnit.DAYS.toMillis(1);
  private static final int TIMES_PER_STRAY = 100;
  private static final int FEW_STRAYS = 3;

  /** Counting no further bounds the memory, and can only make fewer events stray. */
  private static final int TIMES_PER_DAY = 2000;

  private static final class Day {
    final LongSet times = new LongOpenHashSet(2);
    long first = Long.MAX_VALUE;
    long last = Long.MIN_VALUE;
  }

  private final Map<String, NavigableMap<Long, Day>> tables = new HashMap<>();

  void add(JsonLines.Stamp stamp) {
    Day day =
        tables
            .computeIfAbsent(stamp.table(), table -> new TreeMap<>())
            .computeIfAbsent(Math.floorDiv(stamp.time(), DAY), number -> new Day());
    day.first = Math.min(day.first, stamp.time());
    day.last = Math.max(day.last, stamp.time());
    if (day.times.size() < TIMES_PER_DAY) {
      day.times.add(stamp.time());
    }
  }

  /** Returns the times of all events, of which there must be one. */
  Range<Long> all() {
    return span(days -> Range.closed(days.get(0).first, days.get(days.size() - 1).last));
  }

  Range<Long> withoutStrays() {
    return span(UsualTimes::withoutStrays);
  }

  private Range<Long> span(Function<List<Day>, Range<Long>> ofTable) {
    return tables.values().stream()
        .map(days -> ofTable.apply(List.copyOf(days.values())))
        .reduce(Range::span)
        .orElseThrow();
  }

  /** Grows the days that cannot be stray by each neighbour that is near them. */
  private static Range<Long> withoutStrays(List<Day> days) {
    long times = days.stream().mapToLong(day -> day.times.size()).sum();
    long mostStrays = Math.max(times / TIMES_PER_STRAY, Math.min(FEW_STRAYS, times / 3));
    int low = daysWithin(mostStrays, days);
    int high = days.size() - 1 - daysWithin(mostStrays, Lists.reverse(days));
    while (true) {
      long span = days.get(high).last - days.get(low).first;
      long near = times < TIMES_PER_STRAY ? Math.max(10 * span, 365 * DAY) : Math.max(span, DAY);
      if (low > 0 && (span == 0 || days.get(low).first - days.get(low - 1).last <= near)) {
        low--;
      } else if (high + 1 < days.size()
          && (span == 0 || days.get(high + 1).first - days.get(high).last <= near)) {
        high++;
      } else {
        return Range.closed(days.get(low).first, days.get(high).last);
      }
    }
  }

  /** Returns how many of the first days have no more than so many times together. */
  private static int daysWithin(long times, List<Day> days) {
    int count = 0;
    for (long left = times - days.get(0).times.size(); left >= 0; ) {
      left -= days.get(++count).times.size();
    }
    return count;
  }
}
