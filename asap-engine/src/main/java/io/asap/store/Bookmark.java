package io.asap.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The file that says how far the log has been synced. It is not synced itself, so it may lag but
 * never leads: a log that ends before it has lost records. Its lock keeps other processes out of
 * the folder, also while the database is being reopened.
 */
final class Bookmark implements Closeable {
  static final String FILE = "SYNCED";
  private static final int BYTES = 2 * Long.BYTES;

  /** Unlike a channel, it is not closed by an interrupt. */
  private final RandomAccessFile file;

  /** How many records the log has had, and the time that the last of them was given. */
  record Position(long records, long time) {}

  private Bookmark(RandomAccessFile file) {
    this.file = file;
  }

  static Bookmark lock(Path dir) throws IOException {
    RandomAccessFile file = new RandomAccessFile(dir.resolve(FILE).toFile(), "rw");
    try {
      if (file.getChannel().tryLock() != null) {
        return new Bookmark(file);
      }
    } catch (OverlappingFileLockException e) {
      // This process has the folder open.
    }
    file.close();
    throw RocksDatabase.inUse(dir);
  }

  /** Reads the bookmark of a folder that is not open. */
  static Optional<Position> peek(Path dir) throws IOException {
    Path path = dir.resolve(FILE);
    return Files.exists(path) ? decode(Files.readAllBytes(path)) : Optional.empty();
  }

  Optional<Position> read() throws IOException {
    byte[] bytes = new byte[file.length() == BYTES ? BYTES : 0];
    file.seek(0);
    file.readFully(bytes);
    return decode(bytes);
  }

  /** A loss of power may leave the file empty or zeroed. */
  private static Optional<Position> decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return bytes.length != BYTES || in.equals(ByteBuffer.allocate(BYTES))
        ? Optional.empty()
        : Optional.of(new Position(in.getLong(), in.getLong()));
  }

  void write(Position position) throws IOException {
    file.seek(0);
    file.write(ByteBuffer.allocate(BYTES).putLong(position.records).putLong(position.time).array());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
