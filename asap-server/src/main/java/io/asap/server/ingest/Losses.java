package io.asap.server.ingest;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import io.asap.time.Interval;
import java.util.List;
import java.util.function.Consumer;

/**
 * The times of samples that were sent but could not be taken, so that no answer over them passes
 * for whole. One thread at a time may change it, and any may ask.
 */
public final class Losses {
  public static final String WARNING =
      "samples at the times that this query reads were refused, as too late or beyond"
          + " --max-series, so the answer may be incomplete";

  /** Beyond this many ranges the oldest are joined, which can only warn too often. */
  private static final int MAX_RANGES = 256;

  private final Consumer<byte[]> saver;
  private volatile Gaps lost;

  /**
   * Starts with what was saved before, which is empty at first.
   *
   * @param saver is given each change
   */
  Losses(byte[] saved, Consumer<byte[]> saver) {
    this.lost =
        saved.length == 0 ? new Gaps(ImmutableRangeSet.of(), Gaps.BEGINNING) : Gaps.decode(saved);
    this.saver = saver;
  }

  void add(Range<Long> times) {
    Gaps more = lost.plus(new Interval(times.lowerEndpoint() - 1, times.upperEndpoint()));
    List<Interval> ranges = more.pending();
    if (ranges.size() > MAX_RANGES) {
      more = more.plus(new Interval(ranges.get(0).start(), ranges.get(1).end()));
    }
    lost = more;
    saver.accept(more.encode());
  }

  /** Returns whether some evaluations read a time at which samples were lost. */
  public boolean touch(Footprint footprint, long first, long last) {
    return footprint.intervals(first, last).stream().anyMatch(lost::touch);
  }
}
