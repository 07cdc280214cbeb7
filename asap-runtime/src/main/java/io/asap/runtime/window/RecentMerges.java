package io.asap.runtime.window;

import io.asap.runtime.state.StateColumn;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The latest merge of each length. A reader that is asked more often than a window closes needs the
 * same whole windows again, and so reads them from the disk only once.
 */
final class RecentMerges implements StateChain.Listener {
  private static final int MOST_LENGTHS = 16;

  private record Merge(long first, long last, StateColumn states) {}

  /** The least recently used comes first. */
  private final Map<Long, Merge> byLength = new LinkedHashMap<>(0, 0.75f, true);

  StateColumn get(long first, long last, Supplier<StateColumn> merge) {
    Merge known = byLength.get(last - first);
    if (known == null || known.first != first) {
      known = new Merge(first, last, merge.get());
      byLength.put(last - first, known);
      if (byLength.size() > MOST_LENGTHS) {
        byLength.remove(byLength.keySet().iterator().next());
      }
    }
    return known.states;
  }

  @Override
  public void changed(long first, long last) {
    byLength.values().removeIf(merge -> merge.first <= last && first <= merge.last);
  }

  @Override
  public void evicting(long index, HeldColumn window) {
    changed(Long.MIN_VALUE, index);
  }

  @Override
  public long bytes() {
    return byLength.values().stream().mapToLong(merge -> merge.states.bytes()).sum();
  }
}
