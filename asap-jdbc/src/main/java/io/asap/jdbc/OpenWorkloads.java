package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.input.FilePatterns;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * The workloads that have connections, by file. One is loaded by its first and freed by its last.
 */
final class OpenWorkloads {
  private final Map<Path, Supplier<SharedWorkload>> workloads = new HashMap<>();
  private final Multiset<Path> users = HashMultiset.create();

  /** One connection's hold on a workload. */
  final class Lease implements AutoCloseable {
    private final Path key;
    private final SharedWorkload workload;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Lease(Path key, SharedWorkload workload) {
      this.key = key;
      this.workload = workload;
    }

    SharedWorkload workload() {
      return workload;
    }

    @Override
    public void close() throws SQLException {
      if (!closed.getAndSet(true) && leave(key)) {
        workload.engine().data().databases().close();
      }
    }
  }

  Lease open(Path file) {
    Path key = FilePatterns.identity(file);
    Supplier<SharedWorkload> workload = join(key, file);
    try {
      // Outside the lock, so that a large workload does not hold up the connections to others.
      return new Lease(key, workload.get());
    } catch (RuntimeException e) {
      leave(key);
      throw e;
    }
  }

  private synchronized Supplier<SharedWorkload> join(Path key, Path file) {
    users.add(key);
    return workloads.computeIfAbsent(key, absent -> Suppliers.memoize(() -> load(key, file)));
  }

  private static SharedWorkload load(Path key, Path file) {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    try {
      return new SharedWorkload(engine, requireNonNull(engine.insertLogs().get(key)));
    } catch (RuntimeException fault) {
      try {
        engine.data().databases().close();
      } catch (SQLException e) {
        fault.addSuppressed(e);
      }
      throw fault;
    }
  }

  /** Returns whether that was the last user. */
  private synchronized boolean leave(Path key) {
    users.remove(key);
    return !users.contains(key) && workloads.remove(key) != null;
  }
}
