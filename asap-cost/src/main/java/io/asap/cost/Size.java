package io.asap.cost;

import io.asap.family.Family;
import io.asap.rel.Summary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The predicted size of an operator's result.
 *
 * @param rows rows or states per evaluation; per second for a stream or a raw chain, and per window
 *     for a chain of states
 * @param distinct per column, its values
 * @param rowsPerState how many input rows each state has taken, less repeats of an item
 * @param mostPerState how many items there are; infinite if a state grows with every row
 * @param source the statistics of the table that its labels come from
 * @param isSamples whether the rows are still the samples of series, which are handled a run at a
 *     time
 */
record Size(
    double rows,
    List<Cardinality> distinct,
    double rowsPerState,
    double mostPerState,
    SourceStatistics source,
    boolean isSamples) {
  Size {
    rowsPerState = Math.min(rowsPerState, mostPerState);
  }

  /** Creates the size of plain rows. */
  Size(double rows, List<Cardinality> distinct, SourceStatistics source, boolean isSamples) {
    this(rows, distinct, 1, Double.POSITIVE_INFINITY, source, isSamples);
  }

  Size withRows(double rows) {
    return new Size(rows, distinct, rowsPerState, mostPerState, source, isSamples);
  }

  Size withColumns(List<Cardinality> distinct) {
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
    double possible = combinations(keys);
    double thinning = 1;
    for (int key : keys) {
      // The rows spread evenly over the values of the other keys.
      Cardinality values = distinct.get(key);
      thinning =
          Math.min(
              thinning,
              values.thinning(Double.isFinite(possible) ? rows * values.count() / possible : 0));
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
  Size summarized(Family family, ImmutableBitSet keys, List<Integer> arguments) {
    Optional<List<Integer>> item = family.itemOf(arguments);
    double items = item.map(this::combinations).orElse(Double.POSITIVE_INFINITY);
    Size states =
        new Size(rows, distinct, rowsPerState, items, source, isSamples).groupedBy(keys, 1);
    return item.isEmpty() || states.rows == 0
        ? states
        : states.withRowsPerState(withRows(rows / states.rows).groups(item.get()));
  }

  Size summarized(Summary summary) {
    return summarized(summary.family(), summary.keys(), summary.arguments());
  }

  /** Returns the size once grouped by some keys, with further columns of unknown values. */
  Size groupedBy(ImmutableBitSet keys, int furtherColumns) {
    double groups = keys.isEmpty() ? 1 : groups(keys);
    List<Cardinality> columns = new ArrayList<>(keys.asList().stream().map(distinct::get).toList());
    columns.addAll(Collections.nCopies(furtherColumns, Cardinality.UNKNOWN));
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
    return distinct.stream()
        .filter(Cardinality::isBounded)
        .map(Cardinality::count)
        .findFirst()
        .orElse(source.series());
  }
}
