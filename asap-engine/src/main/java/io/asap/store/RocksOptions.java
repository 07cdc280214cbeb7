package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asap.workload.InputException;
import io.asap.workload.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteOptions;

/** The native objects that configure a folder's RocksDB. */
final class RocksOptions implements AutoCloseable {
  /** The size of a buffer of writes, and of a file of sealed chunks. */
  static final long FILE_BYTES = 8 << 20;

  private static final int OPEN_FILES = 256;
  private static final int BLOCK_BYTES = 16 << 10;

  private final Logger logger = new Silence();
  private final CompressionOptions fastest = new CompressionOptions().setLevel(1);

  // A damaged log ends at its last whole record. The bookmark tells whether that loses any.
  final DBOptions database =
      new DBOptions()
          .setCreateIfMissing(true)
          .setAllowFAllocate(false)
          .setWalRecoveryMode(WALRecoveryMode.PointInTimeRecovery)
          .setMaxTotalWalSize(2 * FILE_BYTES)
          .setAvoidFlushDuringShutdown(true)
          .setMaxOpenFiles(OPEN_FILES)
          .setLogger(logger);

  /** The runtime caches the chunks that it has decoded. */
  private final ColumnFamilyOptions compacted =
      uncached()
          .setCompressionType(CompressionType.ZSTD_COMPRESSION)
          .setCompressionOptions(fastest)
          .setTargetFileSizeBase(FILE_BYTES)
          .setMaxBytesForLevelBase(4 * FILE_BYTES);

  /** A checkpoint or a segment of the log is dropped whole, so compaction would gain nothing. */
  private final ColumnFamilyOptions readOnce =
      uncached()
          .setCompressionType(CompressionType.LZ4_COMPRESSION)
          .setDisableAutoCompactions(true);

  final WriteOptions logged = new WriteOptions();
  final WriteOptions synced = new WriteOptions().setSync(true);
  final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  final FlushOptions waiting = new FlushOptions().setWaitForFlush(true);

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

  private RocksOptions() {}

  static RocksOptions create() {
    loadLibrary();
    return new RocksOptions();
  }

  private static ColumnFamilyOptions uncached() {
    return new ColumnFamilyOptions()
        .setWriteBufferSize(FILE_BYTES)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setNoBlockCache(true).setBlockSize(BLOCK_BYTES));
  }

  /** Describes a column family. One that is dropped whole has a number in its name. */
  ColumnFamilyDescriptor family(String name) {
    boolean numbered = Character.isDigit(name.charAt(name.length() - 1));
    return new ColumnFamilyDescriptor(name.getBytes(UTF_8), numbered ? readOnce : compacted);
  }

  /**
   * RocksDB deletes its unpacked library when the JVM exits, which a killed one never does. A
   * loaded library needs no file, so it is deleted at once wherever the system allows that.
   */
  private static void loadLibrary() {
    Platform.check();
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

  @Override
  public void close() {
    List.of(waiting, unlogged, synced, logged, readOnce, compacted, database, fastest, logger)
        .forEach(object -> object.close());
  }
}
