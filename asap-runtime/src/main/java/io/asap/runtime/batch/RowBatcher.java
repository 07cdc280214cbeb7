package io.asap.runtime.batch;

import com.google.common.collect.Lists;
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

  /** Hands on the rows of a list. */
  public static void send(List<Object[]> rows, Consumer<Batch> sink) {
    for (List<Object[]> part : Lists.partition(rows, MOST_ROWS)) {
      sink.accept(Batch.plain(part));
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
