package io.asap.runtime;

import com.google.common.math.LongMath;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Builds columns of states, with the same slot for a key in each, from the rows of an evaluation.
 */
final class Grouping implements RowSink {
  /** A state to build per key. */
  record Measure(Column.Factory factory, List<Integer> arguments) {}

  private static final long BYTES_PER_ROW = 128;
  private static final int ROWS_PER_CHECK = 4096;

  private final KeyIndex keys;
  private final Feed[] feeds;
  private final Column[] columns;
  private final long maxBytes;
  private int uncheckedRows;

  /** Creates a grouping whose states may take about as much memory as {@code maxRows} rows. */
  Grouping(ImmutableBitSet keyColumns, List<Measure> measures, long maxRows, int expectedKeys) {
    maxBytes = LongMath.saturatedMultiply(maxRows, BYTES_PER_ROW);
    keys = new KeyIndex(keyColumns, expectedKeys);
    feeds = new Feed[measures.size()];
    columns = new Column[measures.size()];
    for (int i = 0; i < feeds.length; i++) {
      Measure measure = measures.get(i);
      feeds[i] = new Feed(measure.factory.family(), measure.arguments);
      columns[i] = measure.factory.create();
      columns[i].reserve(expectedKeys);
    }
  }

  @Override
  public void row(Object[] row) {
    int slot = keys.slotOf(row);
    for (int i = 0; i < feeds.length; i++) {
      feeds[i].add(columns[i].touch(slot), slot, row);
    }
    count(1);
  }

  @Override
  public void batch(RowBatch batch) {
    int known = keys.size();
    int[] slots = keys.slotsOf(batch);
    for (int i = 0; i < feeds.length; i++) {
      // No key is ever released, so the new ones have the next slots.
      for (int slot = known; slot < keys.size(); slot++) {
        columns[i].touch(slot);
      }
      feeds[i].add(columns[i].states(), slots, batch.rows);
    }
    count(slots.length);
  }

  private void count(int rows) {
    if (maxBytes < Long.MAX_VALUE) {
      uncheckedRows += rows;
      // Measuring visits every key, so it waits for as many rows.
      if (uncheckedRows >= Math.max(ROWS_PER_CHECK, keys.size())) {
        checkSize();
      }
    }
  }

  /** Runs are bounded by the samples held, but a subquery can make any number of rows. */
  private void checkSize() {
    uncheckedRows = 0;
    if (Arrays.stream(columns).mapToLong(Column::bytes).sum() > maxBytes) {
      throw new EvaluationException(
          "one evaluation holds over " + maxBytes + " bytes of values; ask for fewer");
    }
  }

  @Override
  public void run(Run run) {
    if (!keys.isConstantIn(run)) {
      RowSink.super.run(run);
      return;
    }
    int slot = keys.slotOf(run.template);
    for (int i = 0; i < feeds.length; i++) {
      feeds[i].add(columns[i].touch(slot), slot, run, run.from, run.to);
    }
  }

  /** Returns the values of each key, in the order of their slots. */
  List<Object[]> keys() {
    return Arrays.asList(keys.snapshot()).subList(0, keys.size());
  }

  void write(Encoder out) {
    List<Object[]> groups = keys();
    out.writeLong(groups.size());
    for (int slot = 0; slot < groups.size(); slot++) {
      out.writeRow(groups.get(slot));
      for (Column column : columns) {
        column.states().write(slot, out);
      }
    }
  }

  /** Adds what a grouping of other rows wrote. */
  void merge(Decoder in) {
    Column[] parts = new Column[columns.length];
    Arrays.setAll(parts, i -> columns[i].factory().create());
    in.readEach(
        () -> {
          int slot = keys.keyOfValues(in.readRow()).slot();
          for (int i = 0; i < columns.length; i++) {
            parts[i].touch(0).restore(0, in);
            columns[i].merge(slot, parts[i], 0);
            parts[i].remove(0);
          }
        });
  }

  StateTable table(int measure) {
    return new StateTable(keys.snapshot(), columns[measure]);
  }
}
