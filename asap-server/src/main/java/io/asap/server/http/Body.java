package io.asap.server.http;

import io.asap.server.api.ApiException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.io.Content;
import org.jspecify.annotations.Nullable;

/**
 * Collects the body of a request as it arrives. A body that stalls holds no thread, and memory only
 * in proportion to what it has sent.
 */
final class Body implements Runnable {
  /** So much needs no room reserved, so that queries are read however many writes are under way. */
  private static final int SMALL_BYTES = 16 << 10;

  private final Content.Source source;
  private final int limit;
  private final String cure;
  private final Semaphore room;
  private final Consumer<Supplier<byte[]>> reader;
  private byte[] bytes = new byte[0];
  private int size;
  private int reserved;

  /** The rest is then passed over, as a sender that is cut off never reads the reason. */
  private @Nullable ApiException refusal;

  private Body(
      Content.Source source,
      int limit,
      String cure,
      Semaphore room,
      Consumer<Supplier<byte[]>> reader) {
    this.source = source;
    this.limit = limit;
    this.cure = cure;
    this.room = room;
    this.reader = reader;
  }

  /**
   * Starts to read a body.
   *
   * @param cure what to do about one that is over the limit
   * @param room the bytes that all bodies may take together
   * @param reader is called once, with the body or with a supplier that throws why there is none
   */
  static void read(
      Content.Source source,
      int limit,
      String cure,
      Semaphore room,
      Consumer<Supplier<byte[]>> reader) {
    if (source.getLength() > limit) {
      throw ApiException.tooLarge("the body", limit, cure);
    }
    new Body(source, limit, cure, room, reader).run();
  }

  @Override
  public void run() {
    for (boolean last = false; !last; ) {
      Content.Chunk chunk = source.read();
      if (chunk == null) {
        source.demand(this);
        return;
      } else if (Content.Chunk.isFailure(chunk)) {
        // The network is to blame and not the batch, which a sender would drop after a 400.
        refuse(ApiException.unavailable("the body stalled or was cut short; send it again"));
        break;
      }
      last = chunk.isLast();
      if (refusal == null) {
        append(chunk.getByteBuffer());
      }
      chunk.release();
    }
    try {
      reader.accept(this::get);
    } finally {
      room.release(reserved);
    }
  }

  private void append(ByteBuffer part) {
    int needed = size + part.remaining();
    if (needed > limit) {
      refuse(ApiException.tooLarge("the body", limit, cure));
    } else if (needed <= bytes.length || grow(needed)) {
      part.get(bytes, size, needed - size);
      size = needed;
    } else {
      refuse(ApiException.unavailable("too many large requests are under way; send it again"));
    }
  }

  private boolean grow(int needed) {
    int capacity = (int) Math.min(4L * needed, source.getLength() < 0 ? limit : source.getLength());
    int more = Math.max(0, capacity - SMALL_BYTES) - reserved;
    if (!room.tryAcquire(more)) {
      return false;
    }
    reserved += more;
    try {
      bytes = Arrays.copyOf(bytes, capacity);
      return true;
    } catch (OutOfMemoryError e) {
      return false;
    }
  }

  private void refuse(ApiException reason) {
    refusal = reason;
    bytes = new byte[0];
    room.release(reserved);
    reserved = 0;
  }

  private byte[] get() {
    if (refusal != null) {
      throw refusal;
    }
    return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
  }
}
