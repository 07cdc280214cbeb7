package io.asap.promql;

import static io.asap.promql.InstantVector.LABELS;
import static io.asap.promql.InstantVector.VALUE;
import static java.util.Objects.requireNonNull;

import io.asap.function.EvaluationException;
import io.asap.function.Statistic;
import io.asap.promql.Algebra.Measure;
import io.asap.rel.PartitionedSort;
import io.asap.series.RankFunctions;
import io.asap.series.RelabelFunctions;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Lowers an aggregation to a {@code Project} of its key under an aggregate or a ranking. */
final class Aggregations {
  private final Lowering lowering;
  private final Algebra algebra;

  Aggregations(Lowering lowering, Algebra algebra) {
    this.lowering = lowering;
    this.algebra = algebra;
  }

  /** Returns Calcite's function for an aggregation that SQL has too. */
  static SqlAggFunction standard(String name) {
    return switch (name) {
      case "sum" -> SqlStdOperatorTable.SUM;
      case "avg" -> SqlStdOperatorTable.AVG;
      case "min" -> SqlStdOperatorTable.MIN;
      case "max" -> SqlStdOperatorTable.MAX;
      case "stddev" -> SqlStdOperatorTable.STDDEV_POP;
      case "stdvar" -> SqlStdOperatorTable.VAR_POP;
      default -> throw new IllegalArgumentException(name + " is not a standard aggregate");
    };
  }

  /** Orders samples by value. Labels break ties, so every plan gives the same answer. */
  static RelCollation byValue(RelFieldCollation.Direction direction) {
    // No value is NULL. Placing NULL last spares a top-k sketch the proof of that.
    return RelCollations.of(
        new RelFieldCollation(VALUE, direction, RelFieldCollation.NullDirection.LAST),
        new RelFieldCollation(LABELS));
  }

  InstantVector lower(Expr.Aggregation aggregation) {
    List<Expr> arguments = aggregation.arguments();
    Expr parameter = arguments.get(0);
    InstantVector input = lowering.vector(arguments.get(arguments.size() - 1));
    LabelNames key = aggregation.grouping().key();
    return switch (aggregation.operator()) {
      case "topk" -> top(input, key, parameter, RelFieldCollation.Direction.DESCENDING);
      case "bottomk" -> top(input, key, parameter, RelFieldCollation.Direction.ASCENDING);
      case "count_values" -> countValues(input, key, TypeChecks.name(parameter));
      default -> {
        RelNode keyed =
            algebra.samples(input.rel(), algebra.retain(input.labels(), key), input.value());
        yield new InstantVector(
            reduce(aggregation.operator(), keyed, parameter), input.facts().retain(key));
      }
    };
  }

  /**
   * Returns {@code (labels, val)}: per label set, a quantile of a column, NULL if it has no value.
   */
  RelNode quantile(RelNode rows, int column, Scalar fraction) {
    Double constant = fraction.constant();
    if (constant != null && !constant.isNaN()) {
      return algebra.aggregateByLabels(
          rows, Measure.of(new Statistic.Quantile(constant, true), column));
    }
    RelNode lists = algebra.aggregateByLabels(rows, Measure.of(new Statistic.Collect(), column));
    Algebra.Scope scope = algebra.scope(lists, List.of(fraction));
    return algebra.samples(
        scope.rel(),
        Algebra.column(lists, LABELS),
        algebra.call(RankFunctions.QUANTILE, Algebra.column(lists, VALUE), scope.scalars().get(0)));
  }

  private RelNode reduce(String operator, RelNode keyed, Expr parameter) {
    return switch (operator) {
      case "quantile" -> quantile(keyed, VALUE, lowering.scalar(parameter));
      case "count" -> count(keyed, algebra::toDouble);
      case "group" -> count(keyed, count -> algebra.number(1));
      default -> algebra.aggregateByLabels(keyed, Measure.of(standard(operator), VALUE));
    };
  }

  private RelNode count(RelNode keyed, UnaryOperator<RexNode> value) {
    RelNode counts = algebra.aggregateByLabels(keyed, Measure.of(SqlStdOperatorTable.COUNT, VALUE));
    return algebra.samples(
        counts, Algebra.column(counts, LABELS), value.apply(Algebra.column(counts, VALUE)));
  }

  private InstantVector countValues(InstantVector input, LabelNames grouping, String name) {
    LabelNames added = LabelNames.of(Set.of(name));
    // The new label joins those of a 'by', but a 'without' may take it away again.
    LabelNames key = grouping.allBut() ? grouping : grouping.union(added);
    RexNode labels =
        algebra.call(
            RelabelFunctions.FROM_VALUE, List.of(input.labels(), input.value()), List.of(name));
    RelNode keyed = algebra.samples(input.rel(), algebra.retain(labels, key), input.value());
    return new InstantVector(
        count(keyed, algebra::toDouble), input.facts().overwrite(added).retain(key));
  }

  private InstantVector top(
      InstantVector input, LabelNames key, Expr parameter, RelFieldCollation.Direction direction) {
    Scalar k = lowering.scalar(parameter);
    Double constant = k.constant();
    RelNode rows;
    RexNode limit;
    if (constant != null) {
      try {
        RankFunctions.checkLimit(constant);
      } catch (EvaluationException e) {
        throw parameter.position().error(requireNonNull(e.getMessage()));
      }
      rows =
          algebra.project(
              input.rel(),
              List.of(input.labels(), input.value(), algebra.retain(input.labels(), key)),
              List.of("labels", "val", "partition"));
      limit = k.value();
    } else {
      // The limit is the left side, so that a bad one is an error even if there are no series.
      RelNode checked =
          algebra.row(new Scalar(k.source(), algebra.call(RankFunctions.CHECKED_LIMIT, k.value())));
      RelNode joined = algebra.join(JoinRelType.INNER, checked, input.rel());
      RexNode labels = Algebra.column(joined, 1 + LABELS);
      rows =
          algebra.project(
              joined,
              List.of(
                  labels,
                  Algebra.column(joined, 1 + VALUE),
                  algebra.retain(labels, key),
                  Algebra.column(joined, 0)),
              List.of("labels", "val", "partition", "k"));
      limit = Algebra.column(rows, 3);
    }
    RelNode ranked = PartitionedSort.create(rows, ImmutableBitSet.of(2), byValue(direction), limit);
    return new InstantVector(algebra.samples(ranked), input.facts());
  }
}
