package io.asap.family.topk;

import io.asap.family.Footprint;
import io.asap.family.States;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * A count, never negative, for each of fewer than 65,536 items. They lie in arrays in the order of
 * their arrival, so that a copy hashes nothing and the table that finds them can be dropped.
 */
final class ItemCounts {
  private static final int[] NO_TABLE = {};
  private static final int POSITION_MASK = 0xffff;
  private static final int DIGITS = 1 << Byte.SIZE;
  private static final int FIXED_BYTES = 3 * Footprint.OBJECT;
  private static final int ENTRY_BYTES = Footprint.REFERENCE + Long.BYTES + Integer.BYTES;

  private Object[] items = {};
  private long[] counts = {};

  /** Items lie all over the heap, so a merge would spend its time in fetching their hashes. */
  private int[] hashes = {};

  private int size;

  /**
   * Open addressing, at most three quarters full. A place is 0 if free, and else has the high half
   * of an item's hash and one more than its position. It is built when it is first needed.
   */
  private int[] table = NO_TABLE;

  int size() {
    return size;
  }

  Object item(int position) {
    return items[position];
  }

  long count(int position) {
    return counts[position];
  }

  void add(Object item, long count) {
    if (size == items.length) {
      resize(Footprint.grow(size, size + Math.min(size + 2, 64)));
    }
    index(size + 1);
    put(item, hash(item), count);
  }

  void addAll(ItemCounts other) {
    if (size + other.size > items.length) {
      resize(Footprint.grow(items.length, size + other.size));
    }
    index(size + other.size);
    for (int i = 0; i < other.size; i++) {
      put(other.items[i], other.hashes[i], other.counts[i]);
    }
  }

  /** Returns the sum of two, which is quickest if this is the larger. */
  ItemCounts plus(ItemCounts other) {
    ItemCounts sum = new ItemCounts();
    sum.items = items;
    sum.counts = counts;
    sum.hashes = hashes;
    sum.resize(size + other.size);
    sum.size = size;
    sum.table = table.clone();
    if (other.size > 0) {
      sum.addAll(other);
    }
    return sum;
  }

  private void put(Object item, int hash, long count) {
    int mask = table.length - 1;
    int at = hash & mask;
    for (int place; (place = table[at]) != 0; at = (at + 1) & mask) {
      int position = (place & POSITION_MASK) - 1;
      if (((place ^ hash) & ~POSITION_MASK) == 0 && Objects.equals(item, items[position])) {
        counts[position] += count;
        return;
      }
    }
    items[size] = item;
    counts[size] = count;
    hashes[size] = hash;
    table[at] = (hash & ~POSITION_MASK) | ++size;
  }

  private static int hash(Object item) {
    return (int) ((item.hashCode() * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
  }

  /** Makes the table hold the items, with room for so many in all. */
  private void index(int room) {
    if (4 * room <= 3 * table.length) {
      return;
    }
    table = new int[2 * Integer.highestOneBit(room * 4 / 3)];
    int mask = table.length - 1;
    for (int i = 0; i < size; i++) {
      int hash = hashes[i];
      int at = hash & mask;
      while (table[at] != 0) {
        at = (at + 1) & mask;
      }
      table[at] = (hash & ~POSITION_MASK) | (i + 1);
    }
  }

  private void resize(int length) {
    items = Arrays.copyOf(items, length);
    counts = Arrays.copyOf(counts, length);
    hashes = Arrays.copyOf(hashes, length);
  }

  /** Returns the count that {@code rank} others precede, largest first. It finds a byte a pass. */
  long countOfRank(int rank) {
    long bits = 1;
    for (int i = 0; i < size; i++) {
      bits |= counts[i];
    }
    long found = 0;
    int ahead = rank;
    int topBit = Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
    for (int shift = topBit - topBit % Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      int[] itemsByDigit = new int[DIGITS];
      for (int i = 0; i < size; i++) {
        long leading = counts[i] >>> shift;
        if (leading >>> Byte.SIZE == found) {
          itemsByDigit[(int) leading & (DIGITS - 1)]++;
        }
      }
      int digit = DIGITS - 1;
      while (ahead >= itemsByDigit[digit]) {
        ahead -= itemsByDigit[digit--];
      }
      found = (found << Byte.SIZE) | digit;
    }
    return found;
  }

  /** Keeps so many of the heaviest items, takes the count of the next from each, and returns it. */
  long reduceTo(int kept) {
    long cut = countOfRank(kept);
    int ties = kept;
    for (int i = 0; i < size; i++) {
      ties -= counts[i] > cut ? 1 : 0;
    }
    Object[] keptItems = new Object[kept];
    long[] keptCounts = new long[kept];
    int[] keptHashes = new int[kept];
    for (int i = 0, to = 0; to < kept; i++) {
      if (counts[i] > cut || (counts[i] == cut && ties-- > 0)) {
        keptItems[to] = items[i];
        keptHashes[to] = hashes[i];
        keptCounts[to++] = counts[i] - cut;
      }
    }
    items = keptItems;
    counts = keptCounts;
    hashes = keptHashes;
    size = kept;
    table = NO_TABLE;
    return cut;
  }

  /** See {@link States#compact}. */
  void compact(UnaryOperator<String> shared) {
    resize(size);
    table = NO_TABLE;
    for (int i = 0; i < size; i++) {
      if (items[i] instanceof String text) {
        items[i] = shared.apply(text);
      }
    }
  }

  /** Returns about how many bytes so many items take, each of one short column. */
  static double bytes(double size) {
    return FIXED_BYTES + size * (ENTRY_BYTES + Item.TYPICAL_KEY_BYTES);
  }

  long bytes() {
    return FIXED_BYTES
        + (long) items.length * ENTRY_BYTES
        + (long) table.length * Integer.BYTES
        + (long) size * Item.TYPICAL_KEY_BYTES;
  }
}
