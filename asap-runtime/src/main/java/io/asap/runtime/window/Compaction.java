package io.asap.runtime.window;

import io.asap.runtime.batch.HeapSizes;
import it.unimi.dsi.fastutil.objects.ObjectOpenHashSet;

/**
 * Compacts the windows of a chain as they close, and lets them share the text that they repeat.
 *
 * <p>The text is forgotten when the first window that gave to it goes, so it outlives no window.
 */
final class Compaction implements StateChain.Listener {
  private final StateChain chain;
  private final ObjectOpenHashSet<String> texts = new ObjectOpenHashSet<>(0);
  private long oldestGiver;
  private long compactedThrough = Long.MIN_VALUE;

  Compaction(StateChain chain) {
    this.chain = chain;
  }

  /** Compacts the windows that are closed at a time. One that still takes rows is left to grow. */
  void advanceTo(long time) {
    long last = chain.grid.windowOf(time - chain.input.source().latenessMillis + 1) - 1;
    chain.held(compactedThrough + 1, last).forEach(this::compact);
  }

  private void compact(long index, HeldColumn window) {
    compactedThrough = index;
    if (window.isSealed() || chain.seals()) {
      return;
    }
    if (texts.isEmpty()) {
      oldestGiver = index;
    }
    window.read().states().compact(texts::addOrGet);
  }

  @Override
  public void changed(long first, long last) {}

  @Override
  public void evicting(long index, HeldColumn window) {
    if (index >= oldestGiver) {
      texts.clear();
      texts.trim();
    }
  }

  @Override
  public long bytes() {
    return 2L * HeapSizes.REFERENCE * texts.size();
  }
}
