package io.asap.runtime.batch;

import java.math.BigDecimal;
import java.util.Arrays;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Gives each key a slot: the lowest that is free, so that columns of states stay short. */
public final class KeyIndex {
  /** A key's hold on a slot. */
  public static final class Key {
    private int slot;

    private Key(int slot) {
      this.slot = slot;
    }

    public int slot() {
      return slot;
    }

    public boolean isReleased() {
      return slot < 0;
    }
  }

  private final int[] columns;
  private final SlotTable slots;
  private @Nullable Key[] keys = {};
  private Object[][] rows;
  private int firstFree;

  /** Whether {@link #rows} was handed out, so that it must be copied before a slot is freed. */
  private boolean shared;

  public KeyIndex(ImmutableBitSet columns) {
    this(columns.toArray(), 0);
  }

  public KeyIndex(int[] columns, int expectedKeys) {
    this.columns = columns;
    this.rows = new Object[Math.max(8, expectedKeys)][];
    this.slots = new SlotTable(rows.length);
  }

  /** Returns an object that is equal for rows which SQL puts in one group. */
  public static @Nullable Object identity(Object[] row, int[] columns) {
    if (columns.length == 1) {
      return canonical(row[columns[0]]);
    }
    Object[] values = new Object[columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = canonical(row[columns[i]]);
    }
    return new Tuple(values);
  }

  /** The values of several columns. Unlike a list, it is hashed and compared without iterators. */
  static final class Tuple {
    private final @Nullable Object[] values;

    Tuple(@Nullable Object[] values) {
      this.values = values;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Tuple tuple && Arrays.equals(values, tuple.values);
    }

    @Override
    public int hashCode() {
      int hash = 0;
      for (Object value : values) {
        hash = 31 * hash + SlotTable.plainHash(value);
      }
      return hash;
    }

    @Override
    public String toString() {
      return Arrays.toString(values);
    }
  }

  private static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof String || value instanceof Long) {
      return value;
    } else if (value instanceof Double number && number == 0) {
      return 0.0;
    } else if (value instanceof Float number && number == 0) {
      return 0.0f;
    } else if (value instanceof Object[] struct) {
      return Arrays.asList(struct);
    }
    return value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
  }

  /** Returns whether all the rows of a run have one key. */
  public boolean isConstantIn(SampleRun run) {
    for (int column : columns) {
      if (run.varies(column)) {
        return false;
      }
    }
    return true;
  }

  /** Returns the slot of a row's key, which it keeps until that is released. */
  public int slotOf(Object[] row) {
    Object identity = identity(row, columns);
    return slotOf(row, identity, SlotTable.hash(identity));
  }

  /** Returns the same, with no search if the key is made of the very objects in a likely slot. */
  public int slotOf(Object[] row, int likelySlot) {
    Object[] key = likelySlot < rows.length ? rows[likelySlot] : null;
    return key != null && isMadeOf(key, row) ? likelySlot : slotOf(row);
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isMadeOf(Object[] key, Object[] row) {
    for (int i = 0; i < columns.length; i++) {
      if (key[i] != row[columns[i]]) {
        return false;
      }
    }
    return true;
  }

  /** Returns the slot of the key that a row has in other columns, or -1 if there is none. */
  public int find(Object[] row, int[] keyColumns) {
    Object identity = identity(row, keyColumns);
    return slots.find(identity, SlotTable.hash(identity));
  }

  /** Returns the slot of each row's key. */
  public int[] slotsOf(Batch batch) {
    int[] found = new int[batch.size];
    if (columns.length == 0 && found.length > 0) {
      Arrays.fill(found, slotOf(batch.rows[0]));
      return found;
    }
    if (columns.length == 1) {
      int column = columns[0];
      for (int i = 0; i < found.length; i++) {
        found[i] = SlotTable.hash(canonical(batch.rows[i][column]));
      }
      for (int i = 0; i < found.length; i++) {
        found[i] = slotOf(batch.rows[i], canonical(batch.rows[i][column]), found[i]);
      }
      return found;
    }
    @Nullable Object[] identities = new Object[found.length];
    for (int i = 0; i < found.length; i++) {
      identities[i] = identity(batch.rows[i], columns);
      found[i] = SlotTable.hash(identities[i]);
    }
    for (int i = 0; i < found.length; i++) {
      found[i] = slotOf(batch.rows[i], identities[i], found[i]);
    }
    return found;
  }

  private int slotOf(Object[] row, @Nullable Object identity, int hash) {
    int slot = slots.find(identity, hash);
    return slot == SlotTable.ABSENT ? add(row, identity, hash) : slot;
  }

  private int add(Object[] row, @Nullable Object identity, int hash) {
    while (firstFree < rows.length && rows[firstFree] != null) {
      firstFree++;
    }
    if (firstFree == rows.length) {
      rows = Arrays.copyOf(rows, 2 * rows.length);
    }
    Object[] values = new Object[columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = row[columns[i]];
    }
    rows[firstFree] = values;
    slots.add(identity, hash, firstFree);
    return firstFree;
  }

  /** Returns a row's key, which can be kept to learn of its release. */
  public Key keyOf(Object[] row) {
    int slot = slotOf(row);
    if (slot >= keys.length) {
      keys = Arrays.copyOf(keys, rows.length);
    }
    Key key = keys[slot];
    if (key == null) {
      key = new Key(slot);
      keys[slot] = key;
    }
    return key;
  }

  /** Returns the key that has these values. */
  public Key keyOfValues(Object[] values) {
    Object[] row = new Object[columns.length == 0 ? 0 : columns[columns.length - 1] + 1];
    for (int i = 0; i < values.length; i++) {
      row[columns[i]] = values[i];
    }
    return keyOf(row);
  }

  /** Gives the key that has these values a free slot, which it had in an earlier index. */
  public void restore(int slot, Object[] values) {
    if (slot >= rows.length) {
      rows = Arrays.copyOf(rows, Math.max(slot + 1, 2 * rows.length));
    }
    firstFree = slot;
    keyOfValues(values);
    firstFree = 0;
  }

  public void release(int slot) {
    if (shared) {
      rows = rows.clone();
      shared = false;
    }
    slots.remove(slot);
    Key key = slot < keys.length ? keys[slot] : null;
    if (key != null) {
      key.slot = -1;
      keys[slot] = null;
    }
    rows[slot] = null;
    firstFree = Math.min(firstFree, slot);
  }

  public int size() {
    return slots.size();
  }

  /** Returns the values of the key in each slot. Those of the slots now in use never change. */
  public Object[][] snapshot() {
    shared = true;
    return rows;
  }

  public long bytes() {
    return (long) (HeapSizes.MAP_ENTRY + HeapSizes.OBJECT) * slots.size()
        + HeapSizes.ofAll(Arrays.asList(rows), row -> row == null ? 0 : HeapSizes.ofRow(row));
  }
}
