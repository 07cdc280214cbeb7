package io.asap.server.upstream;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import io.asap.server.api.ApiException;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Some series that the plan reads, and which of their times are held whole. Thread-safe.
 *
 * <pre>
 *   ----- gap -----]========(-gap-]==========|..............
 *                                          edge           now
 * </pre>
 *
 * <p>Up to the edge, all that is no gap is final. After it the upstream may still get samples, so
 * what is held counts only while the {@linkplain Poll last read} is fresh.
 */
final class FollowedSeries {
  static final long NEVER = -2 * Span.FOREVER;

  /** With more, the oldest are joined. */
  private static final int MOST_GAPS = 64;

  private static final long LONGEST_PAUSE_SECONDS = 16;

  private static final long LONGEST_FILL_PAUSE_SECONDS = 300;

  final SeriesSelector selector;

  /** Held while the upstream is read for these series, so that an older reply undoes no newer. */
  final ReentrantLock reading = new ReentrantLock(true);

  /** How far back the plan reads them. */
  volatile long reachMillis;

  /** How much of their history is asked for at once. */
  volatile long pieceMillis = 300_000;

  volatile @Nullable Poll poll;
  volatile @Nullable Rhythm rhythm;

  /** When the edge was last looked at. */
  volatile long visitedNanos = System.nanoTime() - TimeUnit.HOURS.toNanos(1);

  /** Counts the replacements of history, each of which may have changed the rhythm. */
  final AtomicLong rewrites = new AtomicLong();

  private final RangeSet<Long> gaps = TreeRangeSet.create();
  private final RangeSet<Long> reopened = TreeRangeSet.create();
  private int fillFailures;
  private long fillRetryNanos;
  private volatile long edge = NEVER;
  private volatile @Nullable Trouble trouble;

  /**
   * A read of the newest samples.
   *
   * @param seen how far the upstream's samples had come
   * @param asked the time for which a request had it made
   */
  record Poll(long seen, long asked, long startedAt, long startedNanos, long tookNanos) {}

  /** How far no series lacks a sample that was due, as of a version of what is held. */
  record Rhythm(long wholeThrough, List<Object> version) {}

  /** The last of some failures in a row, and when to try again. */
  record Trouble(ApiException cause, int count, long retryNanos) {}

  FollowedSeries(SeriesSelector selector) {
    this.selector = selector;
  }

  /** Returns some of these series, which are whole where these are. */
  synchronized FollowedSeries part(SeriesSelector narrower) {
    FollowedSeries part = new FollowedSeries(narrower);
    part.settle(edge);
    gaps.asRanges()
        .forEach(gap -> part.reopen(new Interval(gap.lowerEndpoint(), gap.upperEndpoint())));
    return part;
  }

  long edge() {
    return edge;
  }

  /** Moves the edge on, over times that are whole. */
  synchronized void settle(long time) {
    edge = Math.max(edge, time);
  }

  /** Moves the edge on, over times that were not read. */
  synchronized void skipTo(long time) {
    if (time > edge) {
      reopen(new Interval(edge, time));
      edge = time;
    }
  }

  /** Notes that what is held of some times cannot be trusted. */
  synchronized void reopen(Interval times) {
    if (!times.isEmpty()) {
      gaps.add(range(times));
      reopened.add(range(times));
      if (gaps.asRanges().size() > MOST_GAPS) {
        Iterator<Range<Long>> oldest = gaps.asRanges().iterator();
        gaps.add(oldest.next().span(oldest.next()));
      }
      if (reopened.asRanges().size() > MOST_GAPS) {
        reopened.add(reopened.span());
      }
    }
  }

  /** Notes that a gap is about to be read. What is reopened from now on stays so. */
  synchronized void beginFill() {
    reopened.clear();
  }

  synchronized void filled(Interval times) {
    fillFailures = 0;
    gaps.remove(range(times));
    gaps.addAll(reopened.subRangeSet(range(times)));
  }

  synchronized RangeSet<Long> gapsIn(Interval times) {
    return times.isEmpty()
        ? TreeRangeSet.create()
        : TreeRangeSet.create(gaps.subRangeSet(range(times)));
  }

  /** Returns the time before which nothing was ever whole. */
  synchronized long origin() {
    Range<Long> first = gaps.rangeContaining(NEVER + 1);
    return first == null ? Long.MAX_VALUE : first.upperEndpoint();
  }

  static Range<Long> range(Interval times) {
    return Range.openClosed(times.start(), times.end());
  }

  @Nullable Trouble trouble() {
    return trouble;
  }

  boolean isPaused() {
    Trouble last = trouble;
    return last != null && System.nanoTime() < last.retryNanos;
  }

  /** Notes a failure, and returns how many there have been in a row. */
  synchronized int failed(ApiException cause) {
    Trouble last = trouble;
    int count = last == null ? 1 : last.count + 1;
    // An upstream that is down costs nothing to ask, and one that is back should be used at once.
    long pause =
        cause.status == HttpStatus.SERVICE_UNAVAILABLE_503
            ? 1
            : Math.min(LONGEST_PAUSE_SECONDS, 1L << Math.min(count / 2, 30));
    trouble = new Trouble(cause, count, System.nanoTime() + TimeUnit.SECONDS.toNanos(pause));
    return count;
  }

  /** Notes that a gap cannot be filled now, and returns whether the last try went better. */
  synchronized boolean failedToFill() {
    boolean first = fillFailures++ == 0;
    fillRetryNanos =
        System.nanoTime()
            + TimeUnit.SECONDS.toNanos(
                Math.min(LONGEST_FILL_PAUSE_SECONDS, (long) fillFailures * fillFailures));
    return first;
  }

  synchronized boolean isFillPaused() {
    return fillFailures > 0 && System.nanoTime() < fillRetryNanos;
  }

  void succeeded() {
    trouble = null;
  }

  synchronized void write(Encoder out) {
    out.writeString(selector.metric());
    out.writeEach(
        selector.matchers(),
        matcher ->
            List.of(matcher.name(), matcher.operator(), matcher.text()).forEach(out::writeString));
    out.writeLong(edge);
    out.writeEach(
        gaps.asRanges(),
        gap -> {
          out.writeLong(gap.lowerEndpoint());
          out.writeLong(gap.upperEndpoint());
        });
  }

  static FollowedSeries read(Decoder in) {
    String metric = in.readString();
    Set<LabelMatcher> matchers = new LinkedHashSet<>();
    in.readEach(
        () -> matchers.add(new LabelMatcher(in.readString(), in.readString(), in.readString())));
    FollowedSeries series = new FollowedSeries(new SeriesSelector(metric, matchers));
    series.settle(in.readLong());
    in.readEach(() -> series.reopen(new Interval(in.readLong(), in.readLong())));
    return series;
  }
}
