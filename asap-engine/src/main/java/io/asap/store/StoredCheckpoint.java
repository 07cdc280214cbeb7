package io.asap.store;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * A checkpoint in a column family of its own, and where the log goes on after it. The head of the
 * folder names the current one. The next is written in full before the head moves, so whenever the
 * process dies one of them is whole.
 *
 * @param segment that of the log which follows it; 0 if the folder has only a log
 * @param firstRecord the number of the first record that it lacks
 * @param bytes its size, or 0 if that is unknown
 */
record StoredCheckpoint(String family, long segment, long firstRecord, long bytes) {
  private static final String FAMILY = "checkpoint-";
  private static final byte[] HEAD = {'h'};

  /** The key of a block is this, the hash of its part, and its number. */
  private static final byte[] BLOCK = {'c'};

  private static final int BLOCK_BYTES = 1 << 18;

  static StoredCheckpoint current(RocksDatabase database) throws IOException {
    byte[] head = database.get(RocksDatabase.ROOT, HEAD);
    ByteBuffer in = ByteBuffer.wrap(head == null ? new byte[Long.BYTES] : head);
    long segment = in.getLong();
    // Format 1 has the checkpoint in the family of its log, and numbers the records from there.
    return in.hasRemaining()
        ? new StoredCheckpoint(FAMILY + segment, segment, in.getLong(), in.getLong())
        : new StoredCheckpoint(RecordLog.nameOf(segment), segment, 0, 0);
  }

  /** Writes a checkpoint, which is on the disk when this returns but is not yet the current one. */
  static StoredCheckpoint write(
      RocksDatabase database, Checkpoint checkpoint, long segment, long firstRecord)
      throws IOException {
    String family = FAMILY + segment;
    database.create(family);
    LongAdder bytes = new LongAdder();
    checkpoint.writeTo(part -> new BlockWriter(database, family, part, bytes));
    database.flush(family);
    return new StoredCheckpoint(family, segment, firstRecord, bytes.sum());
  }

  /** Moves the head here, once all that was written before is on the disk. */
  void commit(RocksDatabase database) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(3 * Long.BYTES);
    database.putDurably(
        RocksDatabase.ROOT,
        HEAD,
        head.putLong(segment).putLong(firstRecord).putLong(bytes).array());
    database.flush(RocksDatabase.ROOT);
  }

  /** Drops the checkpoint before it, and any that was begun and not finished. */
  void dropOthers(RocksDatabase database) throws IOException {
    for (long other : database.numbered(FAMILY)) {
      if (other != segment) {
        database.drop(FAMILY + other);
      }
    }
  }

  boolean exists() {
    return segment > 0;
  }

  /** Returns whether it has all the history inside, which each start must then seal anew. */
  boolean isOfFirstFormat() {
    return exists() && !family.startsWith(FAMILY);
  }

  void restoreInto(PlanRuntime runtime, RocksDatabase database) {
    Checkpoint.restore(
        runtime,
        part -> {
          BlockReader reader = new BlockReader(database, family, part);
          try {
            return reader.fetch() ? Optional.of(reader) : Optional.empty();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static byte[] keyOf(String part, long block) {
    return Bytes.concat(
        BLOCK, Hashing.sha256().hashUnencodedChars(part).asBytes(), Longs.toByteArray(block));
  }

  private static final class BlockWriter extends OutputStream {
    private final RocksDatabase database;
    private final String family;
    private final String part;
    private final LongAdder written;
    private final ByteArrayOutputStream block = new ByteArrayOutputStream();
    private long blocks;

    BlockWriter(RocksDatabase database, String family, String part, LongAdder written) {
      this.database = database;
      this.family = family;
      this.part = part;
      this.written = written;
    }

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      block.write(bytes, offset, length);
      if (block.size() >= BLOCK_BYTES) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      if (block.size() > 0) {
        database.load(family, keyOf(part, blocks++), block.toByteArray());
        written.add(block.size());
        block.reset();
      }
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }

  private static final class BlockReader extends InputStream {
    private final RocksDatabase database;
    private final String family;
    private final String part;
    private long blocks;
    private ByteArrayInputStream block = new ByteArrayInputStream(new byte[0]);

    BlockReader(RocksDatabase database, String family, String part) {
      this.database = database;
      this.family = family;
      this.part = part;
    }

    /** Returns whether there is anything left to read. */
    boolean fetch() throws IOException {
      if (block.available() == 0) {
        byte[] bytes = database.get(family, keyOf(part, blocks));
        if (bytes == null) {
          return false;
        }
        block = new ByteArrayInputStream(bytes);
        blocks++;
      }
      return true;
    }

    @Override
    public int read() throws IOException {
      return fetch() ? block.read() : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return fetch() ? block.read(bytes, offset, length) : -1;
    }
  }
}
