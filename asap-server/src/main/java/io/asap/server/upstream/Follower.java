package io.asap.server.upstream;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.SenderLabels;
import io.asap.server.ingest.WriteBatch;
import io.asap.time.Interval;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Keeps the newest samples of the plan's series in step with the upstream.
 *
 * <p>A sender only saves reads. While it delivers each series on its beat, the edge moves on by
 * that. When it pauses, or there is none, the same samples are read from the upstream: every 15
 * seconds, and whenever a request needs newer ones.
 */
public final class Follower {
  /**
   * A sample is dated when its scrape or its rule begins, and is stored at most this much later.
   */
  private static final long SETTLE_MILLIS = 60_000;

  /** A series that is overdue holds the edge back for this long. */
  private static final long OVERDUE_MILLIS = 240_000;

  /** An edge that is further behind jumps, and leaves a gap. It is well within the lateness. */
  static final long LONGEST_LAG_MILLIS = 360_000;

  /** The least lateness of a plan beside an upstream. */
  public static final long LATENESS_MILLIS = 600_000;

  /** A sender's shards are up to this far apart, which is Prometheus's batch_send_deadline. */
  private static final long SHARD_SKEW_MILLIS = 5000;

  /** An upstream has come up to this much further than its newest sample shows. */
  private static final long BETWEEN_SAMPLES_MILLIS = 5000;

  /** After this long without a write there is no sender. So often, too, a read checks on one. */
  private static final long SENDER_MILLIS = 300_000;

  /** A sender that finds the port open again has written by then. */
  private static final long FIRST_WRITE_MILLIS = 15_000;

  private static final long POLL_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** So many failures in a row are more than a series that is on its way. */
  static final int LASTING_FAILURES = 6;

  /** Prometheus has a series of it for each target, so a hole in any delivery shows here. */
  private static final SeriesSelector UP = new SeriesSelector("up", Set.of());

  final Mirror mirror;
  final SampleFetcher fetcher;
  private final UpstreamWatch watch;
  private final Ingestion ingestion;
  private final ServerOptions options;
  private final Consumer<String> log;
  private final long startedAt = System.currentTimeMillis();
  private final LoadingCache<List<Long>, Long> targetsWhole;
  private long lookedNanos = System.nanoTime() - LOOK_NANOS;
  private volatile boolean sendersDiffer;
  private long probed = FollowedSeries.NEVER;

  public Follower(Mirror mirror, ServerOptions options, Meters meters, Consumer<String> log) {
    this.mirror = mirror;
    this.watch = mirror.watch;
    this.ingestion = mirror.ingestion;
    this.options = options;
    this.log = log;
    this.fetcher = new SampleFetcher(watch, ingestion, log);
    this.targetsWhole =
        Caffeine.newBuilder()
            .maximumSize(16)
            .executor(Runnable::run)
            .build(
                key ->
                    ingestion
                        .live()
                        .wholeThrough(UP, key.get(0), key.get(1))
                        .orElse(Long.MAX_VALUE));
    meters.gauge(
        "asap_unfollowed_selectors",
        "Selectors of the plan whose series cannot be copied, so that their queries go upstream.",
        () -> (double) mirror.all().stream().filter(Follower::isGivenUp).count());
  }

  static boolean isGivenUp(FollowedSeries series) {
    FollowedSeries.Trouble trouble = series.trouble();
    return trouble != null
        && trouble.count() >= LASTING_FAILURES
        && trouble.cause().status != HttpStatus.SERVICE_UNAVAILABLE_503;
  }

  /** Returns when a read that begins now must end, if no request waits for it. */
  long deadline() {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(options.limits().queryMillis());
  }

  /** Returns whether a sender is writing, or is about to. It then chooses which series are held. */
  boolean hasSender() {
    long now = System.currentTimeMillis();
    return ingestion.delivery().map(last -> now - last.atMillis() < SENDER_MILLIS).orElse(false)
        || (now - startedAt < FIRST_WRITE_MILLIS
            && watch.settings().sends()
            && senderLabels().usable());
  }

  /** Does what is due. It rests for as long as it reads, so the upstream is idle half the time. */
  public void visitAll() throws InterruptedException {
    if (System.nanoTime() - lookedNanos >= LOOK_NANOS || watch.upstream().isFailing()) {
      lookAtUpstream();
    }
    boolean changed = false;
    long top = FollowedSeries.NEVER;
    for (FollowedSeries series : mirror.all()) {
      long behind = ingestion.newest().orElse(0) - series.edge();
      long started = System.nanoTime();
      // One that is far behind is tried often, and less so the longer no series at all is seen.
      long pause =
          behind <= LONGEST_LAG_MILLIS
              ? POLL_NANOS
              : ingestion.newest().isPresent()
                  ? RETRY_NANOS
                  : Math.min(
                      POLL_NANOS,
                      TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - startedAt) / 4);
      if (!series.isPaused() && started - series.visitedNanos >= pause) {
        top = changed ? Math.max(top, ingestion.newest().orElse(top)) : top();
        changed = true;
        series.visitedNanos = started;
        if (!settleBySender(series)) {
          tryPoll(series, top);
          TimeUnit.NANOSECONDS.sleep(System.nanoTime() - started);
        }
      }
    }
    if (changed) {
      mirror.dropParts();
      mirror.save();
    }
  }

  private void lookAtUpstream() {
    long lastLook =
        System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lookedNanos);
    SenderLabels before = senderLabels();
    watch.refreshSettings();
    SenderLabels labels = senderLabels();
    ingestion.expect(labels);
    if (!labels.equals(before) && before.usable()) {
      log.accept("the upstream's external labels have changed, so the last minutes are read again");
      Interval doubtful = new Interval(lastLook - LONGEST_LAG_MILLIS, System.currentTimeMillis());
      mirror.all().forEach(series -> series.reopen(doubtful));
      mirror.save();
    }
    lookedNanos = System.nanoTime();
    if (lookAtOldest()) {
      log.accept("the upstream has history that it did not have before");
    }
  }

  /** Learns when the upstream's samples begin, and returns whether that is earlier than it was. */
  boolean lookAtOldest() {
    boolean older = watch.refreshOldest(ingestion.newest().orElseGet(System::currentTimeMillis));
    if (older) {
      mirror.forgetVoids();
    }
    watch.save(mirror.firstTime());
    return older;
  }

  /** Returns about how far the upstream's samples have come. They need not be of the present. */
  private long top() {
    long newest = Math.max(probed, ingestion.newest().orElse(0));
    long now = System.currentTimeMillis();
    boolean isSent =
        ingestion.delivery().map(last -> now - last.atMillis() < SETTLE_MILLIS).orElse(false);
    if (now - newest > OVERDUE_MILLIS && !isSent) {
      probed = watch.newestAfter(newest + SETTLE_MILLIS).orElse(newest);
    }
    return Math.max(probed, newest);
  }

  /** Moves an edge on without a read, if a sender has delivered every sample that was due. */
  private boolean settleBySender(FollowedSeries series) {
    Ingestion.Delivery delivery = ingestion.delivery().orElse(null);
    FollowedSeries.Poll poll = series.poll;
    if (delivery == null
        || poll == null
        || System.currentTimeMillis() - delivery.atMillis() > SETTLE_MILLIS
        || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - poll.startedNanos()) > SENDER_MILLIS
        || delivery.newest() - series.edge() > LONGEST_LAG_MILLIS
        || onBeatThrough(series, Long.MAX_VALUE) < delivery.newest() - SETTLE_MILLIS / 2) {
      return false;
    }
    series.settle(delivery.newest() - SETTLE_MILLIS);
    return true;
  }

  private void tryPoll(FollowedSeries series, long top) {
    series.reading.lock();
    try {
      poll(series, top, FollowedSeries.NEVER, deadline());
    } catch (ApiException e) {
      if (watch.upstream().isFailing()) {
        throw e;
      }
    } finally {
      series.reading.unlock();
    }
  }

  private void poll(FollowedSeries series, long top, long asked, long deadlineNanos) {
    long startedNanos = System.nanoTime();
    long now = System.currentTimeMillis();
    long known = ingestion.newest().orElse(FollowedSeries.NEVER);
    // Until some sample has been seen, the top is only as good as the upstream's index.
    long firstMillis = top > known ? OVERDUE_MILLIS : SETTLE_MILLIS;
    long start = top - series.edge() > LONGEST_LAG_MILLIS ? top - firstMillis : series.edge();
    long end = Math.min(now + SETTLE_MILLIS, top + LONGEST_LAG_MILLIS);
    long seen;
    try {
      Interval times = new Interval(start, end);
      boolean mayHoldOthers =
          end >= known && (series.poll == null || ingestion.delivery().isPresent());
      List<Labels> held =
          mayHoldOthers ? ingestion.live().series(series.selector.allMatchers(), times) : List.of();
      WriteBatch batch = fetcher.fetch(series.selector, times, deadlineNanos);
      batch.anyMissing(held).ifPresent(foreign -> disown(series, foreign, start));
      seen = Math.min(Math.min(now, end), Math.max(known, batch.newest()));
      if (batch.size() > 0 && series.poll == null) {
        Backfill.fitPieces(series, batch.size(), Math.max(SETTLE_MILLIS, seen - start));
      }
      ingestion.follow(batch, hasSender());
    } catch (ApiException e) {
      report(series, e);
      throw e;
    }
    if (isGivenUp(series)) {
      log.accept(series.selector + " is followed again");
    }
    series.succeeded();
    if (seen > start) {
      if (start > series.edge() && series.edge() > FollowedSeries.NEVER) {
        log.accept(
            "%s has a gap %s; its queries go upstream until that is filled"
                .formatted(series.selector, Mirror.format(Range.closed(series.edge(), start))));
      }
      series.skipTo(start);
      series.poll =
          new FollowedSeries.Poll(seen, asked, now, startedNanos, System.nanoTime() - startedNanos);
      series.visitedNanos = startedNanos;
      if (seen - SETTLE_MILLIS > start) {
        long onBeat = ingestion.live().wholeThrough(series.selector, start, seen).orElse(seen);
        series.settle(Longs.constrainToRange(onBeat, seen - OVERDUE_MILLIS, seen - SETTLE_MILLIS));
      }
    }
  }

  /** A series that the upstream lacks shows that what is sent is not what the upstream has. */
  private void disown(FollowedSeries series, Labels foreign, long start) {
    long now = System.currentTimeMillis();
    series.reopen(new Interval(start, now));
    Ingestion.Delivery delivery = ingestion.delivery().orElse(null);
    if (delivery != null) {
      log.accept(
          "%.200s was sent, but the upstream does not have it; writes are left out from now on, and their times are read again"
              .formatted(foreign));
      sendersDiffer = true;
      ingestion.expect(senderLabels());
      mirror
          .all()
          .forEach(each -> each.reopen(new Interval(delivery.oldest() - SETTLE_MILLIS, now)));
    }
    mirror.save();
  }

  private SenderLabels senderLabels() {
    SenderLabels labels = watch.settings().senderLabels(options.replicaLabel());
    return sendersDiffer ? labels.unusable() : labels;
  }

  private void report(FollowedSeries series, ApiException cause) {
    if (series.failed(cause) == LASTING_FAILURES && !watch.upstream().isFailing()) {
      log.accept(
          "%s cannot be followed, so its queries go upstream: %s"
              .formatted(series.selector, cause.getMessage()));
    }
  }

  /**
   * Makes sure that some series have what the upstream has up to a time after their edge.
   *
   * @param anew whether to read them however fresh they are
   * @throws ApiException if they cannot be read now
   */
  void catchUp(FollowedSeries series, long time, boolean anew, long deadlineNanos) {
    if (!anew && isFresh(series, time)) {
      return;
    } else if (!Uninterruptibles.tryLockUninterruptibly(
        series.reading, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      throw ApiException.timeout("the upstream is slow to give " + series.selector);
    }
    try {
      FollowedSeries.Trouble trouble = series.trouble();
      if (trouble != null && series.isPaused()) {
        throw trouble.cause();
      } else if (time - series.edge() > LONGEST_LAG_MILLIS) {
        series.visitedNanos = System.nanoTime() - POLL_NANOS;
        throw ApiException.unavailable(
            "the newest samples of " + series.selector + " are not here yet");
      } else if (anew || !isFresh(series, time)) {
        poll(series, Math.min(time, series.edge() + LONGEST_LAG_MILLIS), time, deadlineNanos);
      }
    } finally {
      series.reading.unlock();
    }
  }

  /**
   * A read that was made some seconds after a time stays fresh for as long again. So a sample that
   * reaches the upstream late is seen after at most twice its delay.
   */
  private boolean isFresh(FollowedSeries series, long time) {
    FollowedSeries.Poll poll = series.poll;
    if (time <= series.edge()) {
      return true;
    } else if (poll == null) {
      return false;
    }
    long lasts =
        Longs.max(
            FRESH_NANOS, 2 * poll.tookNanos(), TimeUnit.MILLISECONDS.toNanos(poll.seen() - time));
    if (time <= Math.max(poll.seen(), poll.asked())
        && System.nanoTime() - poll.startedNanos() <= lasts) {
      return true;
    }
    // No rhythm tells of a series that is new, so the upstream must have been heard from as well.
    long heard =
        Math.max(
            poll.startedAt(),
            ingestion
                .delivery()
                .map(last -> last.newest() - SHARD_SKEW_MILLIS)
                .orElse(poll.seen()));
    return time <= heard && onBeatThrough(series, time) >= time;
  }

  /** Returns how far no series lacks a sample. What is known suffices if it reaches a time. */
  private long onBeatThrough(FollowedSeries series, long enough) {
    long verified = requireNonNull(series.poll).seen();
    long edge = series.edge();
    long newest = ingestion.newest().orElseThrow();
    long rewrites = series.rewrites.get();
    List<Object> version = List.of(rewrites, verified, edge, newest);
    FollowedSeries.Rhythm known = series.rhythm;
    if (known == null
        || !known.version().get(0).equals(rewrites)
        || (known.wholeThrough() < enough && !known.version().equals(version))) {
      // With no series to tell by, a sender's silence means nothing: it may withhold them.
      long whole =
          ingestion
              .live()
              .wholeThrough(series.selector, edge, verified)
              .orElse(verified + BETWEEN_SAMPLES_MILLIS);
      if (whole > verified && ingestion.delivery().isPresent()) {
        long second = Math.floorDiv(edge, 1000) * 1000;
        whole =
            Math.min(
                whole, Math.max(verified, targetsWhole.get(List.of(second, verified, newest))));
      }
      known = new FollowedSeries.Rhythm(whole, version);
      series.rhythm = known;
    }
    return known.wholeThrough();
  }
}
