package io.asap.promql;

import io.asap.function.Statistic;
import io.asap.function.Statistic.Change;
import io.asap.function.Statistic.Sequential;
import io.asap.promql.Algebra.Measure;
import io.asap.series.FloatComparisons;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Lowers a function of a range vector to {@code Project(Filter(Aggregate by series))}. The filter
 * drops a series that has too few samples, or only stale markers.
 */
final class RangeFunctions {
  private final Lowering lowering;
  private final Algebra algebra;

  RangeFunctions(Lowering lowering, Algebra algebra) {
    this.lowering = lowering;
    this.algebra = algebra;
  }

  InstantVector lower(Expr.Call call) {
    Expr argument =
        call.arguments().stream().filter(Expr.Matrix.class::isInstance).findFirst().orElseThrow();
    RangeVector range = lowering.range(argument);
    List<Scalar> parameters = lowering.scalars(call.arguments());
    return switch (call.function()) {
      case "first_over_time" -> perSeries(range, Sequential.FIRST);
      case "last_over_time" -> perSeries(range, Sequential.LAST);
      case "rate" -> ordered(range, lowering.change(Change.Kind.RATE, range.span()));
      case "increase" -> ordered(range, lowering.change(Change.Kind.INCREASE, range.span()));
      case "delta" -> ordered(range, lowering.change(Change.Kind.DELTA, range.span()));
      case "irate" -> ordered(range, Sequential.IRATE);
      case "idelta" -> ordered(range, Sequential.IDELTA);
      case "deriv" -> ordered(range, Sequential.DERIV);
      case "changes" -> ordered(range, Sequential.CHANGES);
      case "resets" -> ordered(range, Sequential.RESETS);
      case "predict_linear" -> predictLinear(range, parameters);
      case "quantile_over_time" ->
          nameless(
              range,
              new Aggregations(lowering, algebra)
                  .quantile(range.rel(), range.valueColumn(), parameters.get(0)));
      case "count_over_time" -> {
        RelNode counts = counts(range);
        RexNode count = Algebra.column(counts, InstantVector.VALUE);
        yield algebra.withoutName(counts, range.facts(), algebra.toDouble(count));
      }
      case "present_over_time" ->
          algebra.withoutName(counts(range), range.facts(), algebra.number(1));
      case "absent_over_time" ->
          new InstantFunctions(lowering, algebra).absent(argument, counts(range));
      default -> {
        SqlAggFunction function = Aggregations.standard(call.function().replace("_over_time", ""));
        yield nameless(
            range,
            algebra.aggregateByLabels(range.rel(), Measure.of(function, range.valueColumn())));
      }
    };
  }

  /** Returns an ordered statistic of each series, under the series' full labels. */
  InstantVector perSeries(RangeVector range, Statistic statistic) {
    RelNode values = algebra.aggregateByLabels(range.rel(), measure(range, statistic));
    return new InstantVector(algebra.filterNotNull(values, InstantVector.VALUE), range.facts());
  }

  private InstantVector ordered(RangeVector range, Statistic statistic) {
    return nameless(range, algebra.aggregateByLabels(range.rel(), measure(range, statistic)));
  }

  private InstantVector nameless(RangeVector range, RelNode values) {
    RelNode known = algebra.filterNotNull(values, InstantVector.VALUE);
    return algebra.withoutName(known, range.facts(), Algebra.column(known, InstantVector.VALUE));
  }

  private RelNode counts(RangeVector range) {
    RelNode counts =
        algebra.aggregateByLabels(
            range.rel(), Measure.of(SqlStdOperatorTable.COUNT, range.valueColumn()));
    RexNode count = Algebra.column(counts, InstantVector.VALUE);
    return algebra.filter(counts, algebra.call(FloatComparisons.GREATER, count, algebra.number(0)));
  }

  private InstantVector predictLinear(RangeVector range, List<Scalar> seconds) {
    RelNode lines =
        algebra.aggregateByLabels(
            range.rel(),
            measure(range, Sequential.DERIV),
            measure(range, new Statistic.Intercept()));
    Algebra.Scope scope = algebra.scope(algebra.filterNotNull(lines, 1), seconds);
    RexNode rise =
        algebra.apply(Operator.MULTIPLY, Algebra.column(lines, 1), scope.scalars().get(0));
    return algebra.withoutName(
        scope.rel(), range.facts(), algebra.apply(Operator.ADD, rise, Algebra.column(lines, 2)));
  }

  private static Measure measure(RangeVector range, Statistic ordered) {
    return Measure.of(ordered, range.valueColumn(), range.timeColumn());
  }
}
