package io.asap.rollup;

import com.google.common.collect.Lists;
import io.asap.family.Parameters;
import io.asap.function.Statistic;
import io.asap.normalize.Percentile;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder.AggCall;
import org.apache.calcite.util.Util;

/**
 * A DDSketch as a row for each bin that is not empty, with its count and its least and greatest
 * value. Those two are exact, so a percentile between values of opposite signs keeps the relative
 * error α.
 */
record DdSketchRows(RexNode value, double alpha) implements KeyedState {
  /** Beyond the logarithm of any double, so that a bin's sign is that of its values. */
  private static final int SHIFT = 1000;

  static DdSketchRows of(RexNode value, Parameters size) {
    return new DdSketchRows(value, size.get("alpha").doubleValue());
  }

  /** Zero, the infinities and NaN each have a bin of their own. */
  @Override
  public RexNode key(RollUpBuilder b) {
    RexNode number = b.asDouble(value);
    RexNode size = b.call(SqlStdOperatorTable.ABS, number);
    RexNode largest = b.getRexBuilder().makeApproxLiteral(Double.MAX_VALUE, size.getType());
    // A little narrower than α allows, for the rounding of the logarithm.
    long binsPerE = (long) Math.ceil(1 / Math.log((1 + alpha) / (1 - alpha)) + 0.01);
    RexNode logarithm = b.plus(b.call(SqlStdOperatorTable.LN, size), b.literal(SHIFT));
    RexNode index = b.call(SqlStdOperatorTable.CEIL, b.times(logarithm, b.literal(binsPerE)));
    return b.choose(
        b.and(b.greaterThan(size, b.literal(0)), b.lessThanOrEqual(size, largest)),
        b.times(b.call(SqlStdOperatorTable.SIGN, number), index),
        number);
  }

  /** The greatest value is the negated least, which takes no side on how MAX treats NaN. */
  @Override
  public List<RowMeasure> measures(RollUpBuilder b) {
    RexNode number = b.asDouble(value);
    return List.of(
        RowMeasure.of(SqlStdOperatorTable.COUNT, number),
        RowMeasure.of(SqlStdOperatorTable.MIN, number),
        RowMeasure.of(SqlStdOperatorTable.MIN, b.call(SqlStdOperatorTable.UNARY_MINUS, number)));
  }

  @Override
  public void read(RollUpBuilder outer, int keys, List<RowMeasure> results) {
    // Merged projections would repeat each window function many times.
    RollUpBuilder b = new RollUpBuilder(outer.getCluster(), RollUpBuilder.CONFIG.withBloat(-1));
    b.push(outer.build());
    rank(b, keys);
    List<AggCall> calls = new ArrayList<>();
    results.forEach(it -> calls.addAll(neighbours(b, ((Percentile) it.function()).quantile())));
    b.aggregateByKeys(keys, calls);
    List<RexNode> columns = new ArrayList<>();
    for (List<RexNode> parts : Lists.partition(Util.skip(b.fields(), keys), 3)) {
      RexNode below = parts.get(0);
      RexNode step = b.times(b.minus(parts.get(1), below), parts.get(2));
      columns.add(b.choose(b.equals(parts.get(2), b.literal(0)), below, b.plus(below, step)));
    }
    b.projectAfterKeys(keys, columns);
    outer.push(b.build());
  }

  /** Gives each bin its values and its ranks. The harmonic mean of its ends is within α of both. */
  private static void rank(RollUpBuilder b, int keys) {
    RexNode count = b.field(keys + 1);
    RexNode least = b.field(keys + 2);
    RexNode greatest = b.call(SqlStdOperatorTable.UNARY_MINUS, b.field(keys + 3));
    RexNode mean =
        b.times(b.quotient(least, b.plus(b.literal(1), b.quotient(least, greatest))), b.literal(2));
    b.projectAfterKeys(
        keys,
        List.of(
            b.alias(least, "bin_least"),
            b.alias(greatest, "bin_greatest"),
            b.alias(b.choose(b.equals(least, greatest), least, mean), "bin_value"),
            b.alias(count, "bin_count"),
            b.total(keys, count).orderBy(least).rangeTo(b.currentRow()).as("bin_rank"),
            b.total(keys, count).as("bin_total")));
  }

  /** Returns the values on both sides of a quantile, and how far it lies past the first. */
  private static List<AggCall> neighbours(RollUpBuilder b, Statistic.Quantile quantile) {
    RexNode one = b.literal(1);
    RexNode fraction = b.getRexBuilder().makeApproxLiteral(BigDecimal.valueOf(quantile.fraction()));
    RexNode total = b.field("bin_total");
    // Counted from 0.
    RexNode position =
        quantile.interpolated()
            ? b.times(fraction, b.minus(total, one))
            : b.minus(b.call(SqlStdOperatorTable.CEIL, b.times(fraction, total)), one);
    RexNode below = b.call(SqlStdOperatorTable.FLOOR, position);
    RexNode above = b.call(SqlStdOperatorTable.CEIL, position);
    return List.of(
        valueAt(b, below, one, b.field("bin_greatest")),
        valueAt(b, above, b.field("bin_count"), b.field("bin_least")),
        b.min(b.minus(position, below)));
  }

  /** Returns the value at a position. If that is so far from its bin's end, it is known exactly. */
  private static AggCall valueAt(RollUpBuilder b, RexNode at, RexNode fromEnd, RexNode exact) {
    RexNode rank = b.field("bin_rank");
    RexNode value = b.choose(b.equals(b.minus(rank, fromEnd), at), exact, b.field("bin_value"));
    return b.min(b.when(b.greaterThan(rank, at), value));
  }
}
