package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

import io.asap.engine.LiveWorkload;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.SampleRun;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.SampleOutcome;
import io.asap.server.api.ServerOptions;
import io.asap.store.DataFolder;
import io.asap.time.Interval;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches of samples, from senders and from the upstream. They are decoded side by side. One
 * at a time is then admitted, logged and applied, and moves event time on. The writes that are done
 * wait for the disk together.
 */
public final class Ingestion implements AutoCloseable {
  private static final long WAIT_SECONDS = 10;

  /** A larger request is rare, and its buffers are not kept for the next. */
  private static final int USUAL_REQUEST_BYTES = 4 << 20;

  /** History may fill this share of the memory, so that it never holds up a write. */
  private static final double HISTORY_SHARE = 0.8;

  private final ReentrantLock lock = new ReentrantLock();

  /** As many requests are decoded at once as fit in the limit of one. */
  private final Semaphore decodedBytes;

  private final Queue<WriteBatch> spareBatches = new ArrayBlockingQueue<>(4);
  private final ServerOptions options;
  private final Meters meters;
  private final Consumer<String> log;
  private final Storage storage;
  private final Losses losses;
  private final StateBudget budget;
  private volatile LiveWorkload live;
  private volatile SenderLabels senderLabels;
  private volatile SeriesDictionary dictionary;
  private Admission admission;

  /** The replacement of history that is under way. No checkpoint may lie between its pieces. */
  private @Nullable Rewrite rewrite;

  private volatile @Nullable Throwable damage;
  private volatile Runnable onDamage = () -> {};
  private volatile @Nullable String refusal;
  private volatile @Nullable Delivery delivery;
  private volatile long newest;
  private volatile int activeSeries;
  private boolean closed;

  /**
   * How far the senders have come.
   *
   * @param atMillis by the clock, when they last wrote
   */
  public record Delivery(long oldest, long newest, long atMillis) {}

  public Ingestion(
      LiveWorkload live,
      ServerOptions options,
      SenderLabels senderLabels,
      Meters meters,
      Consumer<String> log) {
    RemoteProtocol.loadSnappy();
    this.live = live;
    this.options = options;
    this.senderLabels = senderLabels;
    this.decodedBytes = new Semaphore(options.limits().decompressedBytes(), true);
    this.meters = meters;
    this.log = log;
    this.budget = new StateBudget(options.limits().stateBytes(), this::stateBytes);
    this.dictionary = new SeriesDictionary(senderLabels);
    WriteResult replayed = new WriteResult();
    live.write(Batches::beginReplay);
    this.storage =
        new Storage(
            options.dataFolder(),
            live,
            dictionary,
            (batch, times) ->
                live.write(runtime -> Batches.replay(runtime, batch, times, replayed)),
            log);
    try {
      newest = storage.newest();
      live.write(Batches::endReplay);
      this.admission = admissionOf(live, dictionary, options, newest);
      activeSeries = admission.activeSeries();
      this.losses = new Losses(storage);
      storage.loss().ifPresent(this::report);
      reportReplayed(replayed);
      storage.sync();
    } catch (RuntimeException | Error e) {
      storage.close(false);
      throw e;
    }
    addGauges();
  }

  private static Admission admissionOf(
      LiveWorkload live, SeriesDictionary dictionary, ServerOptions options, long newest) {
    Admission admission = new Admission(dictionary, options);
    return live.write(
        runtime -> {
          runtime.forEachPace((series, pace) -> admission.restore(series, pace, newest));
          return admission;
        });
  }

  private void report(DataFolder.Loss loss) {
    long from = Math.max(SentSeries.EARLIEST, newest - live.plan().deployment().latenessMillis());
    losses.add(List.of(Losses.Loss.ofAll(new Interval(from - 1, Math.max(from, loss.time())))));
    log.accept(
        ("the data folder's log is damaged, and is read up to its last whole record; acknowledged"
                + " writes lost: %d, with samples up to %s; answers over their times warn")
            .formatted(loss.records(), Instant.ofEpochMilli(loss.time())));
  }

  private void reportReplayed(WriteResult result) {
    if (losses.addReplayed(result)) {
      log.accept(
          "the plan cannot hold some late samples of the log; answers over their times warn");
    }
  }

  public LiveWorkload live() {
    return live;
  }

  public Losses losses() {
    return losses;
  }

  /** Returns the time of the newest sample, but not beyond the clock. */
  public OptionalLong newest() {
    long time = newest;
    return time > SentSeries.BEGINNING ? OptionalLong.of(time) : OptionalLong.empty();
  }

  public Optional<Delivery> delivery() {
    return Optional.ofNullable(delivery);
  }

  /** Returns why the last batch could not be taken, if it could not. */
  public Optional<String> refusal() {
    return Optional.ofNullable(refusal);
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

  /** Goes on with other labels on what is sent. */
  public void expect(SenderLabels labels) {
    if (!labels.equals(senderLabels)) {
      exclusively(
          () -> {
            senderLabels = labels;
            dictionary = new SeriesDictionary(labels);
            admission = admissionOf(live, dictionary, options, newest);
            delivery = null;
            return labels;
          });
    }
  }

  /**
   * Takes a remote write request, and returns once it is on the disk.
   *
   * @param sender the address that it comes from
   */
  public WriteResult write(byte[] request, boolean version2, String sender) {
    int limit = options.limits().decompressedBytes();
    int bytes = RemoteProtocol.decompressedBytes(request, limit);
    await(() -> decodedBytes.tryAcquire(bytes, WAIT_SECONDS, TimeUnit.SECONDS));
    WriteResult result;
    try {
      WriteBatch batch = Objects.requireNonNullElseGet(spareBatches.poll(), WriteBatch::new);
      if (version2) {
        RemoteProtocol.readWriteRequest2(request, limit, dictionary, batch);
      } else {
        RemoteProtocol.readWriteRequest(request, limit, dictionary, batch);
      }
      result = exclusively(() -> writeOrHoldUp(batch, sender.intern()));
      if (batch.messageBytes() <= USUAL_REQUEST_BYTES) {
        spareBatches.offer(batch);
      }
    } finally {
      decodedBytes.release(bytes);
    }
    try {
      storage.sync();
    } catch (UncheckedIOException e) {
      throw refuse(e);
    }
    result.report(meters);
    return result;
  }

  private WriteResult writeOrHoldUp(WriteBatch batch, String sender) {
    WriteResult result = new WriteResult();
    if (!senderLabels.usable()) {
      for (int run = 0; run < batch.runs; run++) {
        int count = batch.ends[run] - batch.start(run);
        result.add(SampleOutcome.LEFT_TO_UPSTREAM, count, batch.spellings[run].series());
      }
      return result;
    }
    try {
      prepare(batch);
      long now = System.currentTimeMillis();
      take(batch, now, result, () -> admission.filterWrite(batch, sender, now, result));
      if (batch.size > 0) {
        Delivery last = delivery;
        long reached = Math.min(now, batch.newest());
        delivery =
            last == null
                ? new Delivery(batch.oldest(), reached, now)
                : new Delivery(last.oldest, Math.max(last.newest, reached), now);
        if (losses.resume(batch)) {
          log.accept("writes are taken again");
        }
      }
      return result;
    } catch (ApiException | UncheckedIOException e) {
      if (losses.holdUp(batch.oldest())) {
        log.accept("writes are refused: " + e.getMessage());
      }
      throw e;
    }
  }

  private void prepare(WriteBatch batch) {
    if (batch.dictionary != null && !batch.dictionary.equals(dictionary)) {
      throw ApiException.unavailable("the upstream's external labels have changed; send it again");
    }
    try {
      if (storage.repair()) {
        rewrite = null;
      }
      budget.check(
          batch, newest, time -> logAndApply(new WriteBatch(), time, newest, new WriteResult()));
    } catch (ApiException e) {
      refusal = e.getMessage();
      throw e;
    }
  }

  /** Admits, logs and applies the samples of a batch. */
  private void take(WriteBatch batch, long now, WriteResult result, Runnable filter) {
    boolean logged = false;
    long time;
    try {
      filter.run();
      // A clock that runs ahead must not evict the samples of the senders that are on time.
      time = Math.max(newest, Math.min(now, batch.newest()));
      if (batch.size > 0) {
        storage.append(batch, time, time);
      }
      logged = true;
    } finally {
      if (!logged) {
        admission.takeBack();
      }
    }
    if (batch.size > 0) {
      apply(batch, time, result);
      newest = time;
    }
    losses.add(result);
    admission.sweep(newest);
    budget.added(0, Math.max(0, admission.activeSeries() - activeSeries));
    activeSeries = admission.activeSeries();
    refusal = null;
    if (rewrite == null) {
      storage.checkpointIfDue();
    }
  }

  /** Reads the upstream's response to a remote read. */
  public WriteBatch decode(byte[] response) {
    WriteBatch batch = new WriteBatch();
    RemoteProtocol.readReadResponse(
        response, options.limits().decompressedBytes(), dictionary, batch);
    return batch;
  }

  /**
   * Returns a batch of samples whose labels are the upstream's own.
   *
   * @param histograms the times at which series have native histograms
   */
  public WriteBatch batchOf(Map<Labels, SampleRun> samples, Map<Labels, Interval> histograms) {
    return Batches.of(samples, histograms, dictionary);
  }

  /**
   * Adds those of the upstream's newest samples that are not held yet.
   *
   * @param sent whether a sender chooses the series
   * @throws ApiException if they cannot or must not be copied
   */
  public void follow(WriteBatch batch, boolean sent) {
    WriteResult result = new WriteResult();
    exclusively(
        () -> {
          prepareCopy(batch, sent);
          long now = System.currentTimeMillis();
          take(
              batch,
              now,
              result,
              () -> {
                admission.filterNewest(batch, now, result);
                live.write(runtime -> Batches.dropHeld(runtime, batch));
              });
          return result;
        });
    result.report(meters);
  }

  private void prepareCopy(WriteBatch batch, boolean sent) {
    prepare(batch);
    Optional<String> objection = admission.objection(batch, sent, newest);
    if (objection.isPresent()) {
      throw ApiException.unanswerable(objection.get());
    }
  }

  /** Begins to replace the past of some series. One such change at a time can succeed. */
  public Rewrite rewrite(SeriesSelector selector) {
    return exclusively(
        () -> {
          if (!budget.isWithin(HISTORY_SHARE)) {
            throw ApiException.unanswerable("memory is short; raise --max-state and the heap");
          }
          rewrite = new Rewrite(selector);
          return rewrite;
        });
  }

  /** The steps of a {@link HistoryEditor}, logged as writes are. */
  public final class Rewrite implements AutoCloseable {
    private final SeriesSelector selector;

    private Rewrite(SeriesSelector selector) {
      this.selector = selector;
    }

    /** Gives the series just the samples of a batch in an interval. */
    public void replace(Interval interval, WriteBatch batch, boolean sent) {
      WriteResult result = new WriteResult();
      exclusively(
          () -> {
            prepareCopy(batch, sent);
            admission.filterHistory(batch, System.currentTimeMillis(), result);
            losses.add(result);
            batch.edit = new HistoryEdit(selector, interval, null);
            logAndApply(batch, newest, newest, result);
            budget.added(0, batch.runs);
            if (result.unreadable != null) {
              throw ApiException.unanswerable(result.unreadable);
            }
            return result;
          });
      result.report(meters);
    }

    /** Rebuilds the windows of the wanted times, or returns false if it must all be done again. */
    public boolean finish(Interval replaced, Interval wanted) {
      return exclusively(
          () -> {
            WriteBatch batch = new WriteBatch();
            prepare(batch);
            if (!equals(rewrite)) {
              return false;
            }
            batch.edit = new HistoryEdit(selector, replaced, wanted);
            logAndApply(batch, newest, newest, new WriteResult());
            rewrite = null;
            storage.checkpointIfDue();
            return true;
          });
    }

    @Override
    public void close() {
      lock.lock();
      try {
        rewrite = null;
        live.write(Batches::endRewrite);
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Hands what is held over to the workload of another plan, while writes and queries go on.
   *
   * @param commit runs just before the switch, while no batch is taken. If it fails, there is none.
   */
  public void handOver(LiveWorkload next, Runnable commit) {
    Storage.Snapshot snapshot =
        exclusively(
            () -> {
              rewrite = null;
              return storage.snapshot();
            });
    Journal.Reader reader = new Journal.Reader(dictionary);
    WriteBatch batch = new WriteBatch();
    WriteResult replayed = new WriteResult();
    Runnable catchUp =
        () -> {
          for (byte[] record; (record = snapshot.tail().poll()) != null; ) {
            Journal.Times times = reader.read(record, batch);
            next.write(runtime -> Batches.replay(runtime, batch, times, replayed));
          }
        };
    try {
      next.write(Batches::beginReplay);
      snapshot.restore().accept(next);
      catchUp.run();
      exclusively(
          () -> {
            catchUp.run();
            next.write(Batches::endReplay);
            reportReplayed(replayed);
            commit.run();
            rewrite = null;
            live = next;
            storage.switchTo(next);
            return next;
          });
    } finally {
      lock.lock();
      try {
        storage.switchTo(live);
      } finally {
        lock.unlock();
      }
    }
  }

  /** Takes a backup while writes go on, and returns its name. */
  public String backup() {
    DataFolder folder =
        storage
            .folder()
            .orElseThrow(
                () -> ApiException.unavailable("there is no data folder; leave --in-memory out"));
    try {
      return folder.backup();
    } catch (UncheckedIOException e) {
      throw ApiException.unavailable(requireNonNull(e.getMessage()));
    } catch (RejectedExecutionException e) {
      throw ApiException.unavailable("the server is stopping or starting again");
    }
  }

  /** Returns a value that was {@linkplain #save saved} in the data folder. */
  public Optional<byte[]> saved(String name) {
    return exclusively(() -> storage.get(name));
  }

  /** Saves a value that is made between two batches, and is lost only with those before it. */
  public void save(String name, Supplier<byte[]> value) {
    exclusively(
        () -> {
          storage.put(name, value.get());
          return name;
        });
  }

  /** Tries whether a refusal still holds, since a server that is not ready may get no writes. */
  public void retry() {
    if (refusal != null) {
      exclusively(
          () -> {
            prepare(new WriteBatch());
            refusal = null;
            return true;
          });
    }
  }

  /** Takes a checkpoint and frees room if that is due, since there may be no write to do it. */
  public void tidy() {
    exclusively(
        () -> {
          if (rewrite == null) {
            storage.tidy();
          }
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
      throw refuse(e);
    } finally {
      lock.unlock();
    }
  }

  private ApiException refuse(UncheckedIOException cause) {
    refusal = cause.getMessage();
    return ApiException.unavailable(requireNonNull(cause.getMessage()));
  }

  private void logAndApply(WriteBatch batch, long eventTime, long newestTime, WriteResult result) {
    storage.append(batch, eventTime, newestTime);
    apply(batch, eventTime, result);
  }

  private void apply(WriteBatch batch, long eventTime, WriteResult result) {
    try {
      live.write(runtime -> Batches.apply(runtime, batch, eventTime, result));
    } catch (RuntimeException | Error fault) {
      damage = fault;
      onDamage.run();
      throw fault;
    }
    budget.added(batch.size, 0);
  }

  private long stateBytes() {
    return live.write(PlanRuntime::bytes);
  }

  private void addGauges() {
    meters.gauge(
        "asap_state_bytes",
        "Memory held by states, kept results and raw samples.",
        () -> (double) stateBytes());
    meters.gauge("asap_active_series", "Series that count towards the limit.", () -> activeSeries);
    meters.gauge(
        "asap_newest_sample_timestamp_seconds",
        "The time of the newest sample held.",
        () -> Math.max(0, newest) / 1e3);
    meters.gauge(
        "asap_disk_bytes",
        "The size of the data folder, less its snapshots.",
        () -> storage.folder().map(DataFolder::diskBytes).orElse(0L).doubleValue());
    meters.gauge(
        "asap_given_up_timestamp_seconds",
        "The time up to which history was given up to keep to 'disk', or 0.",
        () -> live.write(runtime -> runtime.dataflow().trimmer().givenUpThrough()).orElse(0) / 1e3);
    meters.gauge(
        "asap_chunk_cache_bytes",
        "Memory held by the sealed chunks that were lately read.",
        () -> storage.folder().map(DataFolder::cachedBytes).orElse(0L).doubleValue());
    meters.gauge(
        "asap_checkpoint_age_seconds",
        "The time since the last checkpoint, or else since the start.",
        () -> (System.currentTimeMillis() - storage.checkpointedAt()) / 1e3);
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
