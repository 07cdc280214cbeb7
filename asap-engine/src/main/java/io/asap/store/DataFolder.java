package io.asap.store;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.disk.ChunkStore;
import io.asap.workload.InputException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder in which a live workload outlives its process. One thread at a time may use it, and it
 * must apply each record that it {@linkplain #append appends} before its next call. Any thread may
 * {@link #sync} or take a {@link #backup} meanwhile.
 *
 * <p>It holds {@linkplain ChunkTable sealed chunks}, a {@linkplain StoredCheckpoint checkpoint} of
 * what else the runtime had, and the {@linkplain RecordLog log} since then.
 *
 * <p>Whatever cannot be written is an {@link UncheckedIOException}, and so is every later write
 * until a {@link #repair} succeeds. Nothing that was synced is lost.
 */
public final class DataFolder implements AutoCloseable {
  private static final long REPAIR_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Path dir;
  private final Bookmark bookmark;
  private final RocksDatabase database;
  private final RecordLog log;
  private final ChunkStore chunks;
  private final DiskBudget budget;
  private final Checkpointer checkpoints;
  private final Map<String, byte[]> values = new HashMap<>();

  /** Guards a sync, and the database against being closed during one. */
  private final Object syncing = new Object();

  /** Writes checkpoints and backups, one at a time. */
  private final ExecutorService background =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("asap-checkpoint").setDaemon(true).build());

  private CompletableFuture<Void> checkpointing = CompletableFuture.completedFuture(null);
  private LiveWorkload live;
  private @Nullable Loss loss;

  /** How many records and values have been written, and how many of those are on the disk. */
  private volatile long written;

  private long synced;
  private volatile Bookmark.@Nullable Position end;
  private volatile @Nullable Exception failure;
  private long repairedAt = System.nanoTime() - REPAIR_PAUSE_NANOS;

  /** Whether a failure has left the log without some record that the runtime has. */
  private boolean lagging;

  private volatile boolean closed;

  /**
   * Records that had been synced, and were missing from the end of the log when it was opened.
   *
   * @param time that of the last of them
   */
  public record Loss(long records, long time) {}

  /** Who a folder is for. Each would take the other's samples for its own, or delete them. */
  public enum Owner {
    SERVER,
    DRIVER
  }

  private DataFolder(
      Path dir,
      LiveWorkload live,
      Bookmark bookmark,
      RocksDatabase database,
      Consumer<String> warn,
      ChunkStore.Sizes sizes)
      throws IOException {
    this.dir = dir;
    this.live = live;
    this.bookmark = bookmark;
    this.database = database;
    StoredCheckpoint last = StoredCheckpoint.current(database);
    ChunkTable table = new ChunkTable(database, warn);
    this.log = new RecordLog(database, last.segment(), last.firstRecord());
    this.chunks = new ChunkStore(table, table.nextId(), sizes);
    this.budget = new DiskBudget(warn);
    this.checkpoints = new Checkpointer(database, log, table, chunks, budget, last);
  }

  /**
   * Opens a folder, which is made if it is missing or empty. Its last checkpoint is restored into a
   * workload that has had no rows, and each record after that is handed to {@code replay} in order.
   *
   * @param warn is told when history is given up for the deployment's {@code disk}, or cannot be
   *     read
   * @throws InputException if the folder is in use, another owner's, of another format, something
   *     else or unreadable, in which case what it holds is unchanged
   */
  public static DataFolder open(
      Path dir, Owner owner, LiveWorkload live, Consumer<byte[]> replay, Consumer<String> warn) {
    return open(dir, owner, live, replay, warn, ChunkStore.Sizes.DEFAULT);
  }

  static DataFolder open(
      Path dir,
      Owner owner,
      LiveWorkload live,
      Consumer<byte[]> replay,
      Consumer<String> warn,
      ChunkStore.Sizes sizes) {
    Format.claim(dir, owner);
    Closer unlessOpened = Closer.create();
    try {
      try {
        Bookmark bookmark = unlessOpened.register(Bookmark.lock(dir));
        RocksDatabase database = RocksDatabase.open(dir);
        unlessOpened.register(database::close);
        DataFolder folder = new DataFolder(dir, live, bookmark, database, warn, sizes);
        folder.recover(replay);
        Format.upgrade(dir, owner);
        unlessOpened = Closer.create();
        return folder;
      } finally {
        unlessOpened.close();
      }
    } catch (IOException e) {
      throw RocksDatabase.unreadable(dir, e);
    } catch (UncheckedIOException e) {
      throw RocksDatabase.unreadable(dir, requireNonNull(e.getCause()));
    }
  }

  /**
   * Empties a folder of the driver, whose tables have all that it held.
   *
   * @throws InputException if it is not the driver's, or is in use
   */
  public static void discard(Path dir) {
    Format.claim(dir, Owner.DRIVER);
    try (Bookmark unused = Bookmark.lock(dir)) {
      RocksDatabase.destroy(dir);
    } catch (IOException e) {
      throw RocksDatabase.unreadable(dir, e);
    }
  }

  private void recover(Consumer<byte[]> replay) throws IOException {
    checkpoints.dropOrphans();
    live.write(
        runtime -> {
          runtime.sealInto(chunks);
          runtime.dataflow().setCatchingUp(true);
          if (checkpoints.last().exists()) {
            checkpoints.last().restoreInto(runtime, database);
          }
          return runtime;
        });
    log.replay(replay);
    live.write(
        runtime -> {
          runtime.dataflow().setCatchingUp(false);
          budget.report(runtime.dataflow());
          return runtime;
        });
    Bookmark.Position mark = bookmark.read().orElse(null);
    if (mark != null) {
      end = new Bookmark.Position(log.end(), mark.time());
      if (mark.records() > log.end()) {
        loss = new Loss(mark.records() - log.end(), mark.time());
      }
    }
    checkpoints.dropReplaced();
  }

  /** Returns what damage has taken from the log. It is forgotten at the next {@link #sync}. */
  public Optional<Loss> loss() {
    return Optional.ofNullable(loss);
  }

  /**
   * Logs a record. Once this returns the record survives the death of the process, and after a
   * {@link #sync} a loss of power.
   *
   * @param time how far the writer has come with it
   * @throws UncheckedIOException if it cannot be written. The record must then not be applied or
   *     acknowledged, though a restart may still replay it.
   */
  public void append(byte[] record, long time) {
    write(
        () -> {
          log.append(record);
          end = new Bookmark.Position(log.end(), time);
        });
  }

  /** Stores a small value under a name. It is as safe as a record, and keeps its order. */
  public void put(String name, byte[] value) {
    values.put(name, value);
    write(() -> database.put(RocksDatabase.ROOT, keyOf(name), value));
  }

  public Optional<byte[]> get(String name) {
    try {
      return Optional.ofNullable(database.get(RocksDatabase.ROOT, keyOf(name)));
    } catch (IOException e) {
      throw RocksDatabase.unreadable(dir, e);
    }
  }

  private static byte[] keyOf(String name) {
    return ("v" + name).getBytes(StandardCharsets.UTF_8);
  }

  /**
   * Waits until all that was written before is on the disk. Callers that wait together share one
   * sync.
   */
  public void sync() {
    long wanted = written;
    synchronized (syncing) {
      if (synced < wanted) {
        long reached = written;
        Bookmark.Position position = end;
        attempt(
            () -> {
              database.syncLog();
              if (position != null) {
                bookmark.write(position);
              }
            });
        synced = reached;
      }
    }
  }

  /** Returns whether the log is long enough for a checkpoint, and none is being written. */
  public boolean isCheckpointDue() {
    return checkpointing.isDone() && checkpoints.isDue(live.plan().deployment());
  }

  /** Returns whether no write has failed since the last {@link #repair}. */
  public boolean isWritable() {
    return failure == null;
  }

  /** Deletes, in the background, the chunks that were kept only for queries which have ended. */
  public void reclaimIfDue() {
    if (checkpointing.isDone() && isWritable() && checkpoints.canReclaim()) {
      checkpointing = CompletableFuture.runAsync(() -> attempt(checkpoints::reclaim), background);
    }
  }

  /**
   * Takes a checkpoint, which is written in the background in place of the last one and its log.
   *
   * @return its end, which may be an {@link UncheckedIOException}. The log is then still there.
   */
  public CompletableFuture<Void> beginCheckpoint() {
    awaitCheckpoint();
    checkpointing =
        live.write(
            runtime -> {
              Action job = attempt(() -> checkpoints.take(runtime));
              return CompletableFuture.runAsync(() -> attempt(job), background);
            });
    return checkpointing;
  }

  /** Takes a checkpoint, and waits until it is written. */
  public void checkpoint() {
    await(beginCheckpoint());
  }

  private void awaitCheckpoint() {
    checkpointing.exceptionally(failed -> null).join();
  }

  private static <T> T await(CompletableFuture<T> job) {
    try {
      return job.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  /**
   * Returns what the runtime holds, for the runtime of another plan. The two share the sealed
   * chunks, and none is deleted until {@link #switchTo}.
   */
  public Checkpoint snapshot() {
    checkpoints.setShared(true);
    return live.write(Checkpoint::of);
  }

  /** Goes on with a workload that has caught up from a {@link #snapshot}, or with the same one. */
  public void switchTo(LiveWorkload next) {
    live = next;
    checkpoints.setShared(false);
  }

  /** Goes on with a workload that has had no rows. The next checkpoint gives up what was held. */
  public void startOver(LiveWorkload empty) {
    empty.write(
        runtime -> {
          runtime.sealInto(chunks);
          return runtime;
        });
    switchTo(empty);
  }

  /**
   * Makes a copy that opens as a data folder, with at least all that was written before.
   *
   * @return its name below {@code snapshots}
   * @throws UncheckedIOException if it cannot be written
   */
  public String backup() {
    return await(
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return Backup.write(dir, database, end);
              } catch (IOException e) {
                throw new UncheckedIOException(
                    "%s: cannot write a snapshot (%s); make room on the disk"
                        .formatted(dir, e.getMessage()),
                    e);
              }
            },
            background));
  }

  /** Returns how much of the disk it takes, less its backups. Any thread may ask. */
  public long diskBytes() {
    return diskBytes(dir);
  }

  static long diskBytes(Path dir) {
    return Stream.of(dir, dir.resolve(RocksDatabase.FOLDER))
        .flatMap(folder -> Stream.ofNullable(folder.toFile().listFiles(File::isFile)))
        .flatMap(Stream::of)
        .mapToLong(File::length)
        .sum();
  }

  /** Returns how much of the heap the cache of sealed chunks takes. Any thread may ask. */
  public long cachedBytes() {
    return chunks.cachedBytes();
  }

  /**
   * Makes the folder writable again if a write has failed. RocksDB takes none after a failure, so
   * it is opened anew, at most once a second.
   *
   * @return whether there was anything to repair, in which case a checkpoint may have been written
   */
  public boolean repair() {
    Exception cause = failure;
    if (cause == null) {
      return false;
    } else if (System.nanoTime() - repairedAt < REPAIR_PAUSE_NANOS) {
      throw unwritable(cause);
    }
    repairedAt = System.nanoTime();
    awaitCheckpoint();
    return live.write(
        runtime -> {
          synchronized (syncing) {
            failure = null;
            write(() -> reopen(runtime));
          }
          return true;
        });
  }

  private void reopen(PlanRuntime runtime) throws IOException {
    database.reopen();
    checkpoints.resume();
    lagging |= !log.resume() && hasLog();
    for (Map.Entry<String, byte[]> value : values.entrySet()) {
      database.put(RocksDatabase.ROOT, keyOf(value.getKey()), value.getValue());
    }
    if (lagging) {
      checkpoints.take(runtime).run();
      lagging = false;
    }
  }

  interface Action {
    void run() throws IOException;
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  private void write(Action action) {
    attempt(action);
    written++;
  }

  private void attempt(Action action) {
    attempt(
        () -> {
          action.run();
          return true;
        });
  }

  private <T> T attempt(Call<T> call) {
    Exception cause = closed ? new IOException("it is closed") : failure;
    if (cause != null) {
      throw unwritable(cause);
    }
    try {
      return call.run();
    } catch (IOException e) {
      failure = e;
      throw unwritable(e);
    } catch (UncheckedIOException e) {
      failure = e.getCause();
      throw unwritable(requireNonNull(e.getCause()));
    } catch (RuntimeException | Error e) {
      // It may have stopped anywhere, and only opening the database anew shows where.
      failure = new IOException(e);
      throw e;
    }
  }

  private UncheckedIOException unwritable(Exception cause) {
    return new UncheckedIOException(
        "%s: cannot write to the data folder (%s); what was written before is safe, and writes go on once there is room on a sound disk"
            .formatted(dir, cause.getMessage()),
        new IOException(cause));
  }

  /** Returns whether anything has been logged since the last checkpoint. */
  public boolean hasLog() {
    return log.end() > checkpoints.last().firstRecord();
  }

  /** Lets go of the folder. What was logged since the last checkpoint will be replayed. */
  @Override
  public void close() {
    background.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(background);
    synchronized (syncing) {
      try (bookmark) {
        if (!closed && failure == null) {
          sync();
        }
      } catch (IOException e) {
        throw unwritable(e);
      } finally {
        closed = true;
        database.close();
      }
    }
  }
}
