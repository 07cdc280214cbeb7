package io.asap.store;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.PlanRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The folder in which a live workload outlives its process. Thread-safe.
 *
 * <p>A record must be {@linkplain #append appended} and applied to the runtime within one {@link
 * LiveWorkload#write}. A checkpoint takes that lock too, so it holds exactly the records before it.
 *
 * <p>The store is a sequence of {@linkplain Generation generations}, of which the head names the
 * current one. A checkpoint writes the next in full, moves the head, and then drops the last, so
 * whenever the process dies one of them is whole.
 */
public final class DataFolder implements AutoCloseable {
  /** A shorter log is replayed faster than a checkpoint is made safe. */
  private static final long SHORTEST_LOG_BYTES = 1 << 20;

  private static final byte[] HEAD = {'h'};

  private final Path dir;
  private final LiveWorkload live;
  private final Database database;
  private Generation current;

  /** How long the log was when a checkpoint last failed. */
  private long failedAtBytes;

  /** Why it is unknown which generation the head on disk names, so that neither may change. */
  private @Nullable RocksDBException doubt;

  private boolean closed;

  private DataFolder(Path dir, LiveWorkload live, Database database) throws RocksDBException {
    this.dir = dir;
    this.live = live;
    this.database = database;
    byte[] head = database.get(HEAD);
    this.current =
        head == null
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
    Database database = Database.open(dir);
    boolean opened = false;
    try {
      DataFolder folder = new DataFolder(dir, live, database);
      folder.current.recover(live, replay);
      database.dropAllBut(folder.current.family());
      StoredPlan.write(dir, live.plan());
      opened = true;
      return folder;
    } catch (RocksDBException | IOException e) {
      throw Database.unreadable(dir, e);
    } catch (UncheckedIOException e) {
      throw Database.unreadable(dir, requireNonNull(e.getCause()));
    } finally {
      if (!opened) {
        database.close();
      }
    }
  }

  /**
   * Logs a record. Once this returns the record survives the death of the process, and it survives
   * a loss of power once the operating system has written it out.
   *
   * @throws UncheckedIOException if it cannot be written. The record must then not be applied or
   *     acknowledged, though a restart may still replay it.
   */
  public synchronized void append(byte[] record) {
    checkOpen();
    try {
      writable().append(record);
    } catch (RocksDBException e) {
      throw unwritable(e);
    }
  }

  /**
   * Writes a checkpoint if the log is twice the size of the last one, so that neither checkpoints
   * nor a restart cost more than a share of the writing. Call it between records.
   *
   * @return whether it wrote one
   * @throws UncheckedIOException if it cannot be written, in which case nothing is lost, and it is
   *     due again when the log has grown by as much once more
   */
  public boolean checkpointIfDue() {
    return isDue() && live.write(this::checkpointIfDue);
  }

  private synchronized boolean checkpointIfDue(PlanRuntime runtime) {
    boolean due = isDue();
    if (due) {
      checkpoint(runtime);
    }
    return due;
  }

  private synchronized boolean isDue() {
    return !closed
        && current.logBytes() - failedAtBytes
            >= Math.max(SHORTEST_LOG_BYTES, 2 * current.checkpointBytes());
  }

  private void checkpoint(PlanRuntime runtime) {
    failedAtBytes = current.logBytes();
    try {
      Generation next = writable().next(runtime);
      moveHead(next);
      current = next;
      failedAtBytes = 0;
      database.dropAllBut(next.family());
    } catch (RocksDBException e) {
      throw unwritable(e);
    } catch (UncheckedIOException e) {
      throw unwritable(requireNonNull(e.getCause()));
    }
  }

  private void moveHead(Generation next) throws RocksDBException {
    try {
      database.putDurably(HEAD, Longs.toByteArray(next.number()));
    } catch (RocksDBException e) {
      doubt = e;
      throw e;
    }
  }

  private Generation writable() throws RocksDBException {
    if (doubt != null) {
      throw doubt;
    }
    return current;
  }

  /**
   * Stores a small value under a name. It is as safe as a record, and keeps its order among them.
   *
   * @throws UncheckedIOException if it cannot be written
   */
  public synchronized void put(String name, byte[] value) {
    checkOpen();
    try {
      database.put(keyOf(name), value);
    } catch (RocksDBException e) {
      throw unwritable(e);
    }
  }

  public synchronized Optional<byte[]> get(String name) {
    checkOpen();
    try {
      return Optional.ofNullable(database.get(keyOf(name)));
    } catch (RocksDBException e) {
      throw Database.unreadable(dir, e);
    }
  }

  private static byte[] keyOf(String name) {
    return ("v" + name).getBytes(StandardCharsets.UTF_8);
  }

  private void checkOpen() {
    checkState(!closed, "the data folder is closed");
  }

  private UncheckedIOException unwritable(Exception cause) {
    return new UncheckedIOException(
        "%s: cannot write to the data folder (%s); what was written before is safe, so make room or repair the disk, and restart"
            .formatted(dir, cause.getMessage()),
        new IOException(cause));
  }

  /**
   * Writes a checkpoint, unless nothing was logged since the last, and lets go of the folder.
   *
   * @throws UncheckedIOException if it cannot be written, in which case the log stays
   */
  @Override
  public void close() {
    live.write(this::close);
  }

  private synchronized boolean close(PlanRuntime runtime) {
    if (closed) {
      return false;
    }
    closed = true;
    try (database) {
      if (current.logBytes() > 0) {
        checkpoint(runtime);
      }
    }
    return true;
  }
}
