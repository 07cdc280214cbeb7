package io.asap.runtime.window;

import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.state.StateColumn;
import java.util.function.Consumer;

/** Partial merges over a range of windows that moves forwards. */
interface Partials {
  /**
   * Moves to a range and merges it into a result. Unless it was just cleared, the range overlaps
   * the one before, and neither end has gone back.
   *
   * @param firstNew the first window that was not in the range before
   */
  void slide(long first, long firstNew, long last, StateColumn result);

  /** Learns that a window which it has merged is about to go, and will not be asked for again. */
  void evicting(long index, HeldColumn window);

  void clear();

  default void forEachChunk(Consumer<SealedChunk<?>> action) {}

  long bytes();
}
