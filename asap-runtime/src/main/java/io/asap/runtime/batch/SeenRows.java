package io.asap.runtime.batch;

import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenCustomHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some keys of a batch's rows, by which an operator knows that its earlier work still holds. */
public final class SeenRows {
  private final Object[][] rows;
  private final int size;
  private final int[] columns;

  public SeenRows(Batch batch, int[] columns) {
    this.rows = batch.rows;
    this.size = batch.size;
    this.columns = columns;
  }

  /** Returns whether a batch has the very same objects in those columns, row for row. */
  @SuppressWarnings("ReferenceEquality")
  public boolean matches(Batch batch, int[] keyColumns) {
    if (batch.size != size || !Arrays.equals(columns, keyColumns)) {
      return false;
    }
    for (int row = 0; batch.rows != rows && row < size; row++) {
      if (!isSame(rows[row], batch.rows[row])) {
        return false;
      }
    }
    return true;
  }

  /** Returns per row of a batch its position among the rows seen, or -1. */
  public int[] find(Batch batch) {
    int[] found = new int[batch.size];
    Object2IntMap<Object[]> positions = null;
    for (int row = 0; row < found.length; row++) {
      if (row < size && isSame(rows[row], batch.rows[row])) {
        found[row] = row;
      } else {
        positions = positions == null ? positions() : positions;
        found[row] = positions.getOrDefault(batch.rows[row], -1);
      }
    }
    return found;
  }

  private Object2IntMap<Object[]> positions() {
    Object2IntMap<Object[]> positions =
        new Object2IntOpenCustomHashMap<>(
            size,
            new Hash.Strategy<>() {
              @Override
              public int hashCode(Object[] row) {
                int hash = 0;
                for (int column : columns) {
                  hash = 31 * hash + SlotTable.hash(row[column]);
                }
                return hash;
              }

              @Override
              public boolean equals(Object @Nullable [] first, Object @Nullable [] second) {
                return first != null && second != null && isSame(first, second);
              }
            });
    for (int row = 0; row < size; row++) {
      positions.put(rows[row], row);
    }
    return positions;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isSame(Object[] first, Object[] second) {
    for (int i = 0; first != second && i < columns.length; i++) {
      if (first[columns[i]] != second[columns[i]]) {
        return false;
      }
    }
    return true;
  }

  public long bytes() {
    return HeapSizes.OBJECT + (long) HeapSizes.REFERENCE * size;
  }
}
