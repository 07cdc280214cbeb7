package io.asap.runtime.batch;

import java.util.concurrent.atomic.LongAdder;

/**
 * The rows of a batch, numbered by their keys in the order in which those first appear.
 *
 * @param keys per group the values of its key; a row may go on after them
 */
@SuppressWarnings("ArrayRecordComponent") // They are read, never compared.
public record Groups(int[] ofRow, Object[][] keys, int count) {
  public static Groups of(Batch batch, int[] columns) {
    KeyIndex index = new KeyIndex(columns, 0);
    int[] ofRow = index.slotsOf(batch);
    boolean leading = columns.length == 0 || columns[columns.length - 1] == columns.length - 1;
    return new Groups(
        ofRow, leading && index.size() == batch.size ? batch.rows : index.snapshot(), index.size());
  }

  /** Returns whether each row is a group of its own. */
  public boolean areSingle() {
    return count == ofRow.length;
  }

  /** The groups of one operator, which stay as they are for as long as its series do. */
  public static final class Memo {
    private record Work(SeenRows rows, Groups groups) {}

    private final int[] columns;
    private final Remembered<Work> last;

    /** Creates the memo of some key columns, which ascend. */
    public Memo(int[] columns, LongAdder heldBytes) {
      this.columns = columns;
      this.last = new Remembered<>(heldBytes);
    }

    public Groups of(Batch batch) {
      Work known = last.get();
      if (known != null && known.rows.matches(batch, columns)) {
        return known.groups;
      }
      Work work = new Work(new SeenRows(batch, columns), Groups.of(batch, columns));
      if (!batch.isPlain()) {
        long keys = work.groups.areSingle() ? 0 : work.groups.count;
        last.set(work, 2 * work.rows.bytes() + 2L * HeapSizes.OBJECT * keys);
      }
      return work.groups;
    }
  }
}
