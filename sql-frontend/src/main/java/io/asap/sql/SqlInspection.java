package io.asap.sql;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.function.StatisticFunction;
import io.asap.normalize.Percentile;
import io.asap.rel.TimeRange;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;

/** Questions about the algebra of a statement. */
public final class SqlInspection {
  /** The target of {@code APPROX_COUNT_DISTINCT} when no other is given. */
  private static final Target APPROX_COUNT_DISTINCT = Target.of(ErrorMetric.RELATIVE, 0.02);

  private static final Target APPROX_QUANTILE = Target.of(ErrorMetric.RELATIVE, 0.01);

  private SqlInspection() {}

  /** Returns whether an operator has a percentile, an event table, or a measure with a target. */
  public static boolean needsPlan(RelNode node, Target target) {
    if (node instanceof Aggregate aggregate) {
      return aggregate.getAggCallList().stream()
          .anyMatch(
              call ->
                  !target.equals(Target.EXACT)
                      || call.getAggregation() instanceof Percentile
                      || call.getAggregation() instanceof StatisticFunction);
    }
    return node instanceof TableScan scan
        ? EventTable.of(scan).isPresent()
        : hasWindowedPercentile(node);
  }

  /** Returns whether an operator's own result depends on the evaluation time. */
  public static boolean readsClock(RelNode node) {
    List<SqlOperator> operators = new ArrayList<>();
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            operators.add(call.getOperator());
            return super.visitCall(call);
          }
        });
    return operators.stream().anyMatch(SqlOperator::isDynamicFunction)
        || (node instanceof TimeRange range && range.slice().span().at() == null);
  }

  /**
   * Returns the target that a query's {@code APPROX_COUNT_DISTINCT} or {@code APPROX_QUANTILE} asks
   * for. A target holds for a whole query, so there is none if it would also loosen a measure that
   * was asked for exactly.
   */
  public static Optional<Target> impliedTarget(RelNode query) {
    List<AggregateCall> sketchable =
        nodes(query)
            .filter(Aggregate.class::isInstance)
            .map(Aggregate.class::cast)
            .flatMap(SqlInspection::sketchableCalls)
            .toList();
    if (sketchable.isEmpty()
        || !sketchable.stream().allMatch(call -> call.isApproximate() || isApproxQuantile(call))) {
      return Optional.empty();
    }
    return Optional.of(
        sketchable.stream().anyMatch(SqlInspection::isApproxQuantile)
            ? APPROX_QUANTILE
            : APPROX_COUNT_DISTINCT);
  }

  private static boolean isApproxQuantile(AggregateCall call) {
    return call.getAggregation() instanceof Percentile percentile && percentile.isApproximate();
  }

  private static boolean hasWindowedPercentile(RelNode rel) {
    List<SqlOperator> functions = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitOver(RexOver over) {
            functions.add(over.getAggOperator());
            return over;
          }
        });
    return functions.stream()
        .anyMatch(
            function -> function instanceof Percentile || function instanceof StatisticFunction);
  }

  /** A count of another aggregate's groups can be planned as a distinct count of its key. */
  private static Stream<AggregateCall> sketchableCalls(Aggregate aggregate) {
    boolean readsGroups = yieldsGroups(aggregate.getInput());
    return aggregate.getAggCallList().stream()
        .filter(
            call ->
                call.isDistinct()
                    || call.getAggregation() instanceof Percentile
                    || (readsGroups && call.getAggregation().getKind() == SqlKind.COUNT));
  }

  private static boolean yieldsGroups(RelNode rel) {
    return rel instanceof Aggregate
        || (rel.getInputs().size() == 1 && yieldsGroups(rel.getInput(0)));
  }

  /** Returns every operator of a query, those of its subqueries included. */
  public static Stream<RelNode> nodes(RelNode rel) {
    Stream<RelNode> children = Stream.concat(rel.getInputs().stream(), subqueries(rel).stream());
    return Stream.concat(Stream.of(rel), children.flatMap(SqlInspection::nodes));
  }

  /** Returns the subqueries in an operator's own expressions. */
  public static List<RelNode> subqueries(RelNode rel) {
    List<RelNode> subqueries = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            subqueries.add(subquery.rel);
            return super.visitSubQuery(subquery);
          }
        });
    return subqueries;
  }
}
