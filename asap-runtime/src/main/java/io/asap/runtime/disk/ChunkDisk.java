package io.asap.runtime.disk;

import java.io.IOException;

/** Where the bytes of sealed chunks lie. Any thread may call it. */
public interface ChunkDisk {
  void write(ChunkKey key, byte[] bytes) throws IOException;

  /** Returns the bytes of a chunk, and fails if they are missing or damaged. */
  byte[] read(ChunkKey key) throws IOException;
}
