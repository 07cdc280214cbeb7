package io.asap.store;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import com.google.common.primitives.Longs;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.PlanRuntime;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The folder in which a live workload outlives its process. One thread at a time may use it, and it
 * must apply each record that it {@linkplain #append appends} before its next call. Any thread may
 * {@link #sync} meanwhile.
 *
 * <p>The store is a sequence of {@linkplain Generation generations}, of which the head names the
 * current one. A checkpoint writes the next in full, moves the head, and then drops the last, so
 * whenever the process dies one of them is whole.
 *
 * <p>Whatever cannot be written is an {@link UncheckedIOException}, and so is every later write
 * until a {@link #repair} succeeds. Nothing that was synced is lost.
 */
public final class DataFolder implements AutoCloseable {
  /** A shorter log is replayed faster than a checkpoint is made safe. */
  private static final long SHORTEST_LOG_BYTES = 1 << 20;

  /** A byte of a checkpoint costs a little more CPU than the writes that fill a byte of the log. */
  private static final int LOG_BYTES_PER_CHECKPOINT_BYTE = 3;

  private static final long REPAIR_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final byte[] HEAD = {'h'};

  private final Path dir;
  private LiveWorkload live;
  private final Bookmark bookmark;
  private final Map<String, byte[]> values = new HashMap<>();

  /** Guards a sync, and the database against being closed during one. */
  private final Object syncing = new Object();

  private RocksDatabase database;
  private Generation current;
  private @Nullable Loss loss;

  /** How many records and values have been written, and how many of those are on the disk. */
  private volatile long written;

  private long synced;
  private volatile Bookmark.@Nullable Position end;
  private volatile @Nullable Exception failure;
  private long repairedAt = System.nanoTime() - REPAIR_PAUSE_NANOS;

  /** Whether a failure has left the log without some record that the runtime has. */
  private boolean lagging;

  /** How long the log was when a checkpoint last failed. */
  private long failedAtBytes;

  private volatile boolean closed;

  /**
   * Records that had been synced, and were missing from the end of the log when it was opened.
   *
   * @param time that of the last of them
   */
  public record Loss(long records, long time) {}

  private DataFolder(Path dir, LiveWorkload live, Bookmark bookmark, RocksDatabase database)
      throws RocksDBException {
    this.dir = dir;
    this.live = live;
    this.bookmark = bookmark;
    this.database = database;
    this.current = headOf(database);
  }

  private static Generation headOf(RocksDatabase database) throws RocksDBException {
    byte[] head = database.get(HEAD);
    return head == null
        ? Generation.first(database)
        : Generation.open(database, Longs.fromByteArray(head));
  }

  /**
   * Opens a folder, which is made if it is missing or empty. Its last checkpoint is restored into a
   * workload that has had no rows, and each record after that is handed to {@code replay} in order.
   *
   * @throws InputException if the folder is in use, of another format, something else or
   *     unreadable, in which case what it holds is unchanged
   */
  public static DataFolder open(Path dir, LiveWorkload live, Consumer<byte[]> replay) {
    Format.claim(dir);
    Closer unlessOpened = Closer.create();
    try {
      try {
        Bookmark bookmark = unlessOpened.register(Bookmark.lock(dir));
        RocksDatabase database = RocksDatabase.open(dir);
        unlessOpened.register(database::close);
        DataFolder folder = new DataFolder(dir, live, bookmark, database);
        folder.recover(replay);
        unlessOpened = Closer.create();
        return folder;
      } finally {
        unlessOpened.close();
      }
    } catch (RocksDBException | IOException e) {
      throw RocksDatabase.unreadable(dir, e);
    } catch (UncheckedIOException e) {
      throw RocksDatabase.unreadable(dir, requireNonNull(e.getCause()));
    }
  }

  private void recover(Consumer<byte[]> replay) throws RocksDBException, IOException {
    current.recover(live, replay);
    Bookmark.Position mark = bookmark.read().orElse(null);
    if (mark != null) {
      end = new Bookmark.Position(current.number(), current.records(), mark.time());
      if (mark.generation() == current.number() && mark.records() > current.records()) {
        loss = new Loss(mark.records() - current.records(), mark.time());
      }
    }
    database.dropAllBut(current.family());
    Format.upgrade(dir);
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
          current.append(record);
          end = new Bookmark.Position(current.number(), current.records(), time);
        });
  }

  /** Stores a small value under a name. It is as safe as a record, and keeps its order. */
  public void put(String name, byte[] value) {
    values.put(name, value);
    write(() -> database.put(keyOf(name), value));
  }

  public Optional<byte[]> get(String name) {
    checkState(!closed && failure == null, "the database is closed");
    try {
      return Optional.ofNullable(database.get(keyOf(name)));
    } catch (RocksDBException e) {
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

  /**
   * Returns whether the log is a few times the size of the last checkpoint, so that neither
   * checkpoints nor a restart cost more than a share of the writing. After a checkpoint that
   * failed, the log must grow by as much once more.
   */
  public boolean isCheckpointDue() {
    return current.logBytes() - failedAtBytes
        >= Math.max(SHORTEST_LOG_BYTES, LOG_BYTES_PER_CHECKPOINT_BYTE * current.checkpointBytes());
  }

  /** Writes what the runtime holds in place of the last checkpoint and its log. */
  public void checkpoint() {
    failedAtBytes = current.logBytes();
    live.write(
        runtime -> {
          write(() -> beginGeneration(runtime));
          return runtime;
        });
  }

  private void beginGeneration(PlanRuntime runtime) throws RocksDBException {
    Generation next = current.next(runtime);
    database.putDurably(HEAD, Longs.toByteArray(next.number()));
    current = next;
    failedAtBytes = 0;
    lagging = false;
    database.dropAllBut(next.family());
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
    return live.write(
        runtime -> {
          synchronized (syncing) {
            failure = null;
            write(() -> reopen(runtime));
          }
          return true;
        });
  }

  private void reopen(PlanRuntime runtime) throws RocksDBException {
    database.close();
    database = new RocksDatabase(dir);
    Generation stored = headOf(database);
    lagging |= !stored.resume(current);
    current = stored;
    database.dropAllBut(current.family());
    for (Map.Entry<String, byte[]> value : values.entrySet()) {
      database.put(keyOf(value.getKey()), value.getValue());
    }
    if (lagging) {
      beginGeneration(runtime);
    }
  }

  private interface Action {
    void run() throws RocksDBException, IOException;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  private void write(Action action) {
    attempt(action);
    written++;
  }

  private void attempt(Action action) {
    Exception cause = closed ? new IOException("it is closed") : failure;
    if (cause != null) {
      throw unwritable(cause);
    }
    try {
      action.run();
    } catch (RocksDBException | IOException e) {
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

  /** Has the next checkpoints written from a workload that holds what the last one did. */
  public void switchTo(LiveWorkload next) {
    live = next;
  }

  /** Returns whether anything has been logged since the last checkpoint. */
  public boolean hasLog() {
    return current.records() > 0;
  }

  /** Lets go of the folder. What was logged since the last checkpoint will be replayed. */
  @Override
  public void close() {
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
