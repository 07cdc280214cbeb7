package io.asap.runtime.storage;

import io.asap.runtime.batch.SampleRun;
import java.util.Arrays;

/**
 * How far a series has come, and in what steps.
 *
 * @param newest the time of its newest sample
 * @param intervalMillis the usual time between its newest samples, or 0 if only one is held
 */
public record ScrapeInterval(long newest, long intervalMillis) {
  /** The median of this many is not misled by a missed scrape or a staleness marker. */
  private static final int INTERVALS = 5;

  static ScrapeInterval of(SampleRun series) {
    int last = series.to - 1;
    long[] intervals = new long[Math.min(INTERVALS, last - series.from)];
    Arrays.setAll(intervals, i -> series.times[last - i] - series.times[last - i - 1]);
    Arrays.sort(intervals);
    return new ScrapeInterval(
        series.times[last], intervals.length == 0 ? 0 : intervals[(intervals.length - 1) / 2]);
  }
}
