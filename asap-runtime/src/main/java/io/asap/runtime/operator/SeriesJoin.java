package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Groups;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.Remembered;
import io.asap.runtime.batch.SeenRows;
import io.asap.runtime.execution.QueryLimits;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.apache.calcite.rel.core.JoinRelType;
import org.jspecify.annotations.Nullable;

/**
 * A join on keys of series, as in PromQL's vector matching. Which rows pair up is worked out once,
 * and a pair is present at the steps at which both its rows are.
 */
final class SeriesJoin {
  /** More pairs for each row than this mostly never meet, so their steps are joined one by one. */
  private static final int MOST_PAIRS_PER_ROW = 4;

  /**
   * Per left row its group of right rows, or -1; and for an inner join, the pairs.
   *
   * @param rows the keys of each pair
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Pairing(
      SeenRows left,
      SeenRows right,
      int[] groupOfLeft,
      Groups rightGroups,
      int[] lefts,
      int[] rights,
      Object[][] rows) {}

  private final JoinRelType type;
  private final int[] leftKeys;
  private final int[] rightKeys;
  private final Predicate<Object[]> canMatch;
  private final Remembered<Pairing> last;

  /** Creates the join, given which values of a key can equal others. */
  SeriesJoin(
      JoinRelType type,
      int[] leftKeys,
      int[] rightKeys,
      Predicate<Object[]> canMatch,
      LongAdder heldBytes) {
    this.type = type;
    this.leftKeys = leftKeys;
    this.rightKeys = rightKeys;
    this.canMatch = canMatch;
    this.last = new Remembered<>(heldBytes);
  }

  static boolean supports(JoinRelType type) {
    return type == JoinRelType.INNER || !type.projectsRight();
  }

  /** Joins two batches of the same steps, or returns null if that must be done row by row. */
  @Nullable Batch join(Batch left, Batch right, QueryLimits limits) {
    if (right.size == 0) {
      return type == JoinRelType.ANTI ? left : Batch.EMPTY;
    } else if (left.variesInAny(leftKeys) || right.variesInAny(rightKeys)) {
      return null;
    }
    int[] leftRead = type.projectsRight() ? left.keyColumns() : leftKeys;
    int[] rightRead = type.projectsRight() ? right.keyColumns() : rightKeys;
    Pairing pairing = last.get();
    if (pairing == null
        || !pairing.left.matches(left, leftRead)
        || !pairing.right.matches(right, rightRead)) {
      pairing =
          pair(left, right, new SeenRows(left, leftRead), new SeenRows(right, rightRead), limits);
      if (pairing == null) {
        return null;
      }
      last.set(
          pairing,
          2 * (pairing.left.bytes() + pairing.right.bytes())
              + pairing.rows.length
                  * (2L * HeapSizes.OBJECT
                      + (long) HeapSizes.REFERENCE * (left.width + right.width)));
    }
    return type.projectsRight() ? inner(left, right, pairing) : semi(left, right, pairing);
  }

  private @Nullable Pairing pair(
      Batch left, Batch right, SeenRows seenLeft, SeenRows seenRight, QueryLimits limits) {
    KeyIndex index = new KeyIndex(rightKeys, right.size);
    int[] groupOfRight = index.slotsOf(right);
    int[] firstOfGroup = new int[index.size()];
    Arrays.fill(firstOfGroup, -1);
    int[] next = new int[right.size];
    for (int row = right.size - 1; row >= 0; row--) {
      next[row] = firstOfGroup[groupOfRight[row]];
      firstOfGroup[groupOfRight[row]] = row;
    }
    int[] groupOfLeft = new int[left.size];
    IntArrayList lefts = new IntArrayList();
    IntArrayList rights = new IntArrayList();
    long most =
        left.steps == 1 ? Long.MAX_VALUE : (long) MOST_PAIRS_PER_ROW * (left.size + right.size);
    for (int row = 0; row < left.size; row++) {
      int group = index.find(left.rows[row], leftKeys);
      groupOfLeft[row] = group >= 0 && canMatch.test(index.snapshot()[group]) ? group : -1;
      for (int match = groupOfLeft[row] < 0 || !type.projectsRight() ? -1 : firstOfGroup[group];
          match >= 0;
          match = next[match]) {
        lefts.add(row);
        rights.add(match);
      }
      if (lefts.size() > most) {
        return null;
      }
      limits.checkRows(lefts.size());
    }
    Object[][] rows = new Object[lefts.size()][];
    for (int pair = 0; pair < rows.length; pair++) {
      Object[] rightRow = right.rows[rights.getInt(pair)];
      rows[pair] = Arrays.copyOf(left.rows[lefts.getInt(pair)], left.width + right.width);
      System.arraycopy(rightRow, 0, rows[pair], left.width, Math.min(right.width, rightRow.length));
    }
    Groups rightGroups = new Groups(groupOfRight, new Object[0][], index.size());
    return new Pairing(
        seenLeft,
        seenRight,
        groupOfLeft,
        rightGroups,
        lefts.toIntArray(),
        rights.toIntArray(),
        rows);
  }

  private static Batch inner(Batch left, Batch right, Pairing pairing) {
    int steps = left.steps;
    int size = pairing.rows.length;
    boolean[] present = new boolean[size * steps];
    for (int pair = 0, cell = 0; pair < size; pair++) {
      int leftCell = pairing.lefts[pair] * steps;
      int rightCell = pairing.rights[pair] * steps;
      for (int step = 0; step < steps; step++) {
        present[cell++] = left.isPresent(leftCell + step) && right.isPresent(rightCell + step);
      }
    }
    @Nullable Object[] cells = new Object[left.width + right.width];
    for (int column = 0; column < cells.length; column++) {
      cells[column] =
          column < left.width
              ? left.gather(left.cells(column), pairing.lefts, size)
              : right.gather(right.cells(column - left.width), pairing.rights, size);
    }
    return Batch.columnar(pairing.rows, size, steps, cells, present);
  }

  private Batch semi(Batch left, Batch right, Pairing pairing) {
    int steps = left.steps;
    boolean[] matched = new boolean[pairing.rightGroups.count() * steps];
    for (int row = 0, cell = 0; row < right.size; row++) {
      int at = pairing.rightGroups.ofRow()[row] * steps;
      for (int step = 0; step < steps; step++) {
        matched[at + step] |= right.isPresent(cell++);
      }
    }
    boolean[] present = left.presence();
    boolean wanted = type == JoinRelType.SEMI;
    for (int row = 0, cell = 0; row < left.size; row++) {
      int group = pairing.groupOfLeft[row];
      for (int step = 0; step < steps; step++) {
        present[cell++] &= wanted == (group >= 0 && matched[group * steps + step]);
      }
    }
    return left.withPresent(present);
  }
}
