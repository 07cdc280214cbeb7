package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;

/**
 * A folder's RocksDB, whose column families go by name. Thread-safe, also while it is opened anew.
 * A family must not be dropped while another thread uses it.
 */
final class RocksDatabase implements AutoCloseable {
  static final String ROOT = "default";
  static final String FOLDER = "rocksdb";

  /** A value to put, or null to delete the key. */
  @SuppressWarnings("ArrayRecordComponent") // They are written, never compared.
  record Change(String family, byte[] key, byte @Nullable [] value) {}

  @FunctionalInterface
  interface Visitor {
    void visit(byte[] key, byte[] value) throws IOException;
  }

  @FunctionalInterface
  private interface Call<T extends @Nullable Object> {
    T on(RocksDB open) throws RocksDBException, IOException;
  }

  @FunctionalInterface
  private interface Action {
    void on(RocksDB open) throws RocksDBException, IOException;
  }

  private final String path;
  private final RocksOptions options;
  private final Map<String, ColumnFamilyHandle> families = new ConcurrentHashMap<>();

  /** Every call shares it. Opening and closing take it alone. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private @Nullable RocksDB rocks;

  private RocksDatabase(Path dir) {
    this.path = dir.resolve(FOLDER).toString();
    this.options = RocksOptions.create();
  }

  static RocksDatabase open(Path dir) throws IOException {
    PrivateFiles.createFolder(dir.resolve(FOLDER));
    RocksDatabase database = new RocksDatabase(dir);
    try {
      database.connect(false);
      return database;
    } catch (RocksDBException e) {
      database.close();
      throw refusal(dir, e);
    }
  }

  /** Deletes a folder's database, unless it is open. */
  static void destroy(Path dir) {
    RocksDatabase closed = new RocksDatabase(dir);
    try (closed;
        Options plain = new Options()) {
      RocksDB.destroyDB(closed.path, plain);
    } catch (RocksDBException e) {
      throw refusal(dir, e);
    }
  }

  private static InputException refusal(Path dir, RocksDBException cause) {
    String message = String.valueOf(cause.getMessage());
    return message.contains("lock file") || message.contains("lock hold by")
        ? inUse(dir)
        : unreadable(dir, cause);
  }

  static InputException inUse(Path dir) {
    return new InputException(
        dir
            + ": the data folder is in use; stop the process that has it open, or name another folder");
  }

  static InputException unreadable(Path dir, Exception cause) {
    return new InputException(
        "%s: cannot open the data folder (%s); check its permissions and free space, restore a copy, or name another folder"
            .formatted(dir, cause.getMessage()),
        cause);
  }

  private void connect(boolean readOnly) throws RocksDBException {
    Set<String> names = new LinkedHashSet<>(List.of(ROOT));
    try (Options listing = new Options()) {
      RocksDB.listColumnFamilies(listing, path).forEach(name -> names.add(new String(name, UTF_8)));
    }
    List<ColumnFamilyDescriptor> descriptors = names.stream().map(options::family).toList();
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    rocks =
        readOnly
            ? RocksDB.openReadOnly(options.database, path, descriptors, handles)
            : RocksDB.open(options.database, path, descriptors, handles);
    Streams.forEachPair(names.stream(), handles.stream(), families::put);
  }

  private void disconnect() {
    families.values().forEach(ColumnFamilyHandle::close);
    families.clear();
    if (rocks != null) {
      rocks.close();
      rocks = null;
    }
  }

  /**
   * Opens it anew, since RocksDB takes no write after one has failed. Opening needs room too. If
   * that fails, the database can still be read.
   */
  void reopen() throws IOException {
    lock.writeLock().lock();
    try {
      disconnect();
      try {
        connect(false);
      } catch (RocksDBException e) {
        connect(true);
        throw e;
      }
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  private <T extends @Nullable Object> T call(Call<T> call) throws IOException {
    lock.readLock().lock();
    try {
      if (rocks == null) {
        throw new IOException("it is closed");
      }
      return call.on(rocks);
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      lock.readLock().unlock();
    }
  }

  private void run(Action action) throws IOException {
    call(
        open -> {
          action.on(open);
          return true;
        });
  }

  private ColumnFamilyHandle handle(String family) throws IOException {
    ColumnFamilyHandle handle = families.get(family);
    if (handle == null) {
      throw new IOException("its " + family + " is missing");
    }
    return handle;
  }

  /** Returns the numbers of the families whose names are a prefix and a number, in order. */
  NavigableSet<Long> numbered(String prefix) {
    return families.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> Long.valueOf(name.substring(prefix.length())))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Creates an empty column family, unless there is one of that name. */
  void create(String family) throws IOException {
    run(
        open -> {
          if (!families.containsKey(family)) {
            families.put(family, open.createColumnFamily(options.family(family)));
          }
        });
  }

  /** Drops a column family, which frees its files at once. */
  void drop(String family) throws IOException {
    run(
        open -> {
          open.dropColumnFamily(handle(family));
          open.destroyColumnFamilyHandle(requireNonNull(families.remove(family)));
        });
  }

  byte @Nullable [] get(String family, byte[] key) throws IOException {
    return this.<byte @Nullable []>call(open -> open.get(handle(family), key));
  }

  /** Visits the entries of a family in order, from a key on. */
  void scan(String family, byte[] from, Visitor visitor) throws IOException {
    run(
        open -> {
          try (RocksIterator entries = open.newIterator(handle(family))) {
            for (entries.seek(from); entries.isValid(); entries.next()) {
              visitor.visit(entries.key(), entries.value());
            }
            entries.status();
          }
        });
  }

  /** Writes a value as far as the operating system. */
  void put(String family, byte[] key, byte[] value) throws IOException {
    run(open -> open.put(handle(family), options.logged, key, value));
  }

  /** Makes all of some changes or none, as far as the operating system. */
  void write(List<Change> changes) throws IOException {
    run(
        open -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (Change change : changes) {
              if (change.value == null) {
                batch.delete(handle(change.family), change.key);
              } else {
                batch.put(handle(change.family), change.key, change.value);
              }
            }
            open.write(options.logged, batch);
          }
        });
  }

  /** Writes a value, and all that was put before it, as far as the disk. */
  void putDurably(String family, byte[] key, byte[] value) throws IOException {
    run(open -> open.put(handle(family), options.synced, key, value));
  }

  /** Takes all that was put as far as the disk. Puts may go on meanwhile. */
  void syncLog() throws IOException {
    run(RocksDB::syncWal);
  }

  /** Writes a value that is safe only after a {@link #flush}. */
  void load(String family, byte[] key, byte[] value) throws IOException {
    run(open -> open.put(handle(family), options.unlogged, key, value));
  }

  /** Moves a family's buffer into a file. RocksDB frees its own log once no buffer needs it. */
  void flush(String family) throws IOException {
    run(open -> open.flush(options.waiting, handle(family)));
  }

  /** Rewrites the files that have keys from one through another, without what was deleted. */
  void compact(String family, byte[] first, byte[] last) throws IOException {
    run(open -> open.compactRange(handle(family), first, last));
  }

  /** Returns the size of a family's files. */
  long fileBytes(String family) throws IOException {
    return call(open -> open.getLongProperty(handle(family), "rocksdb.live-sst-files-size"));
  }

  /** Makes a database of one moment in another folder, of links to the files that never change. */
  void copyTo(Path dir) throws IOException {
    run(
        open -> {
          try (Checkpoint copy = Checkpoint.create(open)) {
            copy.createCheckpoint(dir.resolve(FOLDER).toString());
          }
        });
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      disconnect();
      options.close();
    } finally {
      lock.writeLock().unlock();
    }
  }
}
