package io.asap.rollup;

import com.google.common.collect.Iterables;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Counts, sums, extremes, averages and variances as columns that merge by a plain aggregate.
 *
 * <p>A variance is kept as a count, a sum and a variance. Those merge by their deviations from the
 * mean of all (Chan, Golub and LeVeque), so large values do not cancel.
 */
final class PlainMerge {
  private final RelBuilder builder;
  private final int keys;
  private final List<RowMeasure> states;
  private final List<RelBuilder.AggCall> calls = new ArrayList<>();

  private PlainMerge(RelBuilder builder, int keys, List<RowMeasure> states) {
    this.builder = builder;
    this.keys = keys;
    this.states = states;
  }

  /** Returns the states that a measure is made of, or none if it is not one of these. */
  static List<RowMeasure> statesOf(RowMeasure measure, RexBuilder rex) {
    SqlKind kind = measure.function().getKind();
    if (measure.isDistinct()) {
      return List.of();
    } else if (kind == SqlKind.COUNT || isExtreme(measure)) {
      return List.of(measure);
    } else if (!SqlTypeUtil.isNumeric(measure.value().getType())) {
      return List.of();
    } else if (kind == SqlKind.SUM || kind == SqlKind.SUM0) {
      return List.of(RowMeasure.of(SqlStdOperatorTable.SUM, measure.value()));
    } else if (!SqlKind.AVG_AGG_FUNCTIONS.contains(kind)) {
      return List.of();
    }
    // A database sums four-byte numbers in four bytes, but averages them in eight.
    RexNode value =
        measure.value().getType().getSqlTypeName() == SqlTypeName.REAL
            ? asDouble(rex, measure.value())
            : measure.value();
    return Stream.of(
            SqlStdOperatorTable.COUNT, SqlStdOperatorTable.SUM, SqlStdOperatorTable.VAR_POP)
        .limit(kind == SqlKind.AVG ? 2 : 3)
        .map(function -> RowMeasure.of(function, value))
        .toList();
  }

  private static boolean isExtreme(RowMeasure measure) {
    return measure.function().getKind().belongsTo(EnumSet.of(SqlKind.MIN, SqlKind.MAX))
        || (measure.function() instanceof StatisticFunction own
            && own.statistic() == Statistic.Outermost.GREATEST);
  }

  /** Replaces rows of some keys and then some states by a row of measures for each key. */
  static void merge(
      RelBuilder builder, int keys, List<RowMeasure> states, List<RowMeasure> measures) {
    PlainMerge merge = new PlainMerge(builder, keys, states);
    List<Supplier<RexNode>> results = measures.stream().map(merge::add).toList();
    builder.aggregate(builder.groupKey(ImmutableBitSet.range(keys)), merge.calls);
    builder.project(
        Iterables.concat(
            builder.fields(ImmutableBitSet.range(keys)),
            results.stream().map(Supplier::get).toList()));
  }

  /** Adds the calls for a measure, and returns how to compute it from their results. */
  private Supplier<RexNode> add(RowMeasure measure) {
    List<RexNode> own =
        statesOf(measure, builder.getRexBuilder()).stream()
            .<RexNode>map(state -> builder.field(keys + states.indexOf(state)))
            .toList();
    Supplier<RexNode> first =
        call(isExtreme(measure) ? measure.function() : SqlStdOperatorTable.SUM, own.get(0));
    SqlKind kind = measure.function().getKind();
    if (kind == SqlKind.COUNT || kind == SqlKind.SUM0) {
      return () -> builder.call(SqlStdOperatorTable.COALESCE, first.get(), builder.literal(0));
    } else if (own.size() == 1) {
      return first;
    } else if (kind == SqlKind.AVG) {
      Supplier<RexNode> sum = call(SqlStdOperatorTable.SUM, own.get(1));
      return () -> quotient(builder, sum.get(), first.get());
    }
    Supplier<RexNode> squares =
        call(SqlStdOperatorTable.SUM, squares(own.get(0), own.get(1), own.get(2)));
    return () -> spread(kind, first.get(), squares.get());
  }

  private Supplier<RexNode> call(SqlAggFunction function, RexNode argument) {
    int position = keys + calls.size();
    calls.add(builder.aggregateCall(function, argument));
    return () -> builder.field(position);
  }

  /** Returns a row's part of the squared deviations from its key's mean. */
  private RexNode squares(RexNode count, RexNode sum, RexNode variance) {
    RexNode counts = total(builder, keys, count);
    // The difference comes before any division, so it is exact for exact numbers.
    RexNode deviation =
        quotient(
            builder,
            builder.call(
                SqlStdOperatorTable.MINUS,
                times(sum, counts),
                times(count, total(builder, keys, sum))),
            times(count, counts));
    return times(
        count,
        builder.call(
            SqlStdOperatorTable.PLUS,
            variance,
            builder.call(SqlStdOperatorTable.POWER, deviation, builder.literal(2))));
  }

  private RexNode spread(SqlKind kind, RexNode count, RexNode squares) {
    boolean isSample = kind == SqlKind.VAR_SAMP || kind == SqlKind.STDDEV_SAMP;
    RexNode degrees =
        isSample ? builder.call(SqlStdOperatorTable.MINUS, count, builder.literal(1)) : count;
    RexNode variance = quotient(builder, squares, degrees);
    RexNode result =
        kind == SqlKind.VAR_SAMP || kind == SqlKind.VAR_POP
            ? variance
            : builder.call(SqlStdOperatorTable.POWER, variance, builder.literal(0.5));
    return when(builder, builder.greaterThan(degrees, builder.literal(0)), result);
  }

  private RexNode times(RexNode left, RexNode right) {
    return builder.call(SqlStdOperatorTable.MULTIPLY, left, right);
  }

  /** Returns the sum of a column over the rows that agree in the first so many columns. */
  static RexNode total(RelBuilder builder, int keys, RexNode column) {
    return builder
        .aggregateCall(SqlStdOperatorTable.SUM, column)
        .over()
        .partitionBy(builder.fields(ImmutableBitSet.range(keys)))
        .toRex();
  }

  /** Returns a value where a condition holds, and NULL elsewhere. */
  static RexNode when(RelBuilder builder, RexNode condition, RexNode value) {
    return builder.call(
        SqlStdOperatorTable.CASE,
        condition,
        value,
        builder.getRexBuilder().makeNullLiteral(value.getType()));
  }

  /**
   * Returns a quotient with its fraction. It is a {@code SAFE_CAST} to DOUBLE, which a database
   * that has more digits may leave out.
   */
  static RexNode quotient(RelBuilder builder, RexNode dividend, RexNode divisor) {
    RexBuilder rex = builder.getRexBuilder();
    RexNode exact = rex.makeCall(SqlStdOperatorTable.DIVIDE, asDouble(rex, dividend), divisor);
    return rex.makeAbstractCast(
        rex.getTypeFactory().createTypeWithNullability(exact.getType(), true), exact, true);
  }

  static RexNode asDouble(RexBuilder rex, RexNode number) {
    return rex.ensureType(rex.getTypeFactory().createSqlType(SqlTypeName.DOUBLE), number, true);
  }
}
