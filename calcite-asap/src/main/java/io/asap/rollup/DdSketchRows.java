package io.asap.rollup;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.asap.function.Statistic;
import io.asap.normalize.Percentile;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * A DDSketch as a row for each bin that is not empty, with its count and its least and greatest
 * value. Those two are exact, so a percentile between values of opposite signs keeps the relative
 * error α.
 */
record DdSketchRows(RexNode value, double alpha) implements KeyedState {
  /** Beyond the logarithm of any double, so that a bin's sign is that of its values. */
  private static final int SHIFT = 1000;

  /** Zero, the infinities and NaN each have a bin of their own. */
  @Override
  public RexNode key(RelBuilder builder) {
    RexNode number = PlainMerge.asDouble(builder.getRexBuilder(), value);
    RexNode size = builder.call(SqlStdOperatorTable.ABS, number);
    // A little narrower than α allows, for the rounding of the logarithm.
    long binsPerE = (long) Math.ceil(1 / Math.log((1 + alpha) / (1 - alpha)) + 0.01);
    RexNode logarithm =
        builder.call(
            SqlStdOperatorTable.PLUS,
            builder.call(SqlStdOperatorTable.LN, size),
            builder.literal(SHIFT));
    RexNode index =
        builder.call(
            SqlStdOperatorTable.CEIL, times(builder, logarithm, builder.literal(binsPerE)));
    return builder.call(
        SqlStdOperatorTable.CASE,
        builder.and(
            builder.greaterThan(size, builder.literal(0)),
            builder.lessThanOrEqual(
                size, builder.getRexBuilder().makeApproxLiteral(Double.MAX_VALUE, size.getType()))),
        times(builder, builder.call(SqlStdOperatorTable.SIGN, number), index),
        number);
  }

  /** The greatest value is the negated least, which takes no side on how MAX treats NaN. */
  @Override
  public List<RowMeasure> measures(RelBuilder builder) {
    RexNode number = PlainMerge.asDouble(builder.getRexBuilder(), value);
    return List.of(
        RowMeasure.of(SqlStdOperatorTable.COUNT, number),
        RowMeasure.of(SqlStdOperatorTable.MIN, number),
        RowMeasure.of(
            SqlStdOperatorTable.MIN, builder.call(SqlStdOperatorTable.UNARY_MINUS, number)));
  }

  @Override
  public void read(RelBuilder outer, int keys, List<RowMeasure> results) {
    // Merged projections would repeat each window function many times.
    RelBuilder builder = outer.transform(config -> config.withBloat(-1)).push(outer.build());
    rank(builder, keys);
    List<RelBuilder.AggCall> calls = new ArrayList<>();
    for (RowMeasure result : results) {
      calls.addAll(neighbours(builder, ((Percentile) result.function()).quantile()));
    }
    builder.aggregate(builder.groupKey(ImmutableBitSet.range(keys)), calls);
    List<RexNode> columns = new ArrayList<>(builder.fields(ImmutableBitSet.range(keys)));
    for (List<RexNode> parts : Lists.partition(Util.skip(builder.fields(), keys), 3)) {
      RexNode step = times(builder, minus(builder, parts.get(1), parts.get(0)), parts.get(2));
      columns.add(
          builder.call(
              SqlStdOperatorTable.CASE,
              builder.equals(parts.get(2), builder.literal(0)),
              parts.get(0),
              builder.call(SqlStdOperatorTable.PLUS, parts.get(0), step)));
    }
    outer.push(builder.project(columns).build());
  }

  /** Gives each bin its values and its ranks. The harmonic mean of its ends is within α of both. */
  private static void rank(RelBuilder builder, int keys) {
    RexNode count = builder.field(keys + 1);
    RexNode least = builder.field(keys + 2);
    RexNode greatest = builder.call(SqlStdOperatorTable.UNARY_MINUS, builder.field(keys + 3));
    RexNode mean =
        times(
            builder,
            PlainMerge.quotient(
                builder,
                least,
                builder.call(
                    SqlStdOperatorTable.PLUS,
                    builder.literal(1),
                    PlainMerge.quotient(builder, least, greatest))),
            builder.literal(2));
    RexNode through =
        builder
            .aggregateCall(SqlStdOperatorTable.SUM, count)
            .over()
            .partitionBy(builder.fields(ImmutableBitSet.range(keys)))
            .orderBy(least)
            .rangeTo(RexWindowBounds.CURRENT_ROW)
            .toRex();
    builder.project(
        Iterables.concat(
            builder.fields(ImmutableBitSet.range(keys)),
            List.of(
                builder.alias(least, "bin_least"),
                builder.alias(greatest, "bin_greatest"),
                builder.alias(
                    builder.call(
                        SqlStdOperatorTable.CASE, builder.equals(least, greatest), least, mean),
                    "bin_value"),
                builder.alias(count, "bin_count"),
                builder.alias(through, "bin_rank"),
                builder.alias(PlainMerge.total(builder, keys, count), "bin_total"))));
  }

  /**
   * Returns the values on both sides of a quantile, and how far it lies from the first to the
   * second.
   */
  private static List<RelBuilder.AggCall> neighbours(
      RelBuilder builder, Statistic.Quantile quantile) {
    RexNode one = builder.literal(1);
    RexNode fraction =
        builder.getRexBuilder().makeApproxLiteral(BigDecimal.valueOf(quantile.fraction()));
    RexNode total = builder.field("bin_total");
    // Counted from 0.
    RexNode position =
        quantile.interpolated()
            ? times(builder, fraction, minus(builder, total, one))
            : minus(
                builder,
                builder.call(SqlStdOperatorTable.CEIL, times(builder, fraction, total)),
                one);
    RexNode below = builder.call(SqlStdOperatorTable.FLOOR, position);
    return List.of(
        valueAt(builder, below, one, "bin_greatest"),
        valueAt(
            builder,
            builder.call(SqlStdOperatorTable.CEIL, position),
            builder.field("bin_count"),
            "bin_least"),
        builder.min(minus(builder, position, below)));
  }

  /**
   * Returns the value at a position. If that is so far from its bin's end, a column has it exactly.
   */
  private static RelBuilder.AggCall valueAt(
      RelBuilder builder, RexNode position, RexNode fromEnd, String exact) {
    RexNode rank = builder.field("bin_rank");
    return builder.min(
        PlainMerge.when(
            builder,
            builder.greaterThan(rank, position),
            builder.call(
                SqlStdOperatorTable.CASE,
                builder.equals(minus(builder, rank, fromEnd), position),
                builder.field(exact),
                builder.field("bin_value"))));
  }

  private static RexNode times(RelBuilder builder, RexNode left, RexNode right) {
    return builder.call(SqlStdOperatorTable.MULTIPLY, left, right);
  }

  private static RexNode minus(RelBuilder builder, RexNode left, RexNode right) {
    return builder.call(SqlStdOperatorTable.MINUS, left, right);
  }
}
