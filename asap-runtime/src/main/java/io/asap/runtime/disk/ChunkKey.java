package io.asap.runtime.disk;

/**
 * Names a sealed chunk. Chunks that expire together lie together, since time comes first.
 *
 * @param time the newest time that the chunk covers
 * @param id given once, so that no chunk is ever overwritten
 */
public record ChunkKey(long time, long id) implements Comparable<ChunkKey> {
  @Override
  public int compareTo(ChunkKey other) {
    return time == other.time ? Long.compare(id, other.id) : Long.compare(time, other.time);
  }
}
