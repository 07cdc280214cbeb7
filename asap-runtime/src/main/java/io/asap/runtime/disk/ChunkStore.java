package io.asap.runtime.disk;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalCause;
import com.google.common.cache.RemovalNotification;
import com.google.common.primitives.Ints;
import io.asap.binary.Decoder;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.batch.TimeLimits;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Seals chunks, and caches those that are read. Thread-safe.
 *
 * <p>A chunk is written once, under a key of its own. To change history is to seal another chunk
 * and forget the first. So checkpoints, queries under way and the runtimes of two plans can all
 * refer to the same chunks. The disk's owner deletes those that nobody refers to any more.
 */
public final class ChunkStore {
  private static final Duration IDLE = Duration.ofMinutes(30);

  /**
   * What is sealed, and in what pieces.
   *
   * @param pageBytes about how many bytes of raw samples are sealed together
   * @param groupSeries how many series share a page at most
   * @param longMillis a chain that is held for a shorter time stays in memory
   */
  public record Sizes(long cacheBytes, int pageBytes, int groupSeries, long longMillis) {
    public static final Sizes DEFAULT =
        new Sizes(
            Runtime.getRuntime().maxMemory() / 10, 16 << 10, 128, Duration.ofHours(3).toMillis());
  }

  private final ChunkDisk disk;
  private final Sizes sizes;
  private final AtomicLong nextId;
  private final AtomicLong cachedBytes = new AtomicLong();
  private final Map<ChunkKey, byte[]> unwritten = new ConcurrentHashMap<>();
  private final Set<Object> readers = ConcurrentHashMap.newKeySet();

  /**
   * The weight of each cached chunk. A scan reads a page many times and then never again, so the
   * least recently used goes first. Caffeine's policy would refuse such a page at its first read.
   */
  private final Cache<SealedChunk<?>, Integer> cache;

  /** Creates a store over a disk that has no chunk with an id from {@code nextId} on. */
  public ChunkStore(ChunkDisk disk, long nextId, Sizes sizes) {
    this.disk = disk;
    this.sizes = sizes;
    this.nextId = new AtomicLong(nextId);
    this.cache =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(sizes.cacheBytes)
            .<SealedChunk<?>, Integer>weigher((chunk, bytes) -> bytes)
            .expireAfterAccess(IDLE)
            .removalListener(this::removed)
            .build();
  }

  public Sizes sizes() {
    return sizes;
  }

  /** Seals content that covers times up to one. If the disk fails, it waits in memory. */
  public <T> SealedChunk<T> seal(long time, T content, ChunkFormat<T> format) {
    byte[] bytes = Bytes.of(out -> format.writer().accept(content, out));
    ChunkKey key = new ChunkKey(time, nextId.getAndIncrement());
    try {
      disk.write(key, bytes);
    } catch (IOException e) {
      unwritten.put(key, bytes);
    }
    return new SealedChunk<>(this, format, key, bytes.length);
  }

  /** Gives the disk the chunks that it has failed to take. */
  public void flush() throws IOException {
    for (Map.Entry<ChunkKey, byte[]> chunk : List.copyOf(unwritten.entrySet())) {
      disk.write(chunk.getKey(), chunk.getValue());
      unwritten.remove(chunk.getKey());
    }
  }

  /** Reads a {@linkplain SealedChunk#write reference}. */
  public <T> SealedChunk<T> restore(Decoder in, ChunkFormat<T> format) {
    return new SealedChunk<>(
        this, format, new ChunkKey(in.readLong(), in.readLong()), in.readInt());
  }

  /** Returns the id of the next chunk. Every later one has a larger id. */
  public long nextId() {
    return nextId.get();
  }

  /** Runs a query, which may read chunks that the runtime forgets meanwhile. */
  public <T> T reading(Supplier<T> query) {
    Object reader = new Object();
    readers.add(reader);
    try {
      return query.get();
    } finally {
      readers.remove(reader);
    }
  }

  /** Returns a test of whether the queries that are under way now have all ended. */
  public BooleanSupplier currentReadersDone() {
    List<Object> current = List.copyOf(readers);
    return () -> Collections.disjoint(readers, current);
  }

  public long cachedBytes() {
    return cachedBytes.get();
  }

  byte[] read(ChunkKey key) {
    byte[] bytes = unwritten.get(key);
    try {
      return bytes != null ? bytes : disk.read(key);
    } catch (IOException e) {
      throw new UnavailableException(
          "the history up to %s cannot be read from the data folder (%s); check the disk, or restore a backup"
              .formatted(TimeLimits.format(key.time()), e.getMessage()));
    }
  }

  void cache(SealedChunk<?> chunk, long bytes) {
    int weight = Ints.saturatedCast(bytes + SealedChunk.HEAP_BYTES);
    cachedBytes.addAndGet(weight);
    cache.put(chunk, weight);
  }

  @SuppressWarnings("CheckReturnValue") // The look-up is what counts as a use.
  void touch(SealedChunk<?> chunk) {
    cache.getIfPresent(chunk);
  }

  void release(SealedChunk<?> chunk) {
    cache.invalidate(chunk);
  }

  @SuppressWarnings("NullAway") // Keys and values are strong, so neither is ever collected.
  private void removed(RemovalNotification<SealedChunk<?>, Integer> entry) {
    cachedBytes.addAndGet(-entry.getValue());
    if (entry.getCause() != RemovalCause.REPLACED) {
      entry.getKey().evicted();
    }
  }
}
