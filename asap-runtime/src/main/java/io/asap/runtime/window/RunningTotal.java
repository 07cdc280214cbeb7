package io.asap.runtime.window;

import io.asap.runtime.state.StateColumn;
import java.util.Arrays;

/** The subtractive layout: one state per key, which gains new windows and loses expired ones. */
final class RunningTotal implements Partials {
  private final StateChain chain;
  private StateColumn total;

  /** Per slot, in how many of the total's windows it is present. */
  private int[] windowCounts = {};

  /** No older window is in the total. */
  private long oldest = Long.MAX_VALUE;

  RunningTotal(StateChain chain) {
    this.chain = chain;
    this.total = chain.newColumn();
  }

  @Override
  public void slide(long first, long firstNew, long last, StateColumn result) {
    chain.windows(oldest, first - 1).values().forEach(this::subtract);
    oldest = first;
    chain.windows(firstNew, last).values().forEach(this::add);
    result.merge(total);
  }

  private void add(StateColumn window) {
    total.merge(window);
    for (int slot = window.next(0); slot >= 0; slot = window.next(slot + 1)) {
      if (slot >= windowCounts.length) {
        windowCounts = Arrays.copyOf(windowCounts, 2 * slot + 1);
      }
      windowCounts[slot]++;
    }
  }

  private void subtract(StateColumn window) {
    for (int slot = window.next(0); slot >= 0; slot = window.next(slot + 1)) {
      if (--windowCounts[slot] == 0) {
        total.remove(slot);
      } else {
        total.subtract(slot, window);
      }
    }
  }

  @Override
  public void evicting(long index, HeldColumn window) {
    subtract(window.read());
  }

  @Override
  public void clear() {
    if (oldest != Long.MAX_VALUE) {
      total = chain.newColumn();
      windowCounts = new int[0];
      oldest = Long.MAX_VALUE;
    }
  }

  @Override
  public long bytes() {
    return total.bytes() + (long) Integer.BYTES * windowCounts.length;
  }
}
