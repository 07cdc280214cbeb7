package io.asap.runtime.storage;

import io.asap.runtime.batch.SampleRun;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Tells from the rhythm of each series how far its samples have all arrived. A series that is
 * scraped every 15 s and was last seen at 12:00:00 has nothing missing before 12:00:15. Any thread
 * may ask.
 */
public final class Cadence {
  /** So much before the time in question shows the rhythm. No series is scraped less often. */
  private static final long CONTEXT_MILLIS = 300_000;

  /** With fewer samples, a hole could pass for the interval. */
  private static final int FEWEST_SAMPLES = 3;

  private Cadence() {}

  /**
   * Returns the time through which no series of a selector lacks a sample that was due, or nothing
   * if there is no series to tell by.
   *
   * @param settled a series that fell silent before this time is known to have ended
   * @param verified the series and the holes up to this time are known to be true
   */
  public static OptionalLong wholeThrough(
      SeriesStore store, SeriesSelector selector, long settled, long verified) {
    Predicate<Labels> selected = LabelMatcher.compile(selector.matchers());
    SampleRun run = new SampleRun();
    List<Series> young = new ArrayList<>();
    long shortest = Long.MAX_VALUE;
    long whole = Long.MAX_VALUE;
    for (Series series : store.candidates(selector.metric(), List.copyOf(selector.matchers()))) {
      if (series.newest() > settled - CONTEXT_MILLIS && selected.test(series.labels())) {
        series.read(settled - CONTEXT_MILLIS, Span.FOREVER, run);
        boolean isNew = run.size() < FEWEST_SAMPLES || run.times[run.from] > verified;
        if (isNew && run.size() > 0 && run.times[run.to - 1] > verified) {
          // Only the system that was asked can say whether it has this series too.
          whole = Math.min(whole, Math.max(settled, verified));
        } else if (run.size() < FEWEST_SAMPLES) {
          young.add(series);
        } else {
          long interval = intervalOf(run);
          shortest = Math.min(shortest, interval);
          whole = Math.min(whole, wholeThrough(run, interval, settled, verified));
        }
      }
    }
    // A new series is taken to be scraped as often as any beside it. Alone, it is always due.
    for (Series series : young) {
      series.read(settled - CONTEXT_MILLIS, Span.FOREVER, run);
      if (shortest < Long.MAX_VALUE) {
        whole =
            Math.min(
                whole, wholeThrough(run, Math.min(shortest, intervalOf(run)), settled, verified));
      } else if (run.size() > 0 && !SampleRun.isStale(run.values[run.to - 1])) {
        whole = Math.min(whole, Math.max(settled, run.times[run.from]));
      }
    }
    return whole == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(whole);
  }

  /** Returns the shortest step between samples, or the largest long if there is none. */
  private static long intervalOf(SampleRun run) {
    long shortest = Long.MAX_VALUE;
    for (int i = run.from + 1; i < run.to; i++) {
      shortest = Math.min(shortest, run.times[i] - run.times[i - 1]);
    }
    return shortest;
  }

  private static long wholeThrough(SampleRun run, long interval, long settled, long verified) {
    long longest = interval;
    for (int i = run.from + 1; i < run.to; i++) {
      long step = run.times[i] - run.times[i - 1];
      longest = isHole(step, interval) ? longest : Math.max(longest, step);
    }
    // The last scrape may have been late by as much as the steps differ, and the next be on time.
    long dueAfter = interval - (longest - interval);
    for (int i = run.from; i < run.to; i++) {
      boolean lacksNext =
          i + 1 == run.to
              || (run.times[i + 1] > verified && isHole(run.times[i + 1] - run.times[i], interval));
      long whole = run.times[i] + dueAfter - 1;
      if (lacksNext && !SampleRun.isStale(run.values[i]) && whole >= settled) {
        return whole;
      }
    }
    return Long.MAX_VALUE;
  }

  private static boolean isHole(long step, long interval) {
    return step > interval + interval / 2;
  }
}
