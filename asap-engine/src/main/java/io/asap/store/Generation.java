package io.asap.store;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.asap.engine.LiveWorkload;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * A checkpoint and the log that follows it. They have a column family to themselves, so dropping
 * them frees their files at once, with no compaction. The first generation has only a log.
 */
final class Generation {
  private static final int CHUNK_BYTES = 1 << 18;

  // Keys: a part's hash and a chunk's number; the checkpoint's size; a record's number.
  private static final byte[] CHUNK = {'c'};
  private static final byte[] SIZE = {'k'};
  private static final byte[] RECORD = {'r'};

  private final RocksDatabase database;
  private final long number;
  private final ColumnFamilyHandle family;
  private long checkpointBytes;
  private long logBytes;
  private long records;

  private Generation(RocksDatabase database, long number, ColumnFamilyHandle family) {
    this.database = database;
    this.number = number;
    this.family = family;
  }

  static Generation first(RocksDatabase database) throws RocksDBException {
    Optional<ColumnFamilyHandle> family = database.family(nameOf(0));
    return new Generation(
        database, 0, family.isPresent() ? family.get() : database.create(nameOf(0)));
  }

  static Generation open(RocksDatabase database, long number) throws RocksDBException {
    return new Generation(
        database,
        number,
        database
            .family(nameOf(number))
            .orElseThrow(() -> new RocksDBException("its last checkpoint is missing")));
  }

  private static String nameOf(long number) {
    return "generation-" + number;
  }

  long number() {
    return number;
  }

  ColumnFamilyHandle family() {
    return family;
  }

  long checkpointBytes() {
    return checkpointBytes;
  }

  long logBytes() {
    return logBytes;
  }

  long records() {
    return records;
  }

  /**
   * Goes on where a generation stood before its database was opened anew, and returns whether this
   * has all that the other had.
   */
  boolean resume(Generation before) throws RocksDBException {
    checkpointBytes = before.checkpointBytes;
    logBytes = before.logBytes;
    records = before.records;
    return number == before.number
        && (records == 0 || database.get(family, recordKey(records - 1)) != null);
  }

  void recover(LiveWorkload live, Consumer<byte[]> replay) throws RocksDBException {
    if (number > 0) {
      checkpointBytes = Longs.fromByteArray(requireNonNull(database.get(family, SIZE)));
      live.write(
          runtime -> {
            Checkpoint.restore(runtime, this::openPart);
            return runtime;
          });
    }
    try (RocksIterator log = database.iterate(family)) {
      for (log.seek(RECORD); log.isValid(); log.next()) {
        if (!Arrays.equals(log.key(), recordKey(records))) {
          throw new RocksDBException("record " + records + " of its log is missing");
        }
        byte[] record = log.value();
        count(record);
        replay.accept(record);
      }
      log.status();
    }
  }

  void append(byte[] record) throws RocksDBException {
    database.put(family, recordKey(records), record);
    count(record);
  }

  private static byte[] recordKey(long record) {
    return Bytes.concat(RECORD, Longs.toByteArray(record));
  }

  private void count(byte[] record) {
    records++;
    logBytes += RECORD.length + Long.BYTES + record.length;
  }

  /** Writes the generation after this one, which is on disk when it returns. */
  Generation next(PlanRuntime runtime) throws RocksDBException {
    Generation next = new Generation(database, number + 1, database.create(nameOf(number + 1)));
    Checkpoint.write(runtime, part -> next.new ChunkWriter(part));
    database.load(next.family, SIZE, Longs.toByteArray(next.checkpointBytes));
    database.flush(next.family);
    return next;
  }

  private static byte[] chunkKey(String part, long chunk) {
    return Bytes.concat(
        CHUNK, Hashing.sha256().hashUnencodedChars(part).asBytes(), Longs.toByteArray(chunk));
  }

  private Optional<InputStream> openPart(String part) {
    ChunkReader reader = new ChunkReader(part);
    try {
      return reader.fetch() ? Optional.of(reader) : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class ChunkWriter extends OutputStream {
    private final String part;
    private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    private long chunks;

    ChunkWriter(String part) {
      this.part = part;
    }

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      chunk.write(bytes, offset, length);
      if (chunk.size() >= CHUNK_BYTES) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      if (chunk.size() > 0) {
        try {
          database.load(family, chunkKey(part, chunks++), chunk.toByteArray());
        } catch (RocksDBException e) {
          throw new IOException(e.getMessage(), e);
        }
        checkpointBytes += chunk.size();
        chunk.reset();
      }
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }

  private final class ChunkReader extends InputStream {
    private final String part;
    private long chunks;
    private ByteArrayInputStream chunk = new ByteArrayInputStream(new byte[0]);

    ChunkReader(String part) {
      this.part = part;
    }

    /** Returns whether there is anything left to read. */
    boolean fetch() throws IOException {
      try {
        if (chunk.available() == 0) {
          byte[] bytes = database.get(family, chunkKey(part, chunks));
          if (bytes == null) {
            return false;
          }
          chunk = new ByteArrayInputStream(bytes);
          chunks++;
        }
        return true;
      } catch (RocksDBException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public int read() throws IOException {
      return fetch() ? chunk.read() : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return fetch() ? chunk.read(bytes, offset, length) : -1;
    }
  }
}
