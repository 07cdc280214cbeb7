package io.asap.runtime.batch;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers rows into plain batches. Rows lie all over the heap, and a short loop over many lets the
 * processor fetch several at once.
 */
public final class RowBatcher implements Consumer<Object[]> {
  private static final int MOST_ROWS = 256;

  private final Consumer<Batch> sink;
  private Object[][] rows = {};
  private int size;

  public RowBatcher(Consumer<Batch> sink) {
    this.sink = sink;
  }

  /** Hands on the rows of a list. Unlike storing each, copying arrays does not fetch the rows. */
  public static void send(List<Object[]> rows, Consumer<Batch> sink) {
    Object[][] all = rows.toArray(new Object[0][]);
    for (int from = 0; from < all.length; from += MOST_ROWS) {
      Object[][] part = Arrays.copyOfRange(all, from, Math.min(all.length, from + MOST_ROWS));
      sink.accept(Batch.plain(part, part.length));
    }
  }

  @Override
  public void accept(Object[] row) {
    if (size == rows.length) {
      rows = Arrays.copyOf(rows, Math.min(MOST_ROWS, 16 * (size + 1)));
    }
    rows[size++] = row;
    if (size == MOST_ROWS) {
      flush();
      rows = new Object[MOST_ROWS][];
    }
  }

  public void flush() {
    if (size > 0) {
      Batch batch = Batch.plain(rows, size);
      rows = new Object[0][];
      size = 0;
      sink.accept(batch);
    }
  }
}
