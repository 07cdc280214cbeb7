package io.asap.rollup;

import static org.apache.calcite.sql.fun.SqlStdOperatorTable.POWER;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.SUM;

import com.google.common.collect.Lists;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;

/**
 * Counts, sums, extremes, averages and variances as columns that merge by a plain aggregate.
 *
 * <p>A variance is kept as a count, a sum and a variance. Those merge by their deviations from the
 * mean of all (Chan, Golub and LeVeque), so large values do not cancel.
 */
final class PlainMerge {
  private final RollUpBuilder b;
  private final int keys;
  private final List<RowMeasure> states;
  private final List<RelBuilder.AggCall> calls = new ArrayList<>();

  /** Takes a builder whose top has some keys, and then some states. */
  PlainMerge(RollUpBuilder builder, int keys, List<RowMeasure> states) {
    this.b = builder;
    this.keys = keys;
    this.states = states;
  }

  /** Returns the states that a measure is made of, or none if it is not one of these. */
  static List<RowMeasure> statesOf(RowMeasure measure, RollUpBuilder b) {
    SqlKind kind = measure.function().getKind();
    if (measure.isDistinct()) {
      return List.of();
    } else if (kind == SqlKind.COUNT || isExtreme(measure)) {
      return List.of(measure);
    } else if (!SqlTypeUtil.isNumeric(measure.value().getType())) {
      return List.of();
    } else if (kind == SqlKind.SUM || kind == SqlKind.SUM0) {
      return List.of(RowMeasure.of(SUM, measure.value()));
    } else if (!SqlKind.AVG_AGG_FUNCTIONS.contains(kind)) {
      return List.of();
    }
    // A database sums four-byte numbers in four bytes, but averages them in eight.
    RexNode value =
        measure.value().getType().getSqlTypeName() == SqlTypeName.REAL
            ? b.asDouble(measure.value())
            : measure.value();
    return Stream.of(SqlStdOperatorTable.COUNT, SUM, SqlStdOperatorTable.VAR_POP)
        .limit(kind == SqlKind.AVG ? 2 : 3)
        .map(function -> RowMeasure.of(function, value))
        .toList();
  }

  private static boolean isExtreme(RowMeasure measure) {
    return measure.function().getKind().belongsTo(EnumSet.of(SqlKind.MIN, SqlKind.MAX))
        || (measure.function() instanceof StatisticFunction own
            && own.statistic() == Statistic.Outermost.GREATEST);
  }

  /** Replaces those rows by a row of measures for each key. */
  void merge(List<RowMeasure> measures) {
    List<Supplier<RexNode>> results = measures.stream().map(this::add).toList();
    b.aggregateByKeys(keys, calls);
    b.projectAfterKeys(keys, results.stream().map(Supplier::get).toList());
  }

  /** Adds the calls for a measure, and returns how to compute it from their results. */
  private Supplier<RexNode> add(RowMeasure measure) {
    List<RexNode> own =
        Lists.transform(statesOf(measure, b), it -> b.field(keys + states.indexOf(it)));
    Supplier<RexNode> first = call(isExtreme(measure) ? measure.function() : SUM, own.get(0));
    SqlKind kind = measure.function().getKind();
    if (kind == SqlKind.COUNT || kind == SqlKind.SUM0) {
      return () -> b.call(SqlStdOperatorTable.COALESCE, first.get(), b.literal(0));
    } else if (own.size() == 1) {
      return first;
    } else if (kind == SqlKind.AVG) {
      Supplier<RexNode> sum = call(SUM, own.get(1));
      return () -> b.quotient(sum.get(), first.get());
    }
    Supplier<RexNode> squares = call(SUM, squares(own.get(0), own.get(1), own.get(2)));
    return () -> spread(kind, first.get(), squares.get());
  }

  private Supplier<RexNode> call(SqlAggFunction function, RexNode argument) {
    int position = keys + calls.size();
    calls.add(b.aggregateCall(function, argument));
    return () -> b.field(position);
  }

  /** Returns a row's part of the squared deviations from its key's mean. */
  private RexNode squares(RexNode count, RexNode sum, RexNode variance) {
    RexNode counts = b.total(keys, count).toRex();
    RexNode sums = b.total(keys, sum).toRex();
    // The difference comes before any division, so it is exact for exact numbers.
    RexNode deviation =
        b.quotient(b.minus(b.times(sum, counts), b.times(count, sums)), b.times(count, counts));
    return b.times(count, b.plus(variance, b.call(POWER, deviation, b.literal(2))));
  }

  private RexNode spread(SqlKind kind, RexNode count, RexNode squares) {
    boolean isSample = kind == SqlKind.VAR_SAMP || kind == SqlKind.STDDEV_SAMP;
    boolean isVariance = kind == SqlKind.VAR_SAMP || kind == SqlKind.VAR_POP;
    RexNode degrees = isSample ? b.minus(count, b.literal(1)) : count;
    RexNode variance = b.quotient(squares, degrees);
    return b.when(
        b.greaterThan(degrees, b.literal(0)),
        isVariance ? variance : b.call(POWER, variance, b.literal(0.5)));
  }
}
