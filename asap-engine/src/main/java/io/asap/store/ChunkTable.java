package io.asap.store;

import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.RateLimiter;
import io.asap.runtime.disk.ChunkDisk;
import io.asap.runtime.disk.ChunkKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The sealed chunks of a folder. A second column family has just their keys and sizes, so that a
 * start learns what there is without reading it. Thread-safe.
 */
final class ChunkTable implements ChunkDisk {
  private static final String CHUNKS = "chunks";
  private static final String SIZES = "chunk sizes";

  /** Files are rewritten once what they would lose is this share of what they would keep. */
  private static final int WASTE_SHARE = 8;

  private final RocksDatabase database;
  private final NavigableMap<ChunkKey, Integer> sizes = new ConcurrentSkipListMap<>();
  private final AtomicLong writtenBytes = new AtomicLong();
  private volatile double compression;

  private final Consumer<String> warn;
  private final RateLimiter warnings = RateLimiter.create(1 / 60.0);

  /** Opens the table. A listener is told of chunks that cannot be read, about once a minute. */
  ChunkTable(RocksDatabase database, Consumer<String> warn) throws IOException {
    this.warn = warn;
    this.database = database;
    database.create(CHUNKS);
    database.create(SIZES);
    database.scan(
        SIZES, new byte[0], (key, size) -> sizes.put(keyOf(key), Ints.fromByteArray(size)));
    measure();
  }

  /** Returns an id that is larger than that of any chunk. */
  long nextId() {
    return sizes.keySet().stream().mapToLong(ChunkKey::id).max().orElse(0) + 1;
  }

  /** The sign is flipped, so that keys sort as their times do. */
  private static byte[] bytesOf(ChunkKey key) {
    return ByteBuffer.allocate(2 * Long.BYTES)
        .putLong(key.time() ^ Long.MIN_VALUE)
        .putLong(key.id())
        .array();
  }

  private static ChunkKey keyOf(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new ChunkKey(in.getLong() ^ Long.MIN_VALUE, in.getLong());
  }

  @Override
  public void write(ChunkKey key, byte[] bytes) throws IOException {
    database.write(
        List.of(
            new RocksDatabase.Change(CHUNKS, bytesOf(key), bytes),
            new RocksDatabase.Change(SIZES, bytesOf(key), Ints.toByteArray(bytes.length))));
    sizes.put(key, bytes.length);
    writtenBytes.addAndGet(bytes.length);
  }

  @Override
  public byte[] read(ChunkKey key) throws IOException {
    try {
      byte[] bytes = database.get(CHUNKS, bytesOf(key));
      if (bytes == null) {
        throw new IOException("a sealed chunk is missing");
      }
      return bytes;
    } catch (IOException e) {
      if (warnings.tryAcquire()) {
        warn.accept(
            "history up to %s cannot be read from the data folder (%s); what needs it is refused"
                .formatted(Instant.ofEpochMilli(key.time()), e.getMessage()));
      }
      throw e;
    }
  }

  /** Returns how many bytes it has been given since it was opened. */
  long writtenBytes() {
    return writtenBytes.get();
  }

  /** Forgets the chunks that the database lacks, now that it was opened anew. */
  void resume() throws IOException {
    Set<ChunkKey> lost = new HashSet<>(sizes.keySet());
    database.scan(SIZES, new byte[0], (key, size) -> lost.remove(keyOf(key)));
    sizes.keySet().removeAll(lost);
  }

  /** Takes all chunks as far as the disk, and fails unless some that are needed are among them. */
  void secure(Set<ChunkKey> needed) throws IOException {
    if (!sizes.keySet().containsAll(needed)) {
      throw new IOException("a sealed chunk is missing");
    }
    database.flush(CHUNKS);
    database.flush(SIZES);
    measure();
  }

  /** Returns how much of the disk a byte of a chunk takes, once it is compressed. */
  double compression() {
    return compression;
  }

  /** The files have all chunks just after a start or a flush. */
  private void measure() throws IOException {
    long bytes = totalBytes();
    compression = bytes == 0 ? 1 : Math.min(1, (double) database.fileBytes(CHUNKS) / bytes);
  }

  private long totalBytes() {
    return sizes.values().stream().mapToLong(size -> size).sum();
  }

  /**
   * Deletes chunks that nobody needs, and frees their room. RocksDB would leave those of old times
   * in files that it never rewrites. So each stretch of keys with enough of them is compacted, and
   * the others wait until more have joined them.
   */
  void reclaim(Predicate<ChunkKey> unneeded) throws IOException {
    // Whole files are rewritten, so a stretch costs about a file more than it spans.
    long margin = Math.min(RocksOptions.FILE_BYTES, totalBytes());
    List<ChunkKey> stretch = new ArrayList<>();
    long gain = 0;
    long gap = 0;
    for (Map.Entry<ChunkKey, Integer> chunk : sizes.entrySet()) {
      if (!unneeded.test(chunk.getKey())) {
        gap += chunk.getValue();
        continue;
      }
      if (gap > margin || stretch.isEmpty()) {
        deleteIf(gain > margin, stretch);
        stretch.clear();
        gain = 0;
        gap = 0;
      }
      stretch.add(chunk.getKey());
      gain += (long) WASTE_SHARE * chunk.getValue() - gap;
      gap = 0;
    }
    deleteIf(gain > margin, stretch);
  }

  /** The sizes go last, so that a later start finishes what is interrupted. */
  private void deleteIf(boolean worthwhile, List<ChunkKey> keys) throws IOException {
    if (worthwhile) {
      database.write(deletions(CHUNKS, keys));
      database.compact(CHUNKS, bytesOf(keys.get(0)), bytesOf(keys.get(keys.size() - 1)));
      database.write(deletions(SIZES, keys));
      keys.forEach(sizes::remove);
    }
  }

  private static List<RocksDatabase.Change> deletions(String family, List<ChunkKey> keys) {
    return keys.stream().map(key -> new RocksDatabase.Change(family, bytesOf(key), null)).toList();
  }
}
