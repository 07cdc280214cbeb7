package io.asap.server.upstream;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.primitives.Longs;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.WriteBatch;
import io.asap.time.Interval;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Fills gaps from the upstream, the newest first, so that short queries are the first to be served.
 */
public final class Backfill {
  /** The samples in a piece. Writes wait while it is applied, for some hundredths of a second. */
  private static final double PIECE_SAMPLES = 300_000;

  private static final long SHORTEST_MILLIS = 1000;
  private static final long LONGEST_MILLIS = Duration.ofDays(1).toMillis();
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Follower follower;
  private final Mirror mirror;
  private final Ingestion ingestion;
  private final Consumer<String> log;
  private long lookedNanos = System.nanoTime() - LOOK_NANOS;

  /** A shorter backfill is the mending of a late sample, which is not worth two lines. */
  private static final long NOTABLE_MILLIS = 10_000;

  /** The samples read since the present backfill began, or -1 if none has been announced. */
  private long samples = -1;

  public Backfill(Follower follower, Meters meters, Consumer<String> log) {
    this.follower = follower;
    this.mirror = follower.mirror;
    this.ingestion = mirror.ingestion;
    this.log = log;
    meters.gauge(
        "asap_backfill_pending_seconds",
        "The most time that any series waits to have filled from the upstream.",
        () -> mirror.all().stream().mapToLong(this::pendingMillis).max().orElse(0) / 1e3);
  }

  private long pendingMillis(FollowedSeries series) {
    if (Follower.isGivenUp(series)) {
      return 0;
    }
    long behind = ingestion.newest().orElse(0) - series.edge();
    return behind > Follower.LONGEST_LAG_MILLIS
        ? Math.min(behind, series.reachMillis)
        : mirror.wanted(series).asRanges().stream()
            .mapToLong(gap -> gap.upperEndpoint() - gap.lowerEndpoint())
            .sum();
  }

  /** Sizes the pieces of some series by how many samples they had in some time. */
  static void fitPieces(FollowedSeries series, int samples, long millis) {
    long fitting = (long) (millis * PIECE_SAMPLES / Math.max(1, samples));
    series.pieceMillis =
        Longs.constrainToRange(
            samples == 0 ? 4 * millis : fitting, SHORTEST_MILLIS, LONGEST_MILLIS);
  }

  /** Fills what it can now. It rests for as long as it reads. */
  public void fillAll() throws InterruptedException {
    boolean filled;
    do {
      filled = false;
      for (FollowedSeries series : mirror.all()) {
        if (series.edge() > FollowedSeries.NEVER
            && !series.isPaused()
            && !series.isFillPaused()
            && !mirror.wanted(series).isEmpty()) {
          long started = System.nanoTime();
          filled |= tryStep(series);
          TimeUnit.NANOSECONDS.sleep(System.nanoTime() - started);
        }
      }
      if (filled) {
        mirror.save();
      }
    } while (filled);
    if (samples >= 0 && mirror.all().stream().allMatch(series -> pendingMillis(series) == 0)) {
      log.accept("the backfill is done, after %,d samples".formatted(samples));
      samples = -1;
    }
  }

  private boolean tryStep(FollowedSeries series) {
    try {
      // Its retention moves on, and what it has lost by that must not be erased here.
      if (System.nanoTime() - lookedNanos >= LOOK_NANOS) {
        follower.lookAtOldest();
        lookedNanos = System.nanoTime();
      }
      series.beginFill();
      RangeSet<Long> wanted = mirror.wanted(series);
      if (!wanted.isEmpty()) {
        step(series, wanted.asDescendingSetOfRanges().iterator().next());
      }
      return true;
    } catch (ApiException e) {
      boolean tooMuch = e.status == HttpStatus.PAYLOAD_TOO_LARGE_413 || e.type.equals("timeout");
      if (tooMuch && series.pieceMillis > SHORTEST_MILLIS) {
        series.pieceMillis = Math.max(SHORTEST_MILLIS, series.pieceMillis / 4);
        return true;
      } else if (mirror.watch.upstream().isFailing()) {
        throw e;
      } else if (series.failedToFill()) {
        log.accept("the backfill of %s waits: %s".formatted(series.selector, e.getMessage()));
      }
      return false;
    }
  }

  private void step(FollowedSeries series, Range<Long> gap) {
    if (samples < 0 && gap.upperEndpoint() - gap.lowerEndpoint() >= NOTABLE_MILLIS) {
      log.accept("a backfill begins, with %s %s".formatted(series.selector, Mirror.format(gap)));
      samples = 0;
    }
    HistoryEditor history = ingestion.live().history();
    long end = gap.upperEndpoint();
    long length =
        Math.max(
            series.pieceMillis,
            4 * history.marginMillis(series.selector, end - series.pieceMillis));
    Interval wanted = new Interval(Math.max(gap.lowerEndpoint(), end - length), end);
    if (!mirror.watch.hasSamples(wanted.start() + 1, wanted.end())) {
      mirror.addVoid(wanted);
      fitPieces(series, 0, length);
      return;
    }
    long margin = history.marginMillis(series.selector, wanted.start());
    Interval replaced =
        new Interval(
            wanted.start() - margin,
            Math.max(end, Math.min(end + margin, System.currentTimeMillis())));
    try (Ingestion.Rewrite rewrite = ingestion.rewrite(series.selector)) {
      for (long through = replaced.end(); through > replaced.start(); ) {
        Interval piece =
            new Interval(Math.max(replaced.start(), through - series.pieceMillis), through);
        replace(series, rewrite, piece);
        through = piece.start();
      }
      if (rewrite.finish(replaced, wanted)) {
        series.filled(wanted);
      }
    }
  }

  private void replace(FollowedSeries series, Ingestion.Rewrite rewrite, Interval piece) {
    boolean isRecent = piece.end() > series.edge();
    if (isRecent) {
      series.reading.lock();
    }
    try {
      WriteBatch batch = follower.fetcher.fetch(series.selector, piece, follower.deadline());
      int size = batch.size();
      rewrite.replace(piece, batch, follower.hasSender());
      samples += samples < 0 ? 0 : size;
      if (size > PIECE_SAMPLES || piece.end() - piece.start() >= series.pieceMillis) {
        fitPieces(series, size, piece.end() - piece.start());
      }
    } finally {
      if (isRecent) {
        series.rewrites.incrementAndGet();
        series.reading.unlock();
      }
    }
  }
}
