package io.asap.server.ingest;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The times for which the upstream may have samples that never arrived here.
 *
 * @param missing ranges of the form {@code (start, end]}
 * @param abandonedThrough what is missing up to this time stays so
 */
record Gaps(ImmutableRangeSet<Long> missing, long abandonedThrough) {
  static final long BEGINNING = -2 * Span.FOREVER;

  /** Returns the gaps when nothing is known of the times up to one. */
  static Gaps through(long time) {
    return new Gaps(ImmutableRangeSet.of(Range.openClosed(BEGINNING, time)), time);
  }

  boolean touch(Interval interval) {
    return !interval.isEmpty() && missing.intersects(range(interval));
  }

  Gaps plus(Interval gap) {
    return new Gaps(missing.union(ImmutableRangeSet.of(range(gap))), abandonedThrough);
  }

  Gaps minus(Interval filled) {
    return new Gaps(missing.difference(ImmutableRangeSet.of(range(filled))), abandonedThrough);
  }

  Gaps abandonThrough(long time) {
    return new Gaps(missing, Math.max(abandonedThrough, time));
  }

  /** Returns the gaps that are yet to be filled, oldest first. */
  List<Interval> pending() {
    return missing.subRangeSet(Range.greaterThan(abandonedThrough)).asRanges().stream()
        .map(range -> new Interval(range.lowerEndpoint(), range.upperEndpoint()))
        .toList();
  }

  private static Range<Long> range(Interval interval) {
    return Range.openClosed(interval.start(), interval.end());
  }

  byte[] encode() {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * (1 + 2 * missing.asRanges().size()));
    bytes.putLong(abandonedThrough);
    missing
        .asRanges()
        .forEach(gap -> bytes.putLong(gap.lowerEndpoint()).putLong(gap.upperEndpoint()));
    return bytes.array();
  }

  static Gaps decode(byte[] encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded);
    long abandonedThrough = bytes.getLong();
    ImmutableRangeSet.Builder<Long> missing = ImmutableRangeSet.builder();
    while (bytes.hasRemaining()) {
      missing.add(Range.openClosed(bytes.getLong(), bytes.getLong()));
    }
    return new Gaps(missing.build(), abandonedThrough);
  }
}
