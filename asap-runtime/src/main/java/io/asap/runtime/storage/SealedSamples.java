package io.asap.runtime.storage;

import io.asap.runtime.batch.SampleRun;
import org.jspecify.annotations.Nullable;

/**
 * Where the sealed samples of a series lie.
 *
 * @param oldest none of them is older
 * @param newest none of them is newer, and all that the series has in memory are
 */
record SealedSamples(PageList pages, int slot, long oldest, long newest) {
  /** Returns the samples of a slot, or null if their times leave room for none. */
  static @Nullable SealedSamples of(PageList pages, int slot, long oldest, long newest) {
    long first = Math.max(oldest, pages.first());
    return first > newest ? null : new SealedSamples(pages, slot, first, newest);
  }

  /** Puts those in {@code (start, end]} in an empty run, with some around them. */
  void unpack(long start, long end, SampleRun into) {
    if (start < newest && oldest <= end) {
      pages.unpack(slot, Math.max(start, oldest - 1), Math.min(end, newest), into);
    }
  }

  /** Returns a run of the newest one up to a time, which is empty if there is none. */
  SampleRun floor(long time) {
    long end = Math.min(time, newest);
    SampleRun run = new SampleRun();
    for (long start = end; run.to == 0 && start >= oldest; ) {
      start = Math.max(oldest - 1, start - (end - start) - 1);
      unpack(start, end, run);
      int to = run.after(end);
      // One that only shares a chunk with the times searched may not be the newest.
      run.to = to > 0 && run.times[to - 1] > start ? to : 0;
    }
    run.from = Math.max(0, run.to - 1);
    return run;
  }
}
