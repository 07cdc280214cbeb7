package io.asap.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.runtime.disk.ChunkDisk;
import io.asap.runtime.disk.ChunkKey;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A disk in a map, under a store whose sizes are so small that short tests seal a lot. */
final class MemoryDisk implements ChunkDisk {
  final Map<ChunkKey, byte[]> chunks = new ConcurrentHashMap<>();
  final ChunkStore store;
  volatile boolean full;
  volatile boolean broken;

  /** How many reads succeed before one runs out of memory. */
  volatile long readsLeft = Long.MAX_VALUE;

  MemoryDisk(long cacheBytes) {
    store = new ChunkStore(this, 0, new ChunkStore.Sizes(cacheBytes, 256, 4, 30));
  }

  PlanRuntime under(PlanRuntime runtime) {
    runtime.sealInto(store);
    return runtime;
  }

  /** Deletes the chunks that a runtime does not refer to. */
  void keepOnly(PlanRuntime runtime) {
    chunks
        .keySet()
        .retainAll(
            runtime.dataflow().sealedChunks().stream().map(SealedChunk::key).collect(toSet()));
  }

  long bytes() {
    return chunks.values().stream().mapToLong(bytes -> bytes.length).sum();
  }

  @Override
  public void write(ChunkKey key, byte[] bytes) throws IOException {
    if (full) {
      throw new IOException("no space");
    }
    assertThat(chunks.put(key, bytes)).isNull();
  }

  @Override
  public byte[] read(ChunkKey key) throws IOException {
    long left = readsLeft;
    readsLeft = left - 1;
    if (left == 0) {
      throw new OutOfMemoryError();
    } else if (broken) {
      throw new IOException("bad sector");
    }
    return requireNonNull(chunks.get(key), "a deleted chunk is read");
  }
}
