package io.asap.store;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.disk.ChunkKey;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.workload.Deployment;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a folder's checkpoints. The writer only cuts the log and notes what the runtime holds. The
 * rest is a job for another thread, which then frees what the checkpoint has replaced.
 */
final class Checkpointer {
  /** A shorter log is replayed faster than a checkpoint is made safe. */
  private static final long SHORTEST_LOG_BYTES = 1 << 20;

  /** A byte of a checkpoint costs a little more CPU than the writes that fill a byte of the log. */
  private static final int LOG_BYTES_PER_CHECKPOINT_BYTE = 3;

  /** A request that has chosen a plan begins to read within this time of the plan's end. */
  private static final Duration LAST_READER = Duration.ofSeconds(10);

  /** Chunks that no checkpoint needs, which may go once some queries have ended. */
  private record Garbage(Predicate<ChunkKey> chunks, BooleanSupplier readersDone) {}

  private final RocksDatabase database;
  private final RecordLog log;
  private final ChunkTable table;
  private final ChunkStore chunks;
  private final DiskBudget budget;
  private volatile StoredCheckpoint last;

  /** The oldest that waits for its readers. A later checkpoint finds what has joined it since. */
  private volatile @Nullable Garbage waiting;

  /** How many bytes of chunks had been written when the last was taken. */
  private long sealedBytes;

  /** Whether another runtime may refer to chunks that the running one does not. */
  private boolean shared;

  /** Whether that was so at some time since the last was taken. */
  private boolean wasShared;

  Checkpointer(
      RocksDatabase database,
      RecordLog log,
      ChunkTable table,
      ChunkStore chunks,
      DiskBudget budget,
      StoredCheckpoint last) {
    this.budget = budget;
    this.database = database;
    this.log = log;
    this.table = table;
    this.chunks = chunks;
    this.last = last;
  }

  StoredCheckpoint last() {
    return last;
  }

  void setShared(boolean shared) {
    this.shared = shared;
    wasShared |= shared;
  }

  /**
   * Returns whether a restart would redo a few times the work of a checkpoint, so that neither
   * costs more than a share of the writing.
   */
  boolean isDue(Deployment deployment) {
    long usual = Math.max(SHORTEST_LOG_BYTES, LOG_BYTES_PER_CHECKPOINT_BYTE * last.bytes());
    double afforded = Math.max((double) last.bytes(), DiskBudget.longestLog(deployment));
    return last.isOfFirstFormat()
        || log.bytes() + table.writtenBytes() - sealedBytes >= Math.min((double) usual, afforded);
  }

  /** Takes a checkpoint, and returns the job of writing it. One job at a time may run. */
  DataFolder.Action take(PlanRuntime runtime) throws IOException {
    budget.enforce(runtime.dataflow(), last.bytes(), table.compression());
    sealedBytes = table.writtenBytes();
    long segment = log.cut();
    long firstRecord = log.end();
    // Queries seal chunks too. In this order, each chunk in use is either held or later.
    long firstLaterId = chunks.nextId();
    List<SealedChunk<?>> held = new ArrayList<>(runtime.dataflow().sealedChunks());
    Checkpoint checkpoint = Checkpoint.of(runtime);
    BooleanSupplier readersDone = wasShared ? lastReadersDone() : chunks.currentReadersDone();
    boolean mayReclaim = !shared;
    wasShared = shared;
    return () -> {
      StoredCheckpoint next = StoredCheckpoint.write(database, checkpoint, segment, firstRecord);
      Set<ChunkKey> needed = held.stream().map(SealedChunk::key).collect(toSet());
      chunks.flush();
      table.secure(needed);
      next.commit(database);
      last = next;
      dropReplaced();
      if (!readersDone.getAsBoolean() || !mayReclaim) {
        reclaim();
      }
      if (mayReclaim && (waiting == null || readersDone.getAsBoolean())) {
        waiting = new Garbage(key -> key.id() < firstLaterId && !needed.contains(key), readersDone);
        reclaim();
      }
    };
  }

  /** Returns a test of whether the queries of a plan that has been replaced have all ended. */
  private BooleanSupplier lastReadersDone() {
    Stopwatch since = Stopwatch.createStarted();
    Supplier<BooleanSupplier> readers = Suppliers.memoize(chunks::currentReadersDone);
    return () -> since.elapsed().compareTo(LAST_READER) >= 0 && readers.get().getAsBoolean();
  }

  boolean canReclaim() {
    Garbage garbage = waiting;
    return garbage != null && garbage.readersDone.getAsBoolean();
  }

  /** Deletes the chunks that have waited for queries, if those have ended. It is a job. */
  void reclaim() throws IOException {
    Garbage garbage = waiting;
    if (garbage != null && garbage.readersDone.getAsBoolean()) {
      waiting = null;
      table.reclaim(garbage.chunks);
    }
  }

  /** Deletes what earlier starts have sealed, if the checkpoint can refer to no chunk. */
  void dropOrphans() throws IOException {
    if (!last.exists() || last.isOfFirstFormat()) {
      table.reclaim(key -> true);
    }
  }

  /** Drops what lies before the current checkpoint, and any later one that was not finished. */
  void dropReplaced() throws IOException {
    last.dropOthers(database);
    log.dropBefore(last.segment());
  }

  /** Goes on after the database was opened anew. A commit that failed may have got through. */
  void resume() throws IOException {
    last = StoredCheckpoint.current(database);
    table.resume();
    dropReplaced();
  }
}
