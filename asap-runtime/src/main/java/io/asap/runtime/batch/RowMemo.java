package io.asap.runtime.batch;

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
  private record Work(SeenRows inputs, Object[][] outputs, long bytesPerRow) {}

  private final Remembered<Work> last;

  public RowMemo(LongAdder heldBytes) {
    this.last = new Remembered<>(heldBytes);
  }

  /** Returns per row what a function, which reads only some key columns, makes of it. */
  public Object[][] map(Batch batch, int[] columns, UnaryOperator<Object[]> function) {
    Work known = last.get();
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
        outputs[row] = distinct.intern(function.apply(batch.rows[row]));
      }
    }
    SeenRows inputs = new SeenRows(batch, columns);
    long bytes = distinct.bytes() + (known == null ? 0 : reused * known.bytesPerRow);
    last.set(
        new Work(inputs, outputs, bytes / Math.max(1, batch.size)), bytes + 2 * inputs.bytes());
    return outputs;
  }

  private static final class Distinct {
    private final SlotTable slots = new SlotTable(8);
    private final List<Object[]> rows = new ArrayList<>();

    Object[] intern(Object[] row) {
      List<Object> key = Arrays.asList(row);
      int hash = SlotTable.hash(key);
      int slot = slots.find(key, hash);
      if (slot != SlotTable.ABSENT) {
        return rows.get(slot);
      }
      slots.add(key, hash, rows.size());
      rows.add(row);
      return row;
    }

    long bytes() {
      return Sizes.ofAll(rows, Sizes::ofDerivedRow);
    }
  }
}
