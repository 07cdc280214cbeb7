package io.asap.server.ingest;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import io.asap.time.Interval;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The times of samples that were sent but are not held, so that no answer over them passes for
 * whole. One thread at a time may change it, and any may ask.
 */
public final class Losses {
  public static final String WARNING =
      "samples at the times that this query reads were refused or lost, so the answer may be"
          + " incomplete; the logs of this server and of its senders say why";

  private static final String LOST = "losses";
  private static final String HELD_UP = "held up";
  private static final long NOT_HELD_UP = Long.MAX_VALUE;

  /** Beyond this many ranges the oldest are joined, which can only warn too often. */
  private static final int MAX_RANGES = 256;

  private final Storage storage;
  private final long gapMillis;
  private volatile Gaps lost;

  /** The time of the oldest sample that a sender has been told to send again. */
  private volatile long heldUpFrom;

  private boolean announced;

  Losses(Storage storage, long gapMillis) {
    this.storage = storage;
    this.gapMillis = gapMillis;
    this.lost =
        storage
            .get(LOST)
            .map(Gaps::decode)
            .orElse(new Gaps(ImmutableRangeSet.of(), Gaps.BEGINNING));
    this.heldUpFrom = storage.get(HELD_UP).map(Longs::fromByteArray).orElse(NOT_HELD_UP);
  }

  void add(Range<Long> times) {
    Gaps more = lost.plus(new Interval(times.lowerEndpoint() - 1, times.upperEndpoint()));
    List<Interval> ranges = more.pending();
    if (ranges.size() > MAX_RANGES) {
      more = more.plus(new Interval(ranges.get(0).start(), ranges.get(1).end()));
    }
    lost = more;
    storage.put(LOST, more.encode());
  }

  /** Notes that the samples from a time on must wait, and returns whether none had to before. */
  boolean holdUp(long time) {
    if (time < heldUpFrom) {
      heldUpFrom = time;
      try {
        storage.put(HELD_UP, Longs.toByteArray(time));
      } catch (UncheckedIOException e) {
        // The folder saves it once it can be written again.
      }
    }
    boolean first = !announced;
    announced = true;
    return first;
  }

  /** Notes that a batch was taken, and returns whether the one before had to wait. */
  boolean resume(WriteBatch batch) {
    if (heldUpFrom != NOT_HELD_UP) {
      long oldest = batch.oldest();
      // A sender repeats the batch that had to wait, unless it has given that up.
      if (oldest > heldUpFrom + gapMillis) {
        add(Range.closed(heldUpFrom, oldest - 1));
      }
      heldUpFrom = NOT_HELD_UP;
      storage.put(HELD_UP, Longs.toByteArray(NOT_HELD_UP));
    }
    boolean waited = announced;
    announced = false;
    return waited;
  }

  /** Returns whether some evaluations read a time whose samples are lost, or have to wait. */
  public boolean touch(SamplesRead footprint, long first, long last) {
    if (heldUpFrom == NOT_HELD_UP && lost.missing().isEmpty()) {
      return false;
    }
    return footprint.intervals(first, last).stream()
        .anyMatch(read -> read.end() >= heldUpFrom || lost.touch(read));
  }
}
