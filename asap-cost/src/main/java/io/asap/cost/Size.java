package io.asap.cost;

import io.asap.family.Family;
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
 * @param distinct per column, its number of values; infinite if it has no bound but the rows
 * @param rowsPerState how many input rows each state has taken, less repeats of an item
 * @param mostPerState how many items there are; infinite if a state grows with every row
 * @param source the statistics of the table that its labels come from
 * @param isSamples whether the rows are still the samples of series, which are handled a run at a
 *     time
 */
record Size(
    double rows,
    List<Double> distinct,
    double rowsPerState,
    double mostPerState,
    SourceStatistics source,
    boolean isSamples) {
  Size {
    rowsPerState = Math.min(rowsPerState, mostPerState);
  }

  /** Creates the size of plain rows. */
  Size(double rows, List<Double> distinct, SourceStatistics source, boolean isSamples) {
    this(rows, distinct, 1, Double.POSITIVE_INFINITY, source, isSamples);
  }

  Size withRows(double rows) {
    return new Size(rows, distinct, rowsPerState, mostPerState, source, isSamples);
  }

  Size withColumns(List<Double> distinct) {
    return new Size(rows, distinct, rowsPerState, mostPerState, source, isSamples);
  }

  Size withRowsPerState(double rowsPerState) {
    return new Size(rows, distinct, rowsPerState, mostPerState, source, isSamples);
  }

  Size asRows() {
    return new Size(rows, distinct, rowsPerState, mostPerState, source, false);
  }

  /** Returns how many combinations of some columns occur in the rows. */
  double groups(Iterable<Integer> keys) {
    return Math.min(rows, combinations(keys));
  }

  private double combinations(Iterable<Integer> columns) {
    double possible = 1;
    for (int column : columns) {
      possible *= distinct.get(column);
    }
    return possible;
  }

  /** Returns the size of the states that are built from these rows. */
  Size summarized(Family family, ImmutableBitSet keys, List<Integer> arguments) {
    double items =
        family.itemOf(arguments).map(this::combinations).orElse(Double.POSITIVE_INFINITY);
    return new Size(rows, distinct, rowsPerState, items, source, isSamples).groupedBy(keys, 1);
  }

  Size summarized(Summary summary) {
    return summarized(summary.family(), summary.keys(), summary.arguments());
  }

  /** Returns the size once grouped by some keys, with further columns of unknown values. */
  Size groupedBy(ImmutableBitSet keys, int furtherColumns) {
    double groups = keys.isEmpty() ? 1 : groups(keys);
    List<Double> columns = new ArrayList<>(keys.asList().stream().map(distinct::get).toList());
    columns.addAll(Collections.nCopies(furtherColumns, Double.POSITIVE_INFINITY));
    return new Size(
        groups,
        columns,
        groups == 0 ? 0 : rows * rowsPerState / groups,
        mostPerState,
        source,
        false);
  }

  /** Returns how many runs the rows come in: one per series for samples, else one per row. */
  double runs() {
    return isSamples ? Math.min(rows, series()) : rows;
  }

  /** Returns how many series the samples are of. */
  double series() {
    return distinct.stream().filter(Double::isFinite).findFirst().orElse(source.series());
  }
}
