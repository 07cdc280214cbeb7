package io.asap.rollup;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A state that takes several rows of a roll-up: it adds a key, and keeps plain measures for each of
 * its values.
 */
sealed interface KeyedState permits KeyedState.DistinctRows, HllRows, DdSketchRows {
  RexNode key(RelBuilder builder);

  List<RowMeasure> measures(RelBuilder builder);

  /**
   * Replaces rows of some keys, this key and these measures by a row of results for each of those
   * keys.
   */
  void read(RelBuilder builder, int keys, List<RowMeasure> results);

  /** An exact distinct count, as a row for each value. */
  record DistinctRows(RexNode value) implements KeyedState {
    @Override
    public RexNode key(RelBuilder builder) {
      return value;
    }

    @Override
    public List<RowMeasure> measures(RelBuilder builder) {
      return List.of();
    }

    @Override
    public void read(RelBuilder builder, int keys, List<RowMeasure> results) {
      builder.aggregate(
          builder.groupKey(ImmutableBitSet.range(keys)), builder.count(builder.field(keys)));
    }
  }
}
