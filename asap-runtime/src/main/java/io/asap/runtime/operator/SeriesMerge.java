package io.asap.runtime.operator;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Merges tables of states by series. A series keeps its slot and its key's row from one evaluation
 * to the next, so it is looked up only when it is new, and the readers' work on labels still holds.
 */
final class SeriesMerge {
  private static final int KEY_BYTES = HeapSizes.MAP_ENTRY + HeapSizes.OBJECT;

  /** The slots are given out anew once there is a series that has gone for so many that remain. */
  private static final int PRESENT_PER_GONE = 4;

  private final ImmutableBitSet keptKeys;
  private final LongAdder heldBytes;
  private KeyIndex keys;

  /** Per input and slot, the key that it last had, and where that goes. */
  private final Object[][][] seen;

  private final int[][] targets;
  private long bytes;

  SeriesMerge(ImmutableBitSet keptKeys, int inputs, LongAdder heldBytes) {
    this.keptKeys = keptKeys;
    this.heldBytes = heldBytes;
    this.seen = new Object[inputs][][];
    this.targets = new int[inputs][];
    clear();
  }

  private void clear() {
    keys = new KeyIndex(keptKeys);
    Arrays.fill(seen, new Object[0][]);
    Arrays.fill(targets, new int[0]);
  }

  synchronized StateTable of(List<StateTable> tables) {
    StateColumn merged = tables.get(0).column().factory().create();
    merged.reserve(keys.size());
    for (int input = 0; input < seen.length; input++) {
      add(input, tables.get(input), merged);
    }
    StateTable result = new StateTable(keys.snapshot(), keptKeys.cardinality(), merged);
    if (keys.size() - merged.size() > merged.size() / PRESENT_PER_GONE) {
      clear();
    }
    long held = (long) KEY_BYTES * keys.size();
    for (int[] slots : targets) {
      held += (long) (HeapSizes.REFERENCE + Integer.BYTES) * slots.length;
    }
    heldBytes.add(held - bytes);
    bytes = held;
    return result;
  }

  @SuppressWarnings("ReferenceEquality")
  private void add(int input, StateTable table, StateColumn merged) {
    StateColumn column = table.column();
    if (seen[input].length < column.length()) {
      seen[input] = Arrays.copyOf(seen[input], column.length());
      targets[input] = Arrays.copyOf(targets[input], column.length());
    }
    Object[][] known = seen[input];
    int[] slots = targets[input];
    int previous = -1;
    for (int slot = column.next(0); slot >= 0; slot = column.next(slot + 1)) {
      Object[] key = table.key(slot);
      if (known[slot] != key) {
        // The parts of a range mostly have the same series, in the same order.
        slots[slot] = keys.slotOf(key, previous + 1);
        known[slot] = key;
      }
      previous = slots[slot];
      merged.merge(previous, column, slot);
    }
  }
}
