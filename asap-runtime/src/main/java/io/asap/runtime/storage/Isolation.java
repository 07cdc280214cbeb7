package io.asap.runtime.storage;

import com.google.common.collect.ObjectArrays;
import io.asap.runtime.execution.QueryLimits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Runs writes one at a time, and queries beside them that each see a write whole or not at all. */
public final class Isolation {
  private final Lock writer = new ReentrantLock(true);
  private final LongSupplier version;

  /** By source, the oldest time that has changed since the last commit. */
  private final Map<String, Long> underWay = new HashMap<>();

  private volatile Snapshot[] open = {};

  Isolation(LongSupplier version) {
    this.version = version;
  }

  /** Runs a write, which must commit what it changes. */
  public <T> T write(Supplier<T> write) {
    writer.lock();
    try {
      return write.get();
    } finally {
      writer.unlock();
    }
  }

  /**
   * Runs a query in a snapshot. After a conflict it runs in one that is taken between two writes,
   * and after a second conflict the writer has to wait for it.
   *
   * @param through the latest time that it may read
   * @throws CancellationException at the deadline
   */
  public <T> T read(long through, QueryLimits limits, Function<Snapshot, T> query) {
    try {
      return readAndClose(open(through), query);
    } catch (Snapshot.Conflict first) {
      try {
        return readAndClose(betweenWrites(limits, () -> open(through)), query);
      } catch (Snapshot.Conflict second) {
        return betweenWrites(limits, () -> query.apply(Snapshot.LATEST));
      }
    }
  }

  private synchronized Snapshot open(long through) {
    Snapshot snapshot = new Snapshot(version.getAsLong(), through, underWay);
    open = ObjectArrays.concat(open, snapshot);
    return snapshot;
  }

  private <T> T readAndClose(Snapshot snapshot, Function<Snapshot, T> query) {
    try {
      return query.apply(snapshot);
    } finally {
      close(snapshot);
    }
  }

  private synchronized void close(Snapshot snapshot) {
    open = Arrays.stream(open).filter(other -> !other.equals(snapshot)).toArray(Snapshot[]::new);
  }

  private <T> T betweenWrites(QueryLimits limits, Supplier<T> action) {
    try {
      if (!writer.tryLock(limits.nanosLeft(), TimeUnit.NANOSECONDS)) {
        throw new CancellationException("the deadline has passed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the thread was interrupted");
    }
    try {
      return action.get();
    } finally {
      writer.unlock();
    }
  }

  synchronized void willChange(Source source, long from) {
    underWay.put(source.name, from);
    for (Snapshot snapshot : open) {
      snapshot.willChange(source, from);
    }
  }

  /** It must follow {@link #willChange}, which tells the snapshots that open meanwhile. */
  void willOverwrite(Source source, long from) {
    for (Snapshot snapshot : open) {
      snapshot.willOverwrite(source, from);
    }
  }

  /** It must follow {@link #willChange} too. */
  void willAppend(Series series, long from) {
    for (Snapshot snapshot : open) {
      snapshot.willAppend(series, from);
    }
  }

  /** Learns that the version now stands for all that was under way. */
  synchronized void committed() {
    underWay.clear();
  }
}
