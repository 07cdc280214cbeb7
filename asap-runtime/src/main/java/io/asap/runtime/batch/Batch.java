package io.asap.runtime.batch;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows at consecutive steps of an execution. It is what operators pass on, and never changes.
 *
 * <pre>
 *   keys              val at step 0   1   2
 *   {job="api"}                  1.5 2.0  -      a dash is a cell in which the row is absent
 *   {job="db"}                    -  0.5 0.7
 * </pre>
 *
 * <p>A column that is the same at every step, as labels are, is held once in the row's array of
 * keys. Those arrays stay the same objects from one execution to the next, so work on them can be
 * {@linkplain RowMemo remembered}. A column that varies has an array of cells, in which a row's
 * steps lie side by side: doubles, or objects for any other value, such as a histogram.
 *
 * <p>A <em>plain</em> batch has one step and only keys, as the rows of a table do. A batch of
 * {@link SampleWindows} has any number of rows per series and step.
 */
public final class Batch {
  /** The double that stands for NULL in a cell. It is also Prometheus's marker of staleness. */
  public static final double NULL = Double.longBitsToDouble(SampleRun.STALE_BITS);

  public static final Batch EMPTY = plain(new Object[0][], 0);

  /** Per row its keys. What such an array has in the place of a varying column means nothing. */
  public final Object[][] rows;

  public final int size;
  public final int width;

  /** The position of its first step among those of the execution. */
  public final int firstStep;

  public final int steps;

  /** Per column a {@code double[]}, an {@code Object[]}, or null for a key. Null if plain. */
  private final @Nullable Object @Nullable [] cells;

  /** Per cell; null if every row is present at every step. */
  private final boolean @Nullable [] present;

  private final @Nullable SampleWindows windows;

  private Batch(
      Object[][] rows,
      int size,
      int width,
      int firstStep,
      int steps,
      @Nullable Object @Nullable [] cells,
      boolean @Nullable [] present,
      @Nullable SampleWindows windows) {
    this.rows = rows;
    this.size = size;
    this.width = width;
    this.firstStep = firstStep;
    this.steps = steps;
    this.cells = cells;
    this.present = present;
    this.windows = windows;
  }

  public static Batch plain(Object[][] rows, int size) {
    return new Batch(rows, size, size == 0 ? 0 : rows[0].length, 0, 1, null, null, null);
  }

  public static Batch plain(List<Object[]> rows) {
    return plain(rows.toArray(new Object[0][]), rows.size());
  }

  public static Batch columnar(
      Object[][] rows,
      int size,
      int steps,
      @Nullable Object[] cells,
      boolean @Nullable [] present) {
    return new Batch(rows, size, cells.length, 0, steps, cells, present, null);
  }

  public static Batch ofWindows(Object[][] rows, int size, int width, SampleWindows windows) {
    return new Batch(rows, size, width, 0, windows.ends().length, new Object[width], null, windows);
  }

  /** Returns this batch as a part of an execution in which its steps come so much later. */
  public Batch shifted(int by) {
    if (by == 0 && windows == null) {
      return this;
    }
    return new Batch(
        rows,
        size,
        width,
        firstStep + by,
        steps,
        cells,
        present,
        windows == null ? null : windows.amongOthers());
  }

  /** Returns a batch with other columns for the same rows and steps. */
  public Batch withColumns(
      Object[][] keys, @Nullable Object[] columns, @Nullable SampleWindows samples) {
    return new Batch(keys, size, columns.length, firstStep, steps, columns, present, samples);
  }

  public Batch withPresent(boolean[] mask) {
    return new Batch(
        rows, size, width, firstStep, steps, cells == null ? new Object[width] : cells, mask, null);
  }

  public boolean isPlain() {
    return cells == null;
  }

  public @Nullable SampleWindows windows() {
    return windows;
  }

  /** Returns whether it has yet to read samples that a writer may change. */
  public boolean isLive() {
    return windows != null && !windows.guard().equals(SampleWindows.Guard.NONE);
  }

  /** Returns a column's {@code double[]} or {@code Object[]}, or null if it has no cells. */
  public @Nullable Object cells(int column) {
    return cells == null ? null : cells[column];
  }

  public boolean varies(int column) {
    return windows == null
        ? cells(column) != null
        : column == windows.timeColumn() || column == windows.valueColumn();
  }

  public boolean variesInAny(int[] columns) {
    for (int column : columns) {
      if (varies(column)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the columns that do not vary. */
  public int[] keyColumns() {
    int[] columns = new int[width];
    int count = 0;
    for (int column = 0; column < width; column++) {
      columns[count] = column;
      count += varies(column) ? 0 : 1;
    }
    return Arrays.copyOf(columns, count);
  }

  public boolean isPresent(int cell) {
    return present == null || present[cell];
  }

  /** Returns, in a new array, whether the row of each cell is present. */
  public boolean[] presence() {
    if (present != null) {
      return present.clone();
    }
    boolean[] all = new boolean[size * steps];
    Arrays.fill(all, true);
    return all;
  }

  /** Returns in how many cells a row is present. */
  public long count() {
    long count = 0;
    for (int cell = 0; cell < size * steps; cell++) {
      count += isPresent(cell) ? 1 : 0;
    }
    return count;
  }

  public static boolean isNull(double value) {
    return SampleRun.isStale(value);
  }

  public static double unbox(@Nullable Object value) {
    return value instanceof Number number ? number.doubleValue() : NULL;
  }

  public @Nullable Object get(int row, int step, int column) {
    Object values = cells(column);
    if (values instanceof double[] numbers) {
      double number = numbers[row * steps + step];
      return isNull(number) ? null : (Object) number;
    }
    return values == null ? rows[row][column] : ((Object[]) values)[row * steps + step];
  }

  /** Returns the cells of a numeric column, which must not be changed. */
  public double[] numbers(int column) {
    Object values = cells(column);
    if (values instanceof double[] numbers) {
      return numbers;
    }
    double[] numbers = new double[size * steps];
    for (int cell = 0; cell < numbers.length; cell++) {
      numbers[cell] =
          unbox(values == null ? rows[cell / steps][column] : ((Object[]) values)[cell]);
    }
    return numbers;
  }

  /** Returns a row with all its values at a step. */
  public Object[] row(int row, int step) {
    if (isPlain()) {
      return rows[row];
    }
    Object[] values = new Object[width];
    for (int column = 0; column < width; column++) {
      values[column] = get(row, step, column);
    }
    return values;
  }

  /** Hands on the rows that are present at one of its steps. */
  public void forEachRow(int step, Consumer<Object[]> action) {
    if (windows == null) {
      for (int row = 0; row < size; row++) {
        if (isPresent(row * steps + step)) {
          action.accept(row(row, step));
        }
      }
      return;
    }
    SampleRun run = windows.newRun();
    for (int row = 0; row < size; row++) {
      windows.read(row, windows.starts()[step], windows.ends()[step], run);
      run.template = keysOf(row);
      for (int i = run.from; i < run.to; i++) {
        action.accept(run.row(i));
      }
    }
    windows.guard().check();
  }

  public List<Object[]> rowsAt(int step) {
    List<Object[]> found = new ArrayList<>();
    forEachRow(step, found::add);
    return found;
  }

  /** Returns the keys of a row, in an array of the batch's width. */
  public Object[] keysOf(int row) {
    return rows[row].length == width ? rows[row] : Arrays.copyOf(rows[row], width);
  }

  /** Hands on the same rows in plain batches. */
  public void forEachPlain(Consumer<Batch> sink) {
    if (isPlain()) {
      sink.accept(this);
      return;
    }
    for (int step = 0; step < steps; step++) {
      int position = firstStep + step;
      RowBatcher batcher = new RowBatcher(batch -> sink.accept(batch.shifted(position)));
      forEachRow(step, batcher);
      batcher.flush();
    }
  }

  /** Returns the rows at the first so many of some positions, in that order. */
  public Batch select(int[] positions, int count) {
    Object[][] keys = new Object[count][];
    for (int i = 0; i < count; i++) {
      keys[i] = rows[positions[i]];
    }
    @Nullable Object[] columns = cells == null ? null : new Object[width];
    for (int column = 0; columns != null && column < width; column++) {
      columns[column] = gather(cells(column), positions, count);
    }
    return new Batch(
        keys,
        count,
        width,
        firstStep,
        steps,
        columns,
        (boolean[]) gather(present, positions, count),
        windows == null ? null : windows.select(positions, count));
  }

  /** Returns the cells that some rows have in an array of any type. */
  public @Nullable Object gather(@Nullable Object values, int[] positions, int count) {
    if (values == null) {
      return null;
    } else if (steps == 1 && values instanceof double[] numbers) {
      double[] picked = new double[count];
      for (int i = 0; i < count; i++) {
        picked[i] = numbers[positions[i]];
      }
      return picked;
    }
    Object picked = Array.newInstance(values.getClass().getComponentType(), count * steps);
    for (int i = 0; i < count; i++) {
      System.arraycopy(values, positions[i] * steps, picked, i * steps, steps);
    }
    return picked;
  }

  /** Returns this batch without the rows that are present at no step. */
  public Batch compact() {
    if (present == null) {
      return this;
    }
    int[] kept = new int[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      kept[count] = row;
      count += isEverPresent(row, 0, steps) ? 1 : 0;
    }
    return count == size ? this : select(kept, count);
  }

  boolean isEverPresent(int row, int fromStep, int count) {
    for (int step = fromStep; step < fromStep + count; step++) {
      if (isPresent(row * steps + step)) {
        return true;
      }
    }
    return false;
  }

  /** Returns about how many bytes it holds, less the keys that it shares with its operator. */
  public long bytes() {
    if (isPlain()) {
      return HeapSizes.ofAll(Arrays.asList(rows).subList(0, size), HeapSizes::ofRow);
    }
    long perCell = 1 + (long) Double.BYTES * (width - keyColumns().length);
    return 8 * HeapSizes.OBJECT + size * (HeapSizes.REFERENCE + steps * perCell);
  }
}
