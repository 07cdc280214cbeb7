package io.asap.server.ingest;

import io.asap.server.api.ApiException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Holds what a runtime keeps in memory to {@code --max-state}. Not thread-safe. */
final class StateBudget {
  private static final long MEASURE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Generous guesses, which only decide when memory is measured next. */
  private static final long SAMPLE_BYTES = 32;

  private static final long SERIES_BYTES = 2048;

  private final long limitBytes;
  private final LongSupplier meter;
  private long measuredBytes;
  private long measuredAt = System.nanoTime() - MEASURE_NANOS;
  private long addedBytes;

  /** How far event time was moved for want of room. */
  private long evictedTo = SentSeries.BEGINNING;

  /** When a write last found no room, or null if one has been taken since. */
  private @Nullable Long refusedAt;

  StateBudget(long limitBytes, LongSupplier meter) {
    this.limitBytes = limitBytes;
    this.meter = meter;
  }

  void added(int samples, int series) {
    addedBytes += SAMPLE_BYTES * samples + SERIES_BYTES * series;
  }

  /** Returns whether no more than a share of the limit is taken. */
  boolean isWithin(double share) {
    if (measuredBytes + addedBytes > share * limitBytes
        || System.nanoTime() - measuredAt >= MEASURE_NANOS) {
      measuredBytes = meter.getAsLong();
      measuredAt = System.nanoTime();
      addedBytes = 0;
    }
    return measuredBytes <= share * limitBytes;
  }

  /**
   * Refuses a batch for which there is no room, even after event time has moved on: to just before
   * the batch, and at the pace of the clock for as long as writes are refused, because a sender
   * repeats one batch until it is taken.
   */
  void check(WriteBatch batch, long newest, LongConsumer advance) {
    if (!isWithin(1) && newest > SentSeries.BEGINNING) {
      long nanos = System.nanoTime();
      long waited = refusedAt == null ? 0 : TimeUnit.NANOSECONDS.toMillis(nanos - refusedAt);
      refusedAt = nanos;
      long now = System.currentTimeMillis();
      long next = batch.oldest();
      long time = Math.max(newest, evictedTo) + waited;
      evictedTo = Math.min(now, time < next && next <= now ? next - 1 : time);
      advance.accept(evictedTo);
    }
    if (measuredBytes > limitBytes && !isWithin(1)) {
      throw ApiException.unavailable(
          ("the states take %d bytes, over the limit of %d; wait for old samples to expire, or"
                  + " restart with a larger --max-state and heap, or with --drop-retired and"
                  + " fewer long queries or a shorter 'raw_retention'")
              .formatted(measuredBytes, limitBytes));
    }
    refusedAt = null;
  }
}
