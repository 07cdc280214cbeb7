package io.asap.flink;

import com.google.common.collect.Range;
import io.asap.time.Timeline;
import it.unimi.dsi.fastutil.longs.LongAVLTreeSet;
import it.unimi.dsi.fastutil.longs.LongSortedSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Gives the times of events, which may come in any order, to the {@link Timeline} of a local run.
 */
final class UsualTimes {
  private static final long DAY = TimeUnit.DAYS.toMillis(1);

  /** Keeping no more bounds the memory. A timeline looks for no gap within a day. */
  private static final int TIMES_PER_DAY = 2000;

  private final Map<String, Map<Long, LongSortedSet>> daysBySource = new HashMap<>();

  void add(JsonLines.Stamp stamp) {
    LongSortedSet day =
        daysBySource
            .computeIfAbsent(stamp.source(), source -> new TreeMap<>())
            .computeIfAbsent(Math.floorDiv(stamp.time(), DAY), number -> new LongAVLTreeSet());
    if (day.size() < TIMES_PER_DAY) {
      day.add(stamp.time());
    } else if (stamp.time() < day.firstLong() || stamp.time() > day.lastLong()) {
      day.remove(stamp.time() < day.firstLong() ? day.firstLong() : day.lastLong());
      day.add(stamp.time());
    }
  }

  /** Returns the times of all events, of which there must be one. */
  Range<Long> all() {
    return span(Timeline::all);
  }

  Range<Long> withoutStrays() {
    return span(timeline -> timeline.withoutStrays(place -> "", warning -> {}));
  }

  private Range<Long> span(Function<Timeline, Range<Long>> times) {
    return daysBySource.values().stream()
        .map(
            days -> {
              Timeline timeline = new Timeline();
              days.values().forEach(day -> day.forEach((long time) -> timeline.add(time, 0)));
              return times.apply(timeline);
            })
        .reduce(Range::span)
        .orElseThrow();
  }
}
