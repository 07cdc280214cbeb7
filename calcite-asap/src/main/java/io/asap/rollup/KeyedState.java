package io.asap.rollup;

import java.util.List;
import org.apache.calcite.rex.RexNode;

/**
 * A state that takes several rows of a roll-up: it adds a key, and keeps plain measures for each of
 * its values.
 */
sealed interface KeyedState permits KeyedState.DistinctRows, HllRows, DdSketchRows {
  RexNode key(RollUpBuilder builder);

  List<RowMeasure> measures(RollUpBuilder builder);

  /**
   * Replaces rows of some keys, this key and these measures by a row of results for each of those
   * keys.
   */
  void read(RollUpBuilder builder, int keys, List<RowMeasure> results);

  /** An exact distinct count, as a row for each value. */
  record DistinctRows(RexNode value) implements KeyedState {
    @Override
    public RexNode key(RollUpBuilder builder) {
      return value;
    }

    @Override
    public List<RowMeasure> measures(RollUpBuilder builder) {
      return List.of();
    }

    @Override
    public void read(RollUpBuilder builder, int keys, List<RowMeasure> results) {
      builder.aggregateByKeys(keys, List.of(builder.count(builder.field(keys))));
    }
  }
}
