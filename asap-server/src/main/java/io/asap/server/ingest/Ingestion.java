package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.Ingested;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import io.asap.server.api.ServerOptions;
import io.asap.store.DataFolder;
import io.asap.time.Interval;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches of samples, one at a time: admits, logs, applies, and moves event time on.
 *
 * <p>While a gap waits to be filled, event time stays at its start. The runtime then evicts nothing
 * and takes the gap's samples behind the live ones.
 */
public final class Ingestion implements AutoCloseable {
  private static final String GAPS = "gaps";
  private static final String LOSSES = "losses";
  private static final String NEWEST = "newest";
  private static final long WAIT_SECONDS = 10;
  private static final long MEASURE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Generous guesses, which only decide when memory is measured next. */
  private static final long SAMPLE_BYTES = 32;

  private static final long SERIES_BYTES = 2048;

  private final ReentrantLock lock = new ReentrantLock();

  /** Requests are decoded side by side, as many as fit in the limit of one. */
  private final Semaphore decodedBytes;

  private final LiveWorkload live;
  private final ServerOptions.Limits limits;
  private final Meters meters;
  private final Consumer<String> log;
  private final SeriesNames names;
  private final Admission admission;
  private final @Nullable DataFolder folder;
  private final @Nullable Completeness completeness;
  private final Losses losses;
  private volatile long newest = Gaps.BEGINNING;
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
    this.live = live;
    this.limits = options.limits();
    this.decodedBytes = new Semaphore(limits.decompressedBytes(), true);
    this.meters = meters;
    this.log = log;
    this.names = new SeriesNames(options);
    this.admission = new Admission(limits.series());
    live.write(
        runtime -> {
          runtime.keepGapsOpen();
          return runtime;
        });
    Path path = options.dataFolder();
    this.folder = path == null ? null : DataFolder.open(path, live, this::replay);
    this.losses = new Losses(saved(LOSSES).orElse(new byte[0]), changed -> save(LOSSES, changed));
    // A sample that was ahead of the clock must not hide the time for which the server was down.
    long reached = saved(NEWEST).map(Longs::fromByteArray).orElseGet(System::currentTimeMillis);
    live.write(PlanRuntime::paces)
        .forEach(
            (series, pace) -> {
              admission.restore(series, pace);
              newest = Math.max(newest, Math.min(pace.newest(), reached));
            });
    admission.sweep(newest);
    activeSeries = admission.activeSeries();
    if (options.upstream() == null) {
      // Gaps are not followed now, so what an earlier run knew of them must not be trusted later.
      save(GAPS, new byte[0]);
      this.completeness = null;
    } else {
      byte[] saved = saved(GAPS).orElse(new byte[0]);
      Gaps gaps = saved.length == 0 ? Gaps.through(newest) : Gaps.decode(saved);
      this.completeness =
          new Completeness(
              live.plan(), options, gaps, newest, changed -> save(GAPS, changed.encode()));
    }
  }

  /** Returns what has arrived whole, if there is an upstream to turn to for the rest. */
  public Optional<Completeness> completeness() {
    return Optional.ofNullable(completeness);
  }

  public Losses losses() {
    return losses;
  }

  /** Takes a remote write request. */
  public Tally write(byte[] request) {
    int bytes = RemoteProtocol.decompressedBytes(request, limits.decompressedBytes());
    await(() -> decodedBytes.tryAcquire(bytes, WAIT_SECONDS, TimeUnit.SECONDS));
    try {
      return write(
          request, RemoteProtocol.readWriteRequest(request, limits.decompressedBytes(), names));
    } finally {
      decodedBytes.release(bytes);
    }
  }

  private Tally write(byte[] request, WriteBatch batch) {
    return exclusively(
        () -> {
          checkRoom(batch);
          Tally tally = new Tally();
          long now = System.currentTimeMillis();
          boolean changed = admission.filter(batch, now, true, tally);
          if (batch.size > 0) {
            // A clock that runs ahead must not evict the samples of the senders that are on time.
            long time = Math.max(newest, Math.min(now, batch.newest(0, batch.size)));
            completeness().ifPresent(known -> known.expect(batch, time));
            if (time > newest) {
              save(NEWEST, Longs.toByteArray(time));
            }
            take(batch, changed ? null : request, time, tally);
            completeness().ifPresent(known -> known.arrived(time));
            newest = time;
          }
          tally.lost().ifPresent(losses::add);
          completeness().ifPresent(known -> tally.lost().ifPresent(known::refused));
          admission.sweep(newest);
          addedBytes += SERIES_BYTES * Math.max(0, admission.activeSeries() - activeSeries);
          activeSeries = admission.activeSeries();
          tally.report(meters);
          return tally;
        });
  }

  /** Takes the upstream's response to a remote read of part of a gap. */
  public Tally fill(Interval interval, byte[] response) {
    return exclusively(
        () -> {
          WriteBatch batch =
              RemoteProtocol.readReadResponse(response, limits.decompressedBytes(), names);
          checkRoom(batch);
          Tally tally = new Tally();
          admission.filter(batch, System.currentTimeMillis(), false, tally);
          addedBytes += SERIES_BYTES * batch.runs.size();
          take(batch, null, Math.max(newest, interval.end()), tally);
          // The gap may have been given up, and event time moved on, while this was fetched.
          Completeness known = completeness().orElseThrow();
          tally.lost().ifPresentOrElse(known::refused, () -> known.filled(interval));
          tally.report(meters);
          return tally;
        });
  }

  /** Stops waiting for the gaps known so far, so that event time moves on. */
  public void abandonGaps(String reason) {
    exclusively(
        () -> {
          completeness().orElseThrow().abandon();
          if (newest > Gaps.BEGINNING) {
            take(new WriteBatch(), null, newest, new Tally());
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
      if (closed) {
        throw ApiException.unavailable("the server is stopping");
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
          ("the states take %d bytes, over the limit of %d; wait for old samples to expire,"
                  + " raise --max-state and the heap, or shorten 'raw_retention'")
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
    long next = Arrays.stream(batch.times, 0, batch.size).min().orElse(newest);
    long time = Math.max(newest, evictedTo) + waited;
    evictedTo = Math.min(now, time < next && next <= now ? next - 1 : time);
    take(new WriteBatch(), null, evictedTo, new Tally());
  }

  private void measure() {
    measuredBytes = live.write(PlanRuntime::bytes);
    measuredAt = System.nanoTime();
    addedBytes = 0;
  }

  /**
   * A record is the event time that follows it, then a write request with all that was admitted.
   */
  private void take(WriteBatch batch, byte @Nullable [] request, long time, Tally tally) {
    List<Interval> pending = pending();
    long eventTime = pending.isEmpty() ? time : Math.min(time, pending.get(0).start());
    live.write(
        runtime -> {
          if (folder != null) {
            byte[] body = request == null ? RemoteProtocol.writeRequest(batch) : request;
            folder.append(
                ByteBuffer.allocate(Long.BYTES + body.length).putLong(eventTime).put(body).array());
          }
          return apply(runtime, batch, eventTime, tally);
        });
    addedBytes += SAMPLE_BYTES * batch.size;
    if (folder != null) {
      try {
        folder.checkpointIfDue();
      } catch (UncheckedIOException e) {
        // The batch is in the log, so it is safe without the checkpoint.
        log.accept(requireNonNull(e.getMessage()));
      }
    }
  }

  private void replay(byte[] record) {
    byte[] request = Arrays.copyOfRange(record, Long.BYTES, record.length);
    WriteBatch batch = RemoteProtocol.readWriteRequest(request, Integer.MAX_VALUE, names);
    live.write(runtime -> apply(runtime, batch, ByteBuffer.wrap(record).getLong(), new Tally()));
  }

  private static Tally apply(PlanRuntime runtime, WriteBatch batch, long eventTime, Tally tally) {
    for (WriteBatch.Run run : batch.runs) {
      if (run.from() < run.to()) {
        Labels series = run.name().labels();
        Ingested result =
            runtime.addSamples(series, batch.times, batch.values, run.from(), run.to());
        tally.add(SampleOutcome.TAKEN, result.taken(), series);
        tally.add(SampleOutcome.DUPLICATE, result.duplicates(), series);
        tally.add(SampleOutcome.CONFLICTING, result.conflicts(), series);
        tally.add(SampleOutcome.TOO_LATE, result.tooLate(), series);
        if (result.tooLate() > 0) {
          tally.lose(batch, run);
        }
      }
    }
    runtime.advanceTo(eventTime);
    return tally;
  }

  private void save(String name, byte[] value) {
    if (folder != null) {
      folder.put(name, value);
    }
  }

  private Optional<byte[]> saved(String name) {
    return folder == null ? Optional.empty() : folder.get(name);
  }

  public String gauges() {
    return Meters.gauge(
            "asap_state_bytes",
            "Memory held by states, kept results and raw samples.",
            (double) live.write(PlanRuntime::bytes))
        + Meters.gauge("asap_active_series", "Series written in the last hour.", activeSeries)
        + Meters.gauge(
            "asap_newest_sample_timestamp_seconds",
            "The time of the newest sample written.",
            Math.max(0, newest) / 1e3)
        + Meters.gauge(
            "asap_backfill_pending_seconds",
            "The length of the gaps that wait to be filled from the upstream.",
            pending().stream().mapToLong(gap -> gap.end() - gap.start()).sum() / 1e3);
  }

  @Override
  public void close() {
    lock.lock();
    try {
      if (!closed && folder != null) {
        folder.close();
      }
    } catch (UncheckedIOException e) {
      // The log is still there, so the next start only takes longer.
      log.accept(requireNonNull(e.getMessage()));
    } finally {
      closed = true;
      lock.unlock();
    }
  }
}
