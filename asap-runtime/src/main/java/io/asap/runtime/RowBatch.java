package io.asap.runtime;

import java.util.function.IntFunction;

/**
 * Stored rows on their way to an evaluation. Rows lie all over the heap, and a short loop over many
 * lets the processor fetch several at once.
 *
 * <p>A sink may overwrite a batch.
 */
final class RowBatch {
  private static final int MOST_ROWS = 256;

  final Object[][] rows;
  int size;

  private RowBatch(int capacity) {
    rows = new Object[capacity][];
  }

  /** Hands on the rows at the positions from one up to but not including another. */
  static void send(int from, int to, IntFunction<Object[]> stored, RowSink sink) {
    for (int start = from; start < to; start += MOST_ROWS) {
      // A new array is young, which makes storing references in it cheap.
      RowBatch batch = new RowBatch(Math.min(MOST_ROWS, to - start));
      batch.size = batch.rows.length;
      for (int i = 0; i < batch.size; i++) {
        batch.rows[i] = stored.apply(start + i);
      }
      sink.batch(batch);
    }
  }
}
