package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.Ingested;
import io.asap.runtime.PlanRuntime;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import io.asap.server.api.ServerOptions;
import io.asap.store.DataFolder;
import io.asap.time.Interval;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches of samples. Requests are decoded side by side. One at a time is then admitted,
 * logged and applied, and moves event time on. Those that are done wait for the disk together.
 *
 * <p>While a gap waits to be filled, event time stays at its start. The runtime then evicts nothing
 * and takes the gap's samples behind the live ones.
 */
public final class Ingestion implements AutoCloseable {
  private static final String GAPS = "gaps";
  private static final long WAIT_SECONDS = 10;
  private static final long MEASURE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Generous guesses, which only decide when memory is measured next. */
  private static final long SAMPLE_BYTES = 32;

  private static final long SERIES_BYTES = 2048;

  /** A larger request is rare, and its buffers are not kept for the next. */
  private static final int USUAL_REQUEST_BYTES = 4 << 20;

  private final ReentrantLock lock = new ReentrantLock();

  /** As many requests are decoded at once as fit in the limit of one. */
  private final Semaphore decodedBytes;

  private final Queue<WriteBatch> spareBatches = new ArrayBlockingQueue<>(4);
  private final LiveWorkload live;
  private final ServerOptions.Limits limits;
  private final Meters meters;
  private final Consumer<String> log;
  private final SeriesDictionary dictionary;
  private final Admission admission;
  private final Storage storage;
  private final @Nullable Completeness completeness;
  private final Losses losses;
  private volatile @Nullable Throwable damage;
  private volatile Runnable onDamage = () -> {};
  private volatile long newest;
  private volatile int activeSeries;
  private long measuredBytes;
  private long measuredAt = System.nanoTime() - MEASURE_NANOS;
  private long addedBytes;

  /** How far event time was moved for want of room. */
  private long evictedTo = Gaps.BEGINNING;

  /** When a write last found no room, or null if one has been taken since. */
  private @Nullable Long refusedAt;

  private boolean closed;

  public Ingestion(LiveWorkload live, ServerOptions options, Meters meters, Consumer<String> log) {
    RemoteProtocol.loadSnappy();
    this.live = live;
    this.limits = options.limits();
    this.decodedBytes = new Semaphore(limits.decompressedBytes(), true);
    this.meters = meters;
    this.log = log;
    this.dictionary = new SeriesDictionary(options.externalLabels(), options.replicaLabel());
    this.admission = new Admission(dictionary, options);
    live.write(
        runtime -> {
          runtime.keepGapsOpen();
          return runtime;
        });
    this.storage =
        new Storage(
            options.dataFolder(),
            live,
            dictionary,
            (batch, time) -> live.write(runtime -> apply(runtime, batch, time, new WriteResult())),
            log);
    try {
      newest = storage.newest();
      live.write(
          runtime -> {
            runtime.forEachPace((series, pace) -> admission.restore(series, pace, newest));
            return runtime;
          });
      activeSeries = admission.activeSeries();
      this.losses = new Losses(storage, options.gapMillis());
      this.completeness = followGaps(options);
      storage.loss().ifPresent(this::report);
      storage.sync();
    } catch (RuntimeException | Error e) {
      storage.close(false);
      throw e;
    }
    addGauges();
  }

  private @Nullable Completeness followGaps(ServerOptions options) {
    if (options.upstream() == null) {
      // Gaps are not followed now, so what an earlier run knew of them must not be trusted later.
      storage.put(GAPS, new byte[0]);
      return null;
    }
    byte[] saved = storage.get(GAPS).orElse(new byte[0]);
    Gaps gaps = saved.length == 0 ? Gaps.through(newest) : Gaps.decode(saved);
    return new Completeness(
        live.plan(), options, gaps, newest, changed -> storage.put(GAPS, changed.encode()));
  }

  private void report(DataFolder.Loss loss) {
    long from = Math.max(Gaps.BEGINNING + 1, newest - live.plan().deployment().latenessMillis());
    losses.add(Range.closed(from, Math.max(from, loss.time())));
    log.accept(
        ("the data folder's log is damaged, and is read up to its last whole record; acknowledged"
                + " writes lost: %d, with samples up to %s; answers over their times warn")
            .formatted(loss.records(), Instant.ofEpochMilli(loss.time())));
  }

  /** Returns what has arrived whole, if there is an upstream to turn to for the rest. */
  public Optional<Completeness> completeness() {
    return Optional.ofNullable(completeness);
  }

  public Losses losses() {
    return losses;
  }

  /**
   * Returns the fault that has stopped a write half way, once there is one. From then on the
   * runtime must not be read or saved. The data folder is sound, and has that write whole.
   */
  public Optional<Throwable> damage() {
    return Optional.ofNullable(damage);
  }

  public void onDamage(Runnable listener) {
    onDamage = listener;
  }

  /** Takes a remote write request, and returns once it is on the disk. */
  public WriteResult write(byte[] request) {
    int bytes = RemoteProtocol.decompressedBytes(request, limits.decompressedBytes());
    await(() -> decodedBytes.tryAcquire(bytes, WAIT_SECONDS, TimeUnit.SECONDS));
    WriteResult tally;
    try {
      WriteBatch spare = spareBatches.poll();
      WriteBatch batch = spare == null ? new WriteBatch() : spare;
      RemoteProtocol.readWriteRequest(request, limits.decompressedBytes(), dictionary, batch);
      tally = exclusively(() -> writeOrHoldUp(batch));
      if (batch.messageBytes() <= USUAL_REQUEST_BYTES) {
        spareBatches.offer(batch);
      }
    } finally {
      decodedBytes.release(bytes);
    }
    try {
      storage.sync();
    } catch (UncheckedIOException e) {
      throw ApiException.unavailable(requireNonNull(e.getMessage()));
    }
    tally.report(meters);
    return tally;
  }

  private WriteResult writeOrHoldUp(WriteBatch batch) {
    try {
      storage.repair();
      checkRoom(batch);
      return write(batch);
    } catch (ApiException | UncheckedIOException e) {
      if (losses.holdUp(batch.oldest())) {
        log.accept("writes are refused: " + e.getMessage());
      }
      throw e;
    }
  }

  private WriteResult write(WriteBatch batch) {
    WriteResult tally = new WriteResult();
    long now = System.currentTimeMillis();
    boolean logged = false;
    long time;
    try {
      admission.filter(batch, now, true, tally);
      // A clock that runs ahead must not evict the samples of the senders that are on time.
      time = Math.max(newest, Math.min(now, batch.newest()));
      if (batch.size > 0) {
        completeness().ifPresent(known -> known.expect(batch, time));
        storage.append(batch, new Journal.Times(eventTimeAt(time), time));
      }
      logged = true;
    } finally {
      if (!logged) {
        admission.takeBack();
      }
    }
    if (batch.size > 0) {
      applyLogged(batch, eventTimeAt(time), tally);
      completeness().ifPresent(known -> known.arrived(time));
      newest = time;
      if (losses.resume(batch)) {
        log.accept("writes are taken again");
      }
    }
    tally.lost().ifPresent(losses::add);
    completeness().ifPresent(known -> tally.lost().ifPresent(known::refused));
    admission.sweep(newest);
    addedBytes += SERIES_BYTES * Math.max(0, admission.activeSeries() - activeSeries);
    activeSeries = admission.activeSeries();
    storage.checkpointIfDue();
    return tally;
  }

  /** Takes the upstream's response to a remote read of part of a gap. */
  public void fill(Interval interval, byte[] response) {
    WriteBatch batch = new WriteBatch();
    RemoteProtocol.readReadResponse(response, limits.decompressedBytes(), dictionary, batch);
    exclusively(
        () -> {
          storage.repair();
          checkRoom(batch);
          WriteResult tally = new WriteResult();
          admission.filter(batch, System.currentTimeMillis(), false, tally);
          addedBytes += SERIES_BYTES * batch.runs;
          take(batch, Math.max(newest, interval.end()), tally);
          // The gap may have been given up, and event time moved on, while this was fetched.
          Completeness known = completeness().orElseThrow();
          tally.lost().ifPresentOrElse(known::refused, () -> known.filled(interval));
          tally.report(meters);
          storage.checkpointIfDue();
          return tally;
        });
  }

  /** Stops waiting for the gaps known so far, so that event time moves on. */
  public void abandonGaps(String reason) {
    exclusively(
        () -> {
          storage.repair();
          completeness().orElseThrow().abandon();
          if (newest > Gaps.BEGINNING) {
            take(new WriteBatch(), newest, new WriteResult());
          }
          log.accept("the backfill is given up, and its windows stay with the upstream: " + reason);
          return true;
        });
  }

  private interface Wait {
    boolean succeeds() throws InterruptedException;
  }

  private static void await(Wait wait) {
    try {
      if (!wait.succeeds()) {
        throw ApiException.unavailable("too many writes are waiting; send it again");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiException.unavailable("the server is stopping");
    }
  }

  private <T> T exclusively(Supplier<T> action) {
    await(() -> lock.tryLock(WAIT_SECONDS, TimeUnit.SECONDS));
    try {
      if (closed || damage != null) {
        throw ApiException.unavailable("the server is stopping or starting again");
      }
      return action.get();
    } catch (UncheckedIOException e) {
      throw ApiException.unavailable(requireNonNull(e.getMessage()));
    } finally {
      lock.unlock();
    }
  }

  private List<Interval> pending() {
    return completeness == null ? List.of() : completeness.pending();
  }

  private void checkRoom(WriteBatch batch) {
    if (measuredBytes + addedBytes > limits.stateBytes()
        || System.nanoTime() - measuredAt >= MEASURE_NANOS) {
      measure();
    }
    if (measuredBytes > limits.stateBytes() && !pending().isEmpty()) {
      abandonGaps("memory is short");
      measure();
    }
    if (measuredBytes > limits.stateBytes() && newest > Gaps.BEGINNING) {
      evictBefore(batch);
      measure();
    }
    if (measuredBytes > limits.stateBytes()) {
      throw ApiException.unavailable(
          ("the states take %d bytes, over the limit of %d; wait for old samples to expire, or"
                  + " restart with a larger --max-state and heap, or with --drop-retired and"
                  + " fewer long queries or a shorter 'raw_retention'")
              .formatted(measuredBytes, limits.stateBytes()));
    }
    refusedAt = null;
  }

  /**
   * Moves event time on without taking a batch: to just before it, and at the pace of the clock for
   * as long as writes are refused, because a sender repeats one batch until it is taken.
   */
  private void evictBefore(WriteBatch batch) {
    long nanos = System.nanoTime();
    long waited = refusedAt == null ? 0 : TimeUnit.NANOSECONDS.toMillis(nanos - refusedAt);
    refusedAt = nanos;
    long now = System.currentTimeMillis();
    long next = batch.oldest();
    long time = Math.max(newest, evictedTo) + waited;
    evictedTo = Math.min(now, time < next && next <= now ? next - 1 : time);
    take(new WriteBatch(), evictedTo, new WriteResult());
  }

  private void measure() {
    measuredBytes = live.write(PlanRuntime::bytes);
    measuredAt = System.nanoTime();
    addedBytes = 0;
  }

  private long eventTimeAt(long time) {
    List<Interval> pending = pending();
    return pending.isEmpty() ? time : Math.min(time, pending.get(0).start());
  }

  /** Logs and applies a batch that is no write. */
  private void take(WriteBatch batch, long time, WriteResult tally) {
    storage.append(batch, new Journal.Times(eventTimeAt(time), newest));
    applyLogged(batch, eventTimeAt(time), tally);
  }

  private void applyLogged(WriteBatch batch, long eventTime, WriteResult tally) {
    try {
      live.write(runtime -> apply(runtime, batch, eventTime, tally));
    } catch (RuntimeException | Error fault) {
      damage = fault;
      onDamage.run();
      throw fault;
    }
    addedBytes += SAMPLE_BYTES * batch.size;
  }

  private static WriteResult apply(
      PlanRuntime runtime, WriteBatch batch, long eventTime, WriteResult tally) {
    for (int run = 0; run < batch.runs; run++) {
      SentSeries series = batch.spellings[run].series();
      int from = batch.start(run);
      int to = batch.ends[run];
      Ingested result = runtime.addSamples(series.handle, batch.times, batch.values, from, to);
      tally.add(SampleOutcome.TAKEN, result.taken(), series);
      if (result.taken() < to - from) {
        tally.add(SampleOutcome.DUPLICATE, result.duplicates(), series);
        tally.add(SampleOutcome.CONFLICTING, result.conflicts(), series);
        tally.add(SampleOutcome.TOO_LATE, result.tooLate(), series);
        for (int i = from; i < to && result.tooLate() > 0; i++) {
          tally.lose(batch.times[i]);
        }
      }
    }
    runtime.advanceTo(eventTime);
    return tally;
  }

  private void addGauges() {
    meters.gauge(
        "asap_state_bytes",
        "Memory held by states, kept results and raw samples.",
        () -> live.write(PlanRuntime::bytes).doubleValue());
    meters.gauge("asap_active_series", "Series that count towards the limit.", () -> activeSeries);
    meters.gauge(
        "asap_newest_sample_timestamp_seconds",
        "The time of the newest sample written.",
        () -> Math.max(0, newest) / 1e3);
    meters.gauge(
        "asap_backfill_pending_seconds",
        "The length of the gaps that wait to be filled from the upstream.",
        () -> pending().stream().mapToLong(gap -> gap.end() - gap.start()).sum() / 1e3);
  }

  @Override
  public void close() {
    lock.lock();
    try {
      if (!closed) {
        storage.close(damage == null);
      }
    } finally {
      closed = true;
      lock.unlock();
    }
  }
}
