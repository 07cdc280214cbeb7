package io.asap.runtime.batch;

import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;

/**
 * The keys that an operator derives from those of its input. They are computed for a series when it
 * first appears, and equal ones become one object.
 */
public final class RowMemo {
  @SuppressWarnings("ArrayRecordComponent")
  private record Work(Object purpose, SeenRows inputs, Object[][] outputs, long bytesPerRow) {}

  private final Remembered<Work> last;

  public RowMemo(LongAdder heldBytes) {
    this.last = new Remembered<>(heldBytes);
  }

  /**
   * Returns per row what a function, which reads only some key columns, makes of it.
   *
   * @param purpose equal whenever the function and the columns are, as those follow what varies in
   *     the batch
   */
  public Object[][] map(
      Batch batch, Object purpose, int[] columns, UnaryOperator<Object[]> function) {
    Work newest = last.get();
    Work known = newest != null && newest.purpose.equals(purpose) ? newest : null;
    if (known != null && known.inputs.matches(batch, columns)) {
      return known.outputs;
    }
    int[] found = known == null ? null : known.inputs.find(batch);
    Object[][] outputs = new Object[batch.size][];
    Distinct distinct = new Distinct();
    int reused = 0;
    for (int row = 0; row < outputs.length; row++) {
      if (known != null && found != null && found[row] >= 0) {
        outputs[row] = known.outputs[found[row]];
        reused++;
      } else {
        outputs[row] = distinct.intern(function.apply(batch.rows[row]), batch.rows[row]);
      }
    }
    SeenRows inputs = new SeenRows(batch, columns);
    long bytes = distinct.bytes + (known == null ? 0 : reused * known.bytesPerRow);
    last.set(
        new Work(purpose, inputs, outputs, bytes / Math.max(1, batch.size)),
        bytes + 2 * inputs.bytes());
    return outputs;
  }

  /** Makes equal rows one object, and equal label sets in other rows too. */
  private static final class Distinct {
    private final SlotTable rowSlots = new SlotTable(8);
    private final List<Object[]> rows = new ArrayList<>();
    private final SlotTable labelSlots = new SlotTable(8);
    private final List<Labels> labels = new ArrayList<>();
    private long bytes;

    Object[] intern(Object[] row, Object[] input) {
      List<Object> key = Arrays.asList(row);
      int hash = SlotTable.hash(key);
      int slot = rowSlots.find(key, hash);
      if (slot != SlotTable.ABSENT) {
        return rows.get(slot);
      }
      for (int column = 0; column < row.length; column++) {
        if (row[column] instanceof Labels derived && !isIn(input, derived)) {
          row[column] = intern(derived);
        }
      }
      rowSlots.add(key, hash, rows.size());
      rows.add(row);
      bytes += HeapSizes.ofRow(row);
      return row;
    }

    @SuppressWarnings("ReferenceEquality") // One that is only passed on takes no more memory.
    private static boolean isIn(Object[] row, Labels labels) {
      for (Object value : row) {
        if (value == labels) {
          return true;
        }
      }
      return false;
    }

    private Labels intern(Labels derived) {
      int hash = SlotTable.hash(derived);
      int slot = labelSlots.find(derived, hash);
      if (slot != SlotTable.ABSENT) {
        return labels.get(slot);
      }
      labelSlots.add(derived, hash, labels.size());
      labels.add(derived);
      bytes += HeapSizes.ofLabels(derived);
      return derived;
    }
  }
}
