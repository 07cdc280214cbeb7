package io.asap.runtime.operator;

import com.google.common.math.LongMath;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SampleWindows;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.Feed;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds columns of states from the batches of an execution. The state of a key at a step has the
 * slot {@code key * steps + step} in each.
 */
public final class Grouping implements Consumer<Batch> {
  /** A state to build per key. */
  public record Measure(StateColumn.Factory factory, List<Integer> arguments) {
    Feed feed() {
      return new Feed(factory.family(), arguments);
    }
  }

  private static final long BYTES_PER_ROW = 128;
  private static final int ROWS_PER_CHECK = 4096;

  private final int[] keyColumns;
  private final Groups.Memo memo;
  private final ExecutionContext context;
  private final int steps;
  private final int expectedKeys;
  private final Feed[] feeds;
  private final StateColumn[] columns;
  private final BitSet seen = new BitSet();
  private final long maxBytes;
  private long uncheckedRows;

  /** Whether every key has come with a plain row. A series may have none. */
  private boolean isPlain = true;

  /** The groups of the first batch. They are all the keys until there is an index. */
  private @Nullable Groups first;

  private @Nullable KeyIndex index;

  Grouping(
      int[] keyColumns,
      Groups.Memo memo,
      List<Measure> measures,
      int expectedKeys,
      ExecutionContext context) {
    this.expectedKeys = expectedKeys;
    this.keyColumns = keyColumns;
    this.memo = memo;
    this.context = context;
    this.steps = context.steps().count();
    maxBytes = LongMath.saturatedMultiply(context.limits().maxRows(), BYTES_PER_ROW);
    feeds = new Feed[measures.size()];
    columns = new StateColumn[measures.size()];
    for (int i = 0; i < feeds.length; i++) {
      feeds[i] = measures.get(i).feed();
      columns[i] = measures.get(i).factory.create();
    }
  }

  @Override
  public void accept(Batch batch) {
    if (batch.size == 0) {
      return;
    } else if (batch.isPlain()) {
      addRows(batch);
    } else if (batch.variesInAny(keyColumns)) {
      batch.forEachPlain(this);
    } else {
      isPlain = false;
      int[] keys = keysOf(memo.of(batch));
      reserve();
      SampleWindows windows = batch.windows();
      if (windows == null) {
        addCells(batch, keys);
      } else {
        addWindows(batch, windows, keys);
      }
    }
  }

  private KeyIndex index() {
    if (index == null) {
      index = new KeyIndex(keyColumns, expectedKeys);
      for (int key = 0; first != null && key < first.count(); key++) {
        index.keyOfValues(Arrays.copyOf(first.keys()[key], keyColumns.length));
      }
    }
    return index;
  }

  /** Returns per row of a batch the number of its key. */
  private int[] keysOf(Groups groups) {
    if (index == null && (first == null || first.equals(groups))) {
      first = groups;
      return groups.ofRow();
    }
    int[] numbers = new int[groups.count()];
    Arrays.setAll(
        numbers,
        group ->
            index().keyOfValues(Arrays.copyOf(groups.keys()[group], keyColumns.length)).slot());
    return Arrays.stream(groups.ofRow()).map(group -> numbers[group]).toArray();
  }

  private void reserve() {
    long slots = (long) keyCount() * steps;
    if (steps > 1 && slots > Math.min(context.limits().maxCells(), Integer.MAX_VALUE / 16)) {
      throw EvaluationException.overLimit("holds " + slots + " states");
    }
    for (StateColumn column : columns) {
      column.reserve(Math.max((int) slots, expectedKeys));
    }
  }

  private void addRows(Batch batch) {
    int[] slots = index().slotsOf(batch);
    reserve();
    if (steps == 1 && isPlain) {
      // The new keys have the next slots.
      for (int slot = seen.length(); slot < keyCount(); slot++) {
        touch(slot);
      }
    } else {
      for (int row = 0; row < slots.length; row++) {
        slots[row] = slots[row] * steps + batch.firstStep;
        if (!seen.get(slots[row])) {
          touch(slots[row]);
        }
      }
    }
    for (int i = 0; i < feeds.length; i++) {
      feeds[i].add(columns[i].states(), slots, batch.rows);
    }
    count(slots.length);
  }

  private void touch(int slot) {
    seen.set(slot);
    for (StateColumn column : columns) {
      column.touch(slot);
    }
  }

  private void addCells(Batch batch, int[] keys) {
    int[] slots = new int[batch.size * batch.steps];
    for (int row = 0, cell = 0; row < batch.size; row++) {
      int slot = keys[row] * steps + batch.firstStep;
      for (int step = 0; step < batch.steps; step++, cell++, slot++) {
        slots[cell] = batch.isPresent(cell) ? slot : Feed.NO_SLOT;
        if (slots[cell] == slot && !seen.get(slot)) {
          touch(slot);
        }
      }
    }
    for (int i = 0; i < feeds.length; i++) {
      feeds[i].add(columns[i].states(), slots, batch);
    }
  }

  private void addWindows(Batch batch, SampleWindows windows, int[] keys) {
    SampleRun run = windows.newRun();
    for (int row = 0; row < batch.size; row++) {
      windows.read(row, run);
      run.template = batch.keysOf(row);
      for (int step = 0; step < batch.steps; step++) {
        int from = run.after(windows.starts()[step]);
        int to = run.after(windows.ends()[step]);
        if (from < to) {
          int slot = keys[row] * steps + batch.firstStep + step;
          touch(slot);
          for (int i = 0; i < feeds.length; i++) {
            feeds[i].add(columns[i].states(), slot, run, from, to);
          }
          count(to - from);
        }
      }
    }
    windows.guard().check();
  }

  /** Measuring visits every state, so it waits for as many rows. */
  private void count(int rows) {
    uncheckedRows += rows;
    if (uncheckedRows >= Math.max(ROWS_PER_CHECK, (long) keyCount() * steps)) {
      uncheckedRows = 0;
      context.checkAlive();
      if (maxBytes < Long.MAX_VALUE) {
        checkSize(
            Arrays.stream(columns)
                .filter(column -> !column.factory().family().isBounded())
                .mapToLong(StateColumn::bytes)
                .sum(),
            context);
      }
    }
  }

  /** Refuses states that take more memory than the rows that an operator may collect. */
  static void checkSize(long bytes, ExecutionContext context) {
    long maxBytes = LongMath.saturatedMultiply(context.limits().maxRows(), BYTES_PER_ROW);
    if (bytes > maxBytes) {
      throw EvaluationException.overLimit("holds over " + maxBytes + " bytes of values");
    }
  }

  int keyCount() {
    return index != null ? index.size() : first == null ? 0 : first.count();
  }

  /** Returns the values of each key, in rows that may go on after them. */
  Object[][] keys() {
    return index == null && first != null ? first.keys() : index().snapshot();
  }

  /** Returns whether some batch had series rather than plain rows. */
  boolean hasSeries() {
    return first != null;
  }

  boolean has(int slot) {
    return seen.get(slot);
  }

  StateColumn column(int measure) {
    return columns[measure];
  }

  /** Returns the states of a single step. */
  StateTable table(int measure) {
    return new StateTable(keys(), keyColumns.length, columns[measure]);
  }

  /** Writes the states of a single step. */
  public void write(Encoder out) {
    Object[][] keys = keys();
    out.writeLong(seen.cardinality());
    for (int slot = seen.nextSetBit(0); slot >= 0; slot = seen.nextSetBit(slot + 1)) {
      out.writeRow(Arrays.copyOf(keys[slot], keyColumns.length));
      for (StateColumn column : columns) {
        column.states().write(slot, out);
      }
    }
  }

  /** Adds what a grouping of other rows wrote. */
  public void merge(Decoder in) {
    StateColumn[] parts = new StateColumn[columns.length];
    Arrays.setAll(parts, i -> columns[i].factory().create());
    in.readEach(
        () -> {
          int slot = index().keyOfValues(in.readRow()).slot();
          seen.set(slot);
          for (int i = 0; i < columns.length; i++) {
            parts[i].touch(0).restore(0, in);
            columns[i].merge(slot, parts[i], 0);
            parts[i].remove(0);
          }
        });
  }
}
