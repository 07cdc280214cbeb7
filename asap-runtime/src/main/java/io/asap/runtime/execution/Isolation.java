package io.asap.runtime.execution;

import com.google.common.collect.ObjectArrays;
import io.asap.runtime.batch.SampleReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Runs writes one at a time, and queries beside them that each see a write whole or not at all. */
public final class Isolation {
  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock(true);
  private final LongSupplier version;

  /** By source, the oldest time that has changed since the last commit. */
  private final Map<String, Long> underWay = new HashMap<>();

  private volatile Snapshot[] open = {};

  public Isolation(LongSupplier version) {
    this.version = version;
  }

  /** Runs a write, which must commit what it changes. */
  public <T> T write(Supplier<T> write) {
    lock.writeLock().lock();
    try {
      return write.get();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** Returns whether this thread is within a write. */
  public boolean isWriter() {
    return lock.isWriteLockedByCurrentThread();
  }

  /**
   * Runs a query in a snapshot. After a conflict it runs in one that is taken between two writes,
   * and after a second conflict the writer has to wait for it.
   *
   * @throws CancellationException at the deadline
   */
  public <T> T read(Snapshot.Scope scope, QueryLimits limits, Function<Snapshot, T> query) {
    try {
      return readAndClose(open(scope), query);
    } catch (Snapshot.Conflict first) {
      try {
        return readAndClose(betweenWrites(limits, () -> open(scope)), query);
      } catch (Snapshot.Conflict second) {
        return betweenWrites(limits, () -> query.apply(Snapshot.LATEST));
      }
    }
  }

  private synchronized Snapshot open(Snapshot.Scope scope) {
    Snapshot snapshot = new Snapshot(version.getAsLong(), scope, underWay);
    open = ObjectArrays.concat(open, snapshot);
    return snapshot;
  }

  private <T> T readAndClose(Snapshot snapshot, Function<Snapshot, T> query) {
    try {
      return query.apply(snapshot);
    } finally {
      remove(snapshot);
      snapshot.close();
    }
  }

  private synchronized void remove(Snapshot snapshot) {
    open = Arrays.stream(open).filter(other -> !other.equals(snapshot)).toArray(Snapshot[]::new);
  }

  private <T> T betweenWrites(QueryLimits limits, Supplier<T> action) {
    try {
      if (!lock.readLock().tryLock(limits.nanosLeft(), TimeUnit.NANOSECONDS)) {
        throw new CancellationException("the deadline has passed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the thread was interrupted");
    }
    try {
      return action.get();
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Learns the oldest time that the write under way changes in a source. */
  public synchronized void willChange(String source, long from) {
    underWay.put(source, from);
    for (Snapshot snapshot : open) {
      snapshot.willChange(source, from);
    }
  }

  /** It must follow {@link #willChange}, which tells the snapshots that open meanwhile. */
  public void willReplace(String source, long from) {
    for (Snapshot snapshot : open) {
      snapshot.willReplace(source, from);
    }
  }

  /** It must follow {@link #willChange} too. */
  public void willAdd(String source, SampleReader series, long from) {
    for (Snapshot snapshot : open) {
      snapshot.willAdd(source, series, from);
    }
  }

  /** Learns that the version now stands for all that was under way. */
  public synchronized void committed() {
    underWay.clear();
  }
}
