package io.asap.runtime.batch;

import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenCustomHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some keys of a batch's rows, by which an operator knows that its earlier work still holds. */
public final class SeenRows {
  private static final int LOOK_AHEAD = 32;
  private static final int ROWS_PER_UNFOUND = 16;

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

  /**
   * Returns per row of a batch its position among the rows seen, or -1. Series come and go while
   * the others keep their order, so a row is sought just after the one before it. A few that have
   * moved may count as new, which is cheaper than to index them all.
   */
  public int[] find(Batch batch) {
    int[] found = new int[batch.size];
    Object2IntMap<Object[]> positions = null;
    int unfound = 0;
    for (int row = 0, next = 0; row < found.length; row++) {
      int position = among(next, positions == null ? LOOK_AHEAD : 1, batch.rows[row]);
      if (position < 0 && (positions != null || ++unfound > size / ROWS_PER_UNFOUND)) {
        if (positions == null) {
          positions = positions();
          for (int earlier = 0; earlier < row; earlier++) {
            if (found[earlier] < 0) {
              found[earlier] = positions.getOrDefault(batch.rows[earlier], -1);
            }
          }
        }
        position = positions.getOrDefault(batch.rows[row], -1);
      }
      found[row] = position;
      next = position < 0 ? next : position + 1;
    }
    return found;
  }

  private int among(int from, int count, Object[] row) {
    for (int position = from; position < Math.min(size, from + count); position++) {
      if (isSame(rows[position], row)) {
        return position;
      }
    }
    return -1;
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
