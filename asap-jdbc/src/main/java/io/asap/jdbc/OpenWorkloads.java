package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.cost.CostConstants;
import io.asap.database.Databases;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.input.FilePatterns;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The workloads that have connections, by file. One is loaded by its first and freed by its last.
 */
final class OpenWorkloads {
  private final Map<Path, Supplier<SharedWorkload>> workloads = new HashMap<>();
  private final Map<Path, Path> folders = new HashMap<>();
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
      // The data folder is free before another connection can be the first.
      synchronized (OpenWorkloads.this) {
        if (!closed.getAndSet(true) && leave(key)) {
          try (Databases databases = workload.engine().data().databases()) {
            workload.close();
          }
        }
      }
    }
  }

  /** Opens a workload. If this is its first connection, it may name a folder for the states. */
  Lease open(Path file, @Nullable Path folder) {
    Path key = FilePatterns.identity(file);
    Supplier<SharedWorkload> workload = join(key, file, folder);
    try {
      // Outside the lock, so that a large workload does not hold up the connections to others.
      return new Lease(key, workload.get());
    } catch (RuntimeException e) {
      leave(key);
      throw e;
    }
  }

  private synchronized Supplier<SharedWorkload> join(Path key, Path file, @Nullable Path folder) {
    if (folder != null) {
      Path named = folder.toAbsolutePath().normalize();
      if (!users.contains(key)) {
        folders.put(key, named);
      } else if (!named.equals(folders.get(key))) {
        throw new InputException(
            "%s is open with another data_dir, or with none; give all its connections the same"
                .formatted(file));
      }
    }
    users.add(key);
    return workloads.computeIfAbsent(
        key, absent -> Suppliers.memoize(() -> load(key, file, folder)));
  }

  private static SharedWorkload load(Path key, Path file, @Nullable Path folder) {
    Engine engine =
        Engine.load(
            List.of(file),
            folder == null
                ? Defaults.NONE
                : Defaults.NONE.withCosts(CostConstants.DEFAULT.withDisk()));
    try {
      SharedWorkload workload =
          new SharedWorkload(engine, requireNonNull(engine.insertLogs().get(key)));
      if (folder != null) {
        workload.keepIn(folder);
      }
      return workload;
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
    folders.keySet().retainAll(users.elementSet());
    return !users.contains(key) && workloads.remove(key) != null;
  }
}
