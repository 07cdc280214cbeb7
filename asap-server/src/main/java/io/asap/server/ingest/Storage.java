package io.asap.server.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.Checkpoint;
import io.asap.store.DataFolder;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the write path keeps in the data folder, or nowhere if the server runs in memory. One thread
 * at a time may use it, and any may {@link #sync}.
 */
final class Storage {
  private static final String NEWEST = "newest";

  private final Journal journal = new Journal();
  private final Consumer<String> log;
  private final @Nullable DataFolder folder;
  private LiveWorkload live;
  private volatile long checkpointedAt = System.currentTimeMillis();

  /** The records since a snapshot, while another runtime catches up from it. */
  private @Nullable Queue<byte[]> tail;

  private long newest = SentSeries.BEGINNING;

  /**
   * Restores the last checkpoint.
   *
   * @param replay is given each batch of the log, and its times
   */
  Storage(
      @Nullable Path path,
      LiveWorkload live,
      SeriesDictionary dictionary,
      BiConsumer<WriteBatch, Journal.Times> replay,
      Consumer<String> log) {
    this.log = log;
    this.live = live;
    Journal.Reader reader = new Journal.Reader(dictionary);
    WriteBatch batch = new WriteBatch();
    Consumer<byte[]> records =
        record -> {
          Journal.Times times = reader.read(record, batch);
          newest = Math.max(newest, times.newest());
          replay.accept(batch, times);
        };
    this.folder =
        path == null ? null : DataFolder.open(path, DataFolder.Owner.SERVER, live, records, log);
    newest = Math.max(newest, get(NEWEST).map(Longs::fromByteArray).orElse(newest));
  }

  /** Returns the time of the newest sample logged, but not beyond the clock of that moment. */
  long newest() {
    return newest;
  }

  Optional<DataFolder.Loss> loss() {
    return folder == null ? Optional.empty() : folder.loss();
  }

  /**
   * Must come before each change, as a failed write stops all others until this succeeds.
   *
   * @return whether a checkpoint may have been written
   */
  boolean repair() {
    boolean repaired = folder != null && folder.repair();
    if (repaired) {
      journal.endEpoch();
    }
    return repaired;
  }

  void append(WriteBatch batch, long eventTime, long newestTime) {
    Journal.Times times =
        new Journal.Times(eventTime, newestTime, live.plan().deployment().latenessMillis());
    if (folder != null || tail != null) {
      try {
        byte[] record = journal.encode(batch, times);
        if (folder != null) {
          folder.append(record, times.newest());
        }
        if (tail != null) {
          tail.add(record);
        }
      } catch (RuntimeException | Error e) {
        journal.endEpoch();
        throw e;
      }
    }
    newest = times.newest();
  }

  /**
   * What the runtime held at one moment, and the records that have come since.
   *
   * @param restore puts it in a workload that has had no rows. It may run beside writes.
   */
  record Snapshot(Consumer<LiveWorkload> restore, Queue<byte[]> tail) {}

  /** Takes a snapshot, whose tail grows until {@link #switchTo}. */
  Snapshot snapshot() {
    Checkpoint checkpoint = folder == null ? live.write(Checkpoint::of) : folder.snapshot();
    journal.endEpoch();
    tail = new ConcurrentLinkedQueue<>();
    return new Snapshot(
        successor ->
            successor.write(
                runtime -> {
                  checkpoint.restoreInto(runtime);
                  return runtime;
                }),
        tail);
  }

  /** Goes on with a workload that has caught up from a snapshot, or with the same one. */
  void switchTo(LiveWorkload next) {
    tail = null;
    live = next;
    if (folder != null) {
      folder.switchTo(next);
    }
  }

  void put(String name, byte[] value) {
    if (folder != null) {
      folder.put(name, value);
    }
  }

  Optional<byte[]> get(String name) {
    return folder == null ? Optional.empty() : folder.get(name);
  }

  void sync() {
    if (folder != null) {
      folder.sync();
    }
  }

  /** Returns when the last checkpoint was written, or else when the folder was opened. */
  long checkpointedAt() {
    return checkpointedAt;
  }

  void checkpointIfDue() {
    if (folder != null && folder.isCheckpointDue()) {
      checkpoint(folder);
    }
  }

  /** Does what has become due with no write, as queries seal chunks and let go of others. */
  void tidy() {
    if (folder != null && folder.isWritable()) {
      checkpointIfDue();
      folder.reclaimIfDue();
    }
  }

  /** Begins a checkpoint. If that fails the log is still there, and a start only takes longer. */
  @SuppressWarnings("FutureReturnValueIgnored") // The folder waits for it before it closes.
  private void checkpoint(DataFolder open) {
    journal.endEpoch();
    try {
      open.put(NEWEST, Longs.toByteArray(newest));
      // The writers that wait for a sync then get one, even if the checkpoint fills the disk.
      open.sync();
      open.beginCheckpoint()
          .whenComplete(
              (done, failure) -> {
                if (failure == null) {
                  checkpointedAt = System.currentTimeMillis();
                } else {
                  log.accept(String.valueOf(requireNonNull(failure.getCause()).getMessage()));
                }
              });
    } catch (UncheckedIOException e) {
      log.accept(requireNonNull(e.getMessage()));
    }
  }

  /** Returns the data folder, to a thread that only measures it or takes a backup. */
  Optional<DataFolder> folder() {
    return Optional.ofNullable(folder);
  }

  /**
   * Lets go of the folder.
   *
   * @param sound whether the runtime has just what was logged, so that it may be saved
   */
  void close(boolean sound) {
    if (folder != null) {
      try (folder) {
        if (sound && (folder.hasLog() || folder.isCheckpointDue())) {
          checkpoint(folder);
        }
      } catch (UncheckedIOException e) {
        log.accept(requireNonNull(e.getMessage()));
      }
    }
  }
}
