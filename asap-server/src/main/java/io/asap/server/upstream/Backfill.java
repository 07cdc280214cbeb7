package io.asap.server.upstream;

import io.asap.server.api.ApiException;
import io.asap.server.api.Reply;
import io.asap.server.ingest.Completeness;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.time.Interval;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpStatus;

/** Fills gaps from the upstream's remote read API, oldest first, in pieces that fit the limits. */
public final class Backfill implements Runnable {
  private static final long SHORTEST_MILLIS = 1000;
  private static final long LONGEST_MILLIS = 7_200_000;

  /** A smaller response lets the next piece be twice as long. */
  private static final int SMALL_BYTES = 256 << 10;

  /** Nothing is evicted while a gap waits, so it cannot wait for ever. */
  private static final long PATIENCE_NANOS = TimeUnit.HOURS.toNanos(1);

  private final Ingestion ingestion;
  private final Completeness completeness;
  private final Upstream upstream;
  private final Consumer<String> log;
  private long pieceMillis = 120_000;
  private long progressedAt = System.nanoTime();
  private boolean failing;

  public Backfill(Ingestion ingestion, Upstream upstream, Consumer<String> log) {
    this.ingestion = ingestion;
    this.completeness = ingestion.completeness().orElseThrow();
    this.upstream = upstream;
    this.log = log;
  }

  /** Fills what it can now. After a failure, the next run goes on from the same place. */
  @Override
  public void run() {
    try {
      do {
        progressedAt = failing ? progressedAt : System.nanoTime();
      } while (step());
    } catch (RuntimeException e) {
      if (!failing && !Thread.currentThread().isInterrupted()) {
        log.accept("the backfill waits: " + e.getMessage());
      }
      failing = true;
    }
  }

  private boolean step() {
    List<Interval> pending = completeness.pending();
    if (pending.isEmpty()) {
      failing = false;
      return false;
    } else if (System.nanoTime() - progressedAt > PATIENCE_NANOS) {
      ingestion.abandonGaps("it has failed for an hour");
      return true;
    }
    Interval gap = pending.get(0);
    Interval piece = new Interval(gap.start(), Math.min(gap.end(), gap.start() + pieceMillis));
    try {
      fill(piece);
    } catch (ApiException e) {
      // Prometheus gives a 400 for a read over its limit of samples.
      boolean tooMuch = HttpStatus.isClientError(e.status) || e.type.equals("timeout");
      if (!tooMuch || pieceMillis <= SHORTEST_MILLIS) {
        throw e;
      }
      pieceMillis /= 2;
    }
    return true;
  }

  private void fill(Interval piece) {
    Reply reply = upstream.read(RemoteProtocol.readRequest(piece, completeness.metricsFor(piece)));
    String answer = "the upstream answers a remote read with status " + reply.status();
    switch (reply.status()) {
      case HttpStatus.OK_200 -> {
        ingestion.fill(piece, reply.body());
        failing = false;
        if (reply.body().length < SMALL_BYTES) {
          pieceMillis = Math.min(LONGEST_MILLIS, 2 * pieceMillis);
        }
      }
      case HttpStatus.NOT_FOUND_404,
          HttpStatus.METHOD_NOT_ALLOWED_405,
          HttpStatus.NOT_IMPLEMENTED_501 ->
          ingestion.abandonGaps(answer);
      case HttpStatus.BAD_REQUEST_400 -> throw ApiException.badData(answer);
      default -> throw ApiException.unavailable(answer);
    }
  }
}
