package io.asap.runtime.operator;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.state.StateTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;

/** Selects states by their labels. A slot is tested again only when it has another key. */
final class SeriesFilter {
  private final LongAdder heldBytes;
  private final BitSet passing = new BitSet();
  private Object[][] seen = {};

  SeriesFilter(LongAdder heldBytes) {
    this.heldBytes = heldBytes;
  }

  /** Applies a test of keys, which must be the same at each call. */
  @SuppressWarnings("ReferenceEquality")
  synchronized StateTable of(StateTable table, Predicate<Object[]> test) {
    int length = table.column().length();
    if (seen.length < length) {
      heldBytes.add((long) HeapSizes.REFERENCE * (length - seen.length));
      seen = Arrays.copyOf(seen, length);
    }
    return table.filter(
        slot -> {
          Object[] key = table.key(slot);
          if (seen[slot] != key) {
            passing.set(slot, test.test(key));
            seen[slot] = key;
          }
          return passing.get(slot);
        });
  }
}
