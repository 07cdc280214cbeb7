package io.asap.runtime.disk;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.batch.HeapSizes;
import org.jspecify.annotations.Nullable;

/** A reference to content that lies on the disk, and perhaps in the cache. Any thread may read. */
public final class SealedChunk<T> {
  /** What a reference takes, with its key and the disk's own note of it. */
  public static final int HEAP_BYTES = 6 * HeapSizes.OBJECT + HeapSizes.MAP_ENTRY;

  /** A page is read once for each of its series, so the cache hears of only one read in so many. */
  private static final int READS_PER_TOUCH = 16;

  private final ChunkStore store;
  private final ChunkFormat<T> format;
  private final ChunkKey key;
  private final int size;
  private volatile @Nullable T cached;

  /** Threads may lose each other's counts, which does no harm. */
  private int reads;

  SealedChunk(ChunkStore store, ChunkFormat<T> format, ChunkKey key, int size) {
    this.store = store;
    this.format = format;
    this.key = key;
    this.size = size;
  }

  public ChunkKey key() {
    return key;
  }

  /** Returns how many bytes the disk was given. */
  public int size() {
    return size;
  }

  /**
   * Returns the content, which must not be changed.
   *
   * @throws UnavailableException if the disk fails
   */
  public T get() {
    T content = cached;
    if (content == null) {
      content = format.reader().apply(open());
      cache(content);
    } else if (++reads % READS_PER_TOUCH == 0) {
      store.touch(this);
    }
    return content;
  }

  /** Returns the bytes, for a reader that makes a copy of its own. */
  public Decoder open() {
    return Bytes.open(store.read(key));
  }

  /** Puts the content in the cache, since it is likely to be read. */
  public void cache(T content) {
    cached = content;
    store.cache(this, format.heapBytes().applyAsLong(content));
  }

  /** Frees its place in the cache, since it is unlikely to be read again. */
  public void release() {
    store.release(this);
  }

  void evicted() {
    cached = null;
  }

  /** Writes the reference, for {@link ChunkStore#restore}. */
  public void write(Encoder out) {
    out.writeLong(key.time());
    out.writeLong(key.id());
    out.writeLong(size);
  }
}
