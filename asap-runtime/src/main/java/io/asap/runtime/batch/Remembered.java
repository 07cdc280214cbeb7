package io.asap.runtime.batch;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The newest of some immutable work on keys, whose size is counted as it changes. Threads that race
 * to replace it do no harm.
 */
public final class Remembered<T> {
  private record Entry<T>(T value, long bytes) {}

  private final AtomicReference<@Nullable Entry<T>> entry = new AtomicReference<>();
  private final LongAdder heldBytes;

  public Remembered(LongAdder heldBytes) {
    this.heldBytes = heldBytes;
  }

  public @Nullable T get() {
    Entry<T> newest = entry.get();
    return newest == null ? null : newest.value;
  }

  public void set(T value, long bytes) {
    Entry<T> old = entry.getAndSet(new Entry<>(value, bytes));
    heldBytes.add(bytes - (old == null ? 0 : old.bytes));
  }
}
