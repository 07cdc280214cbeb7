package io.asap.runtime.analytic;

import com.google.common.collect.ObjectArrays;
import io.asap.function.SqlOrder;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Expression;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one partition, in the window's order. Rows that the order does not tell apart are
 * peers.
 */
final class Partition {
  /** Each is a row's order keys, and then the row. */
  private final Object[][] entries;

  private final List<RelFieldCollation> collations;

  /** Per position, how many groups of peers come before its own. */
  private final int[] groups;

  /** Where each group starts, and then the end of the last. */
  private final IntArrayList starts = new IntArrayList();

  Partition(
      List<Object[]> rows,
      Expression[] order,
      List<RelFieldCollation> collations,
      Context context) {
    this.collations = collations;
    entries = new Object[rows.size()][];
    Arrays.setAll(
        entries,
        i ->
            ObjectArrays.concat(
                Expression.evaluateAll(order, rows.get(i), context), (Object) rows.get(i)));
    Arrays.sort(entries, this::compare);
    groups = new int[entries.length];
    for (int i = 0; i < entries.length; i++) {
      if (i == 0 || compare(entries[i - 1], entries[i]) != 0) {
        starts.add(i);
      }
      groups[i] = starts.size() - 1;
    }
    starts.add(entries.length);
  }

  private int compare(Object[] first, Object[] second) {
    int order = 0;
    for (int key = 0; order == 0 && key < collations.size(); key++) {
      order = SqlOrder.compare(first[key], second[key], collations.get(key));
    }
    return order;
  }

  int size() {
    return entries.length;
  }

  Object[] row(int position) {
    return (Object[]) entries[position][collations.size()];
  }

  /** Returns the value of the first order key. */
  @Nullable Object key(int position) {
    return entries[position][0];
  }

  int groupsBefore(int position) {
    return groups[position];
  }

  int firstPeer(int position) {
    return starts.getInt(groups[position]);
  }

  /** Returns the position after a row's last peer. */
  int afterPeers(int position) {
    return starts.getInt(groups[position] + 1);
  }
}
