package io.asap.importer;

import com.google.common.math.LongMath;
import io.asap.load.Settings;
import io.asap.time.Schedule;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.stream.IntStream;

/** The times at which a log saw one query asked, and the schedule that they suggest. */
final class Repeats {
  /** Like any single evaluation, a graph that was drawn once is spread over an hour. */
  private static final double ONCE_PER_SECOND = Schedule.once(0).perSecond();

  private final String place;
  private final long stepMillis;
  private final LongArrayList asked = new LongArrayList();
  private long longestMillis;
  private long firstStart;
  private long startSpacing;

  /** Starts to count a query that is first seen at a place. The step of an instant query is 0. */
  Repeats(String place, long stepMillis) {
    this.place = place;
    this.stepMillis = stepMillis;
  }

  void add(long time, long start, long end) {
    if (asked.isEmpty()) {
      firstStart = start;
    }
    asked.add(time);
    longestMillis = Math.max(longestMillis, end - start);
    startSpacing = LongMath.gcd(startSpacing, Math.abs(start - firstStart));
  }

  String place() {
    return place;
  }

  boolean isOneOff() {
    return asked.longStream().allMatch(time -> time == asked.getLong(0));
  }

  Settings settings() {
    long[] times = asked.longStream().distinct().sorted().toArray();
    int gaps = times.length - 1;
    if (gaps == 0 && stepMillis == 0) {
      return new Settings(null, null, firstStart, null, null, null, null);
    }
    double perSecond =
        gaps == 0 ? ONCE_PER_SECOND : gaps * 1000.0 / Math.max(1000, times[gaps] - times[0]);
    long every = stepMillis > 0 ? stepMillis : usualGap(times);
    long steps = longestMillis / every + 1;
    long phase = startSpacing % every == 0 ? firstStart : 0;
    return new Settings(every, phase, null, longestMillis, null, null, steps * perSecond);
  }

  /** The median ignores missed evaluations. Rounding it removes a client's jitter. */
  private long usualGap(long[] times) {
    long[] gaps =
        IntStream.range(1, times.length).mapToLong(i -> times[i] - times[i - 1]).sorted().toArray();
    long median = gaps[(gaps.length - 1) / 2];
    if (gaps.length > 1 && startSpacing == median) {
      return median;
    }
    long round = GrafanaStep.round((double) median);
    return median >= 1000 && Math.abs(round - median) <= round / 20
        ? round
        : Math.max(1, Math.round(median / 1000.0)) * 1000;
  }
}
