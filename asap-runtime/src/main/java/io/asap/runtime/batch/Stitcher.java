package io.asap.runtime.batch;

import io.asap.function.EvaluationException;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the parts of a result, which may cover different steps, together as one batch. Rows with
 * equal keys become one, unless they are present at the same step.
 */
public final class Stitcher {
  private record Part(Batch batch, int fromStep, int count, int atStep) {}

  private final int steps;
  private final long maxCells;
  private final List<Part> parts = new ArrayList<>();
  private long cellsGiven;

  private final List<Object[]> rows = new ArrayList<>();
  private @Nullable Object[] cells = {};
  private boolean[] present = {};

  public Stitcher(int steps, long maxCells) {
    this.steps = steps;
    this.maxCells = Math.min(maxCells, Integer.MAX_VALUE / 4);
  }

  /** Adds a batch at its own steps. */
  public void add(Batch batch) {
    if (batch.windows() == null) {
      add(batch.compact(), 0, batch.steps, batch.firstStep);
    } else {
      batch.forEachPlain(this::add);
    }
  }

  /** Adds some steps of a batch, at a position among those of the result. */
  public void add(Batch batch, int fromStep, int count, int atStep) {
    if (batch.size > 0 && count > 0) {
      cellsGiven += (long) batch.size * count;
      checkRoom(cellsGiven);
      parts.add(new Part(batch, fromStep, count, atStep));
    }
  }

  private void checkRoom(long wanted) {
    if (wanted > maxCells) {
      throw EvaluationException.overLimit("yields over " + maxCells + " rows");
    }
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  public Batch finish() {
    if (parts.isEmpty()) {
      return Batch.EMPTY;
    }
    int[] keyColumns = layOut();
    KeyIndex keys = new KeyIndex(keyColumns, parts.get(0).batch.size);
    IntArrayList firstRows = new IntArrayList();
    for (Part part : parts) {
      Batch batch = part.batch;
      // A key that has several rows at a step goes on from the row that it took last.
      Int2IntMap lastRows = new Int2IntOpenHashMap(0);
      boolean hasSameKeys = !batch.isPlain() && Arrays.equals(batch.keyColumns(), keyColumns);
      for (int row = 0; row < batch.size; row++) {
        if (batch.isEverPresent(row, part.fromStep, part.count)) {
          int key = keys.slotOf(batch.rows[row], row);
          int target =
              key == firstRows.size() ? -1 : lastRows.getOrDefault(key, firstRows.getInt(key));
          if (target < 0 || collides(part, row, target)) {
            target = addRow(hasSameKeys ? batch.rows[row] : keysOf(batch.rows[row], keyColumns));
            if (key == firstRows.size()) {
              firstRows.add(target);
            } else {
              lastRows.put(key, target);
            }
          }
          copy(part, row, target);
        }
      }
    }
    resize(rows.size());
    return Batch.columnar(rows.toArray(new Object[0][]), rows.size(), steps, cells, present);
  }

  /** Gives cells to each column that varies in some part or holds doubles, and returns the rest. */
  private int[] layOut() {
    cells = new Object[parts.get(0).batch.width];
    int most = 0;
    for (Part part : parts) {
      most = Math.max(most, part.batch.size);
      for (int column = 0; column < cells.length; column++) {
        Object own = part.batch.cells(column);
        if (own instanceof Object[]) {
          cells[column] = new Object[0];
        } else if (cells[column] == null
            && (own != null || part.batch.rows[0][column] instanceof Double)) {
          cells[column] = new double[0];
        }
      }
    }
    resize((int) Math.min(most, maxCells / steps));
    return IntStream.range(0, cells.length).filter(column -> cells[column] == null).toArray();
  }

  private Object[] keysOf(Object[] row, int[] keyColumns) {
    Object[] keys = new Object[cells.length];
    for (int column : keyColumns) {
      keys[column] = row[column];
    }
    return keys;
  }

  private int addRow(Object[] keys) {
    rows.add(keys);
    checkRoom((long) rows.size() * steps);
    if (rows.size() * steps > present.length) {
      resize(rows.size() + rows.size() / 4);
    }
    return rows.size() - 1;
  }

  private void resize(int rowCount) {
    int length = rowCount * steps;
    if (length != present.length) {
      present = Arrays.copyOf(present, length);
      for (int column = 0; column < cells.length; column++) {
        if (cells[column] instanceof double[] numbers) {
          cells[column] = Arrays.copyOf(numbers, length);
        } else if (cells[column] instanceof Object[] objects) {
          cells[column] = Arrays.copyOf(objects, length);
        }
      }
    }
  }

  private boolean collides(Part part, int row, int target) {
    int from = row * part.batch.steps + part.fromStep;
    int to = target * steps + part.atStep;
    for (int i = 0; i < part.count; i++) {
      if (present[to + i] && part.batch.isPresent(from + i)) {
        return true;
      }
    }
    return false;
  }

  private void copy(Part part, int row, int target) {
    Batch batch = part.batch;
    int from = row * batch.steps + part.fromStep;
    int to = target * steps + part.atStep;
    for (int start = 0, end; start < part.count; start = end + 1) {
      for (end = start; end < part.count && batch.isPresent(from + end); end++) {
        present[to + end] = true;
      }
      for (int column = 0; start < end && column < cells.length; column++) {
        Object own = batch.cells(column);
        if (own instanceof double[] && cells[column] instanceof double[] numbers) {
          System.arraycopy(own, from + start, numbers, to + start, end - start);
        } else if (cells[column] instanceof double[] numbers) {
          Arrays.fill(numbers, to + start, to + end, Batch.unbox(batch.rows[row][column]));
        } else if (cells[column] instanceof Object[] objects) {
          for (int i = start; i < end; i++) {
            objects[to + i] = batch.get(row, part.fromStep + i, column);
          }
        }
      }
    }
  }
}
