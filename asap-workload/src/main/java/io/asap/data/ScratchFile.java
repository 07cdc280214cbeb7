package io.asap.data;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.asap.workload.InputException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds blocks of bytes: the first few MiB in memory, and the rest in a temporary file. The file is
 * gone once this is closed or unreachable, or the process ends. Any thread may read a block.
 */
final class ScratchFile implements AutoCloseable {
  private static final int HEAP_BYTES = 2 << 20;

  private long heapBytes;
  private @Nullable FileChannel file;

  /** Stores a block, and returns the way to get it back. */
  Supplier<byte[]> write(byte[] block) {
    if (heapBytes < HEAP_BYTES) {
      heapBytes += block.length;
      return () -> block;
    }
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    try {
      if (file == null) {
        Path path = Files.createTempFile(folder, "asap-", ".rows");
        file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
      }
      FileChannel channel = file;
      long position = channel.position();
      int length = block.length;
      for (ByteBuffer rest = ByteBuffer.wrap(block); rest.hasRemaining(); ) {
        channel.write(rest);
      }
      return () -> read(channel, position, length);
    } catch (IOException e) {
      throw new InputException(
          ("%s: cannot keep the data's rows in this temporary folder; set java.io.tmpdir to one that"
                  + " can be written and has room, as in JAVA_OPTS=-Djava.io.tmpdir=DIR")
              .formatted(folder),
          e);
    }
  }

  private static byte[] read(FileChannel channel, long position, int length) {
    ByteBuffer block = ByteBuffer.allocate(length);
    try {
      while (block.hasRemaining()) {
        if (channel.read(block, position + block.position()) < 0) {
          throw new EOFException("a temporary file was cut short");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return block.array();
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
