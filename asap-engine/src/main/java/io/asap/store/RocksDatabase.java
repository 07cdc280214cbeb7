package io.asap.store;

import com.google.common.collect.Maps;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteOptions;

/** A folder's RocksDB, with the native objects that it needs. Its lock keeps out other users. */
final class RocksDatabase implements AutoCloseable {
  private static final long BUFFER_BYTES = 8 << 20;
  private static final int OPEN_FILES = 128;
  private static final String FOLDER = "rocksdb";

  private final Logger logger = new Silence();

  // A damaged log ends at its last whole record. The bookmark tells whether that loses any.
  private final DBOptions options =
      new DBOptions()
          .setCreateIfMissing(true)
          .setAllowFAllocate(false)
          .setWalRecoveryMode(WALRecoveryMode.PointInTimeRecovery)
          .setAvoidFlushDuringShutdown(true)
          .setMaxOpenFiles(OPEN_FILES)
          .setLogger(logger);

  private final ColumnFamilyOptions rootOptions = new ColumnFamilyOptions();

  /** A generation is read once and dropped whole, so a cache or compaction would gain nothing. */
  private final ColumnFamilyOptions familyOptions =
      new ColumnFamilyOptions()
          .setWriteBufferSize(BUFFER_BYTES)
          .setCompressionType(CompressionType.LZ4_COMPRESSION)
          .setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true))
          .setDisableAutoCompactions(true);

  private final WriteOptions logged = new WriteOptions();
  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  private final FlushOptions waiting = new FlushOptions().setWaitForFlush(true);
  private final Map<String, ColumnFamilyHandle> families = new HashMap<>();
  private final ColumnFamilyHandle root;
  private final RocksDB rocks;

  /** RocksDB's own log is a file that even a process which is refused the lock would replace. */
  private static final class Silence extends Logger {
    Silence() {
      super(InfoLogLevel.FATAL_LEVEL);
    }

    @Override
    protected void log(InfoLogLevel level, String message) {
      // Every failure also comes back from the call that met it.
    }
  }

  RocksDatabase(Path dir) throws RocksDBException {
    String path = dir.resolve(FOLDER).toString();
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    descriptors.add(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, rootOptions));
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try (Options listing = new Options()) {
      for (byte[] name : RocksDB.listColumnFamilies(listing, path)) {
        if (!Arrays.equals(name, RocksDB.DEFAULT_COLUMN_FAMILY)) {
          descriptors.add(new ColumnFamilyDescriptor(name, familyOptions));
        }
      }
      rocks = RocksDB.open(options, path, descriptors, handles);
    } catch (RocksDBException e) {
      closeOptions();
      throw e;
    }
    root = handles.get(0);
    for (int i = 1; i < handles.size(); i++) {
      families.put(
          new String(descriptors.get(i).getName(), StandardCharsets.UTF_8), handles.get(i));
    }
  }

  static RocksDatabase open(Path dir) throws IOException {
    loadLibrary();
    PrivateFiles.createFolder(dir.resolve(FOLDER));
    try {
      return new RocksDatabase(dir);
    } catch (RocksDBException e) {
      String message = String.valueOf(e.getMessage());
      if (message.contains("lock file") || message.contains("lock hold by")) {
        throw inUse(dir);
      }
      throw unreadable(dir, e);
    }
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

  /**
   * RocksDB deletes its unpacked library when the JVM exits, which a killed one never does. A
   * loaded library needs no file, so it is deleted at once wherever the system allows that.
   */
  private static void loadLibrary() {
    try {
      Path unpacked = Files.createTempDirectory("asap-rocksdb");
      unpacked.toFile().deleteOnExit();
      try {
        NativeLibraryLoader.getInstance().loadLibrary(unpacked.toString());
        RocksDB.loadLibrary();
      } finally {
        try (Stream<Path> files = Files.list(unpacked)) {
          if (files.allMatch(file -> file.toFile().delete())) {
            Files.delete(unpacked);
          }
        }
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new InputException(
          "%s: cannot load RocksDB from the temporary folder (%s); set java.io.tmpdir to one that has room and allows programs"
              .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
          e);
    }
  }

  Optional<ColumnFamilyHandle> family(String name) {
    return Optional.ofNullable(families.get(name));
  }

  /** Creates an empty column family, in place of any that has its name. */
  ColumnFamilyHandle create(String name) throws RocksDBException {
    drop(name);
    ColumnFamilyHandle family =
        rocks.createColumnFamily(
            new ColumnFamilyDescriptor(name.getBytes(StandardCharsets.UTF_8), familyOptions));
    families.put(name, family);
    return family;
  }

  void dropAllBut(ColumnFamilyHandle kept) throws RocksDBException {
    for (String name :
        List.copyOf(Maps.filterValues(families, f -> f.getID() != kept.getID()).keySet())) {
      drop(name);
    }
    // The write-ahead log is freed only once nothing in it is unflushed.
    flush(root);
  }

  private void drop(String name) throws RocksDBException {
    ColumnFamilyHandle family = families.get(name);
    if (family != null) {
      rocks.dropColumnFamily(family);
      families.remove(name);
      rocks.destroyColumnFamilyHandle(family);
    }
  }

  byte @Nullable [] get(byte[] key) throws RocksDBException {
    return get(root, key);
  }

  byte @Nullable [] get(ColumnFamilyHandle family, byte[] key) throws RocksDBException {
    return rocks.get(family, key);
  }

  RocksIterator iterate(ColumnFamilyHandle family) {
    return rocks.newIterator(family);
  }

  void put(byte[] key, byte[] value) throws RocksDBException {
    put(root, key, value);
  }

  /** Writes a value as far as the operating system. */
  void put(ColumnFamilyHandle family, byte[] key, byte[] value) throws RocksDBException {
    rocks.put(family, logged, key, value);
  }

  /** Writes a value, and all that was put before it, as far as the disk. */
  void putDurably(byte[] key, byte[] value) throws RocksDBException {
    rocks.put(root, synced, key, value);
  }

  /** Takes all that was put as far as the disk. Puts may go on meanwhile. */
  void syncLog() throws RocksDBException {
    rocks.syncWal();
  }

  /** Writes a value that is safe only after a {@link #flush}. */
  void load(ColumnFamilyHandle family, byte[] key, byte[] value) throws RocksDBException {
    rocks.put(family, unlogged, key, value);
  }

  void flush(ColumnFamilyHandle family) throws RocksDBException {
    rocks.flush(waiting, family);
  }

  @Override
  public void close() {
    if (!rocks.isOwningHandle()) {
      return;
    }
    families.values().forEach(ColumnFamilyHandle::close);
    root.close();
    rocks.close();
    closeOptions();
  }

  private void closeOptions() {
    List.of(waiting, unlogged, synced, logged, familyOptions, rootOptions, options, logger)
        .forEach(object -> object.close());
  }
}
