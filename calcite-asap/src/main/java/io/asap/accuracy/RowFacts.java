package io.asap.accuracy;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What can be proved of the rows of one evaluation.
 *
 * @param rows a bound on their number
 * @param key some columns, on which at most {@code rowsPerKey} rows agree
 */
public record RowFacts(
    List<ColumnFacts> columns, Claim<Double> rows, ImmutableBitSet key, Claim<Double> rowsPerKey) {
  public RowFacts {
    columns = ImmutableList.copyOf(columns);
  }

  public static RowFacts of(List<ColumnFacts> columns, Claim<Double> rows) {
    return new RowFacts(columns, rows, ImmutableBitSet.of(), rows);
  }

  public ColumnFacts column(int index) {
    return columns.get(index);
  }

  /** Returns a bound on the number of different combinations of some columns. */
  public Claim<Double> distinct(Iterable<Integer> indexes) {
    Claim<Double> product = Claim.of(1.0);
    for (int index : indexes) {
      product = UpperBounds.product(product, column(index).distinct());
    }
    return UpperBounds.tighter(product, rows);
  }

  /** Returns a bound on the number of rows that agree on some columns. */
  public Claim<Double> rowsPer(ImmutableBitSet group) {
    return UpperBounds.tighter(UpperBounds.product(distinct(key.except(group)), rowsPerKey), rows);
  }

  public RowFacts withColumns(List<ColumnFacts> columns) {
    return new RowFacts(columns, rows, key, rowsPerKey);
  }

  public RowFacts atMost(Claim<Double> limit) {
    return new RowFacts(columns, UpperBounds.tighter(rows, limit), key, rowsPerKey);
  }
}
