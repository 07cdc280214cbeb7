package io.asap.cost;

import com.google.common.collect.Lists;
import io.asap.rel.Summary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The predicted size of an operator's result.
 *
 * @param rows rows or states per evaluation; per second for a stream or a raw chain, and per window
 *     for a chain of states
 * @param distinct per column, its values
 * @param source the statistics of the table that its labels come from
 * @param series of how many series the rows are the samples; 0 once they are rows of their own
 * @param rowsPerState how many input rows each state has taken, less repeats of an item
 * @param mostPerState how many items there are; infinite if a state grows with every row
 */
record Size(
    double rows,
    List<Cardinality> distinct,
    SourceStatistics source,
    double series,
    double rowsPerState,
    double mostPerState) {
  Size {
    rowsPerState = Math.min(rowsPerState, mostPerState);
  }

  /** Creates the size of plain rows. */
  Size(double rows, List<Cardinality> distinct, SourceStatistics source) {
    this(rows, distinct, source, 0, 1, Double.POSITIVE_INFINITY);
  }

  Size withRows(double rows) {
    return new Size(rows, distinct, source, series, rowsPerState, mostPerState);
  }

  Size withColumns(List<Cardinality> distinct) {
    return new Size(rows, distinct, source, series, rowsPerState, mostPerState);
  }

  Size withSeries(double series) {
    return new Size(rows, distinct, source, series, rowsPerState, mostPerState);
  }

  Size withRowsPerState(double rowsPerState) {
    return new Size(rows, distinct, source, series, rowsPerState, mostPerState);
  }

  boolean isSamples() {
    return series > 0;
  }

  /** Returns how many runs the rows are handled in: one per series for samples, else one each. */
  double runs() {
    return isSamples() ? Math.min(rows, series) : rows;
  }

  /** Returns how many combinations of some columns occur in the rows. */
  double groups(Iterable<Integer> keys) {
    double possible = combinations(keys);
    double thinning = 1;
    for (int key : keys) {
      // The rows spread evenly over the values of the other keys.
      Cardinality values = distinct.get(key);
      double each = Double.isFinite(possible) ? rows * values.count() / possible : 0;
      thinning = Math.min(thinning, values.thinning(each));
    }
    return Math.min(rows, possible) * thinning;
  }

  private double combinations(Iterable<Integer> columns) {
    double possible = 1;
    for (int column : columns) {
      possible *= distinct.get(column).count();
    }
    return possible;
  }

  /** Returns the size of the states that are built from these rows. */
  Size summarized(Summary summary) {
    Size states = groupedBy(summary.keys(), 1);
    List<Integer> item = summary.family().itemOf(summary.arguments()).orElse(null);
    if (item == null || states.rows == 0) {
      return states;
    }
    double items = withRows(rows / states.rows).groups(item);
    return new Size(states.rows, states.distinct, source, 0, items, combinations(item));
  }

  /** Returns the size once grouped by some keys, with further columns of unknown values. */
  Size groupedBy(ImmutableBitSet keys, int furtherColumns) {
    double groups = keys.isEmpty() ? 1 : groups(keys);
    List<Cardinality> columns = new ArrayList<>(Lists.transform(keys.asList(), distinct::get));
    columns.addAll(Collections.nCopies(furtherColumns, Cardinality.UNKNOWN));
    double each = groups == 0 ? 0 : rows * rowsPerState / groups;
    return new Size(groups, columns, source, 0, each, mostPerState);
  }
}
