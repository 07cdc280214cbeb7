package io.asap.normalize;

import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;

/**
 * Gives a measure that is filtered by the clock a range of its own, which states can serve.
 *
 * <pre>
 *   Aggregate(k; f, g FILTER (ts &gt; now - 1h))  =&gt;  Join(k; left)
 *     rows                                            Aggregate(k; f)
 *                                                       rows
 *                                                     Aggregate(k; g)
 *                                                       Filter(ts &gt; now - 1h)
 *                                                         rows
 * </pre>
 *
 * <p>The condition may also be that of {@code CASE WHEN ... THEN x END}, with {@code ELSE 0} in a
 * sum.
 */
final class TimeFilters {
  private final Aggregate aggregate;
  private final Project project;
  private final RelBuilder builder;
  private final List<RexNode> columns;

  /**
   * A measure over the rows that pass a condition.
   *
   * @param orZero whether each other row adds 0 to it
   */
  private record Timed(RexNode condition, AggregateCall call, boolean orZero) {}

  private TimeFilters(Aggregate aggregate, Project project, RelBuilder builder) {
    this.aggregate = aggregate;
    this.project = project;
    this.builder = builder;
    this.columns = new ArrayList<>(project.getProjects());
  }

  static RelNode rewrite(RelNode node, RelBuilder builder) {
    return node instanceof Aggregate aggregate
            && aggregate.getInput() instanceof Project project
            && !project.containsOver()
            && !project.getProjects().stream().allMatch(Expressions::isStreamable)
            && EarlyAggregation.hasEvents(project)
            && AggregateParts.canSplit(node)
        ? new TimeFilters(aggregate, project, builder).build()
        : node;
  }

  private RelNode build() {
    Map<AggregateCall, Timed> timed = new LinkedHashMap<>();
    aggregate
        .getAggCallList()
        .forEach(call -> timed(call).ifPresent(found -> timed.put(call, found)));
    if (timed.isEmpty()) {
      return aggregate;
    }
    List<AggregateCall> plain = new ArrayList<>(aggregate.getAggCallList());
    plain.removeAll(timed.keySet());
    AggregateCall count = AggregateParts.countOfRows(project);
    if (timed.values().stream().anyMatch(Timed::orZero)
        || (plain.isEmpty() && aggregate.getGroupCount() > 0)) {
      plain.add(count);
    }
    AggregateParts parts = new AggregateParts(aggregate, builder);
    if (!plain.isEmpty()) {
      parts.add(parts.over(rows(project.getInput()), plain), plain, true);
    }
    timed.forEach(
        (call, found) -> {
          RelNode rows = rows(LogicalFilter.create(project.getInput(), found.condition));
          AggregateCall retyped =
              Aggregation.call(
                      call.getAggregation(),
                      found.call.getArgList(),
                      found.call.filterArg,
                      rows,
                      aggregate.getGroupCount())
                  .withDistinct(call.isDistinct())
                  .withCollation(call.getCollation());
          parts.add(
              parts.over(rows, found.orZero ? List.of(retyped, count) : List.of(retyped)),
              found.orZero ? List.of(call, countOf(call, count)) : List.of(call),
              false);
        });
    return parts.finish(
        call -> {
          RexNode result = parts.column(call);
          return timed.containsKey(call) && timed.get(call).orZero
              ? builder.call(
                  SqlStdOperatorTable.CASE,
                  builder.greaterThan(parts.column(count), parts.column(countOf(call, count))),
                  builder.call(SqlStdOperatorTable.COALESCE, result, builder.literal(0)),
                  result)
              : result;
        });
  }

  /** Returns what stands for the count of the rows that a sum takes. */
  private static AggregateCall countOf(AggregateCall sum, AggregateCall count) {
    return count.withFilter(sum.getArgList().get(0));
  }

  private RelNode rows(RelNode input) {
    return LogicalProject.create(input, List.of(), columns, (List<String>) null, Set.of());
  }

  private Optional<Timed> timed(AggregateCall call) {
    // Any other measure may have a value for no rows, or take NULL as one.
    if ((Statistic.of(call.withFilter(-1)).isEmpty()
            && !(call.getAggregation() instanceof Percentile))
        || (!call.getType().isNullable()
            && !call.getAggregation().getKind().belongsTo(Set.of(SqlKind.COUNT, SqlKind.SUM)))) {
      return Optional.empty();
    } else if (call.hasFilter()) {
      return ofClock(columns.get(call.filterArg))
          .map(condition -> new Timed(condition, call.withFilter(-1), false));
    } else if (call.getArgList().size() != 1) {
      return Optional.empty();
    }
    RexNode argument = columns.get(call.getArgList().get(0));
    if (!(argument instanceof RexCall choice
        && choice.isA(SqlKind.CASE)
        && choice.operands.size() == 3)) {
      return Optional.empty();
    }
    RexNode otherwise = choice.operands.get(2);
    boolean orZero =
        call.getAggregation().getKind() == SqlKind.SUM
            && !call.isDistinct()
            && RexUtil.removeCast(otherwise) instanceof RexLiteral literal
            && literal.getValue() instanceof Number number
            && number.doubleValue() == 0;
    RexNode value =
        builder.getRexBuilder().ensureType(choice.getType(), choice.operands.get(1), true);
    // Every part computes all the columns, and so must not meet one that the condition guards.
    if ((!orZero && !RexUtil.isNullLiteral(otherwise, true)) || Expressions.canFail(value)) {
      return Optional.empty();
    }
    return ofClock(choice.operands.get(0))
        .map(
            condition -> {
              columns.add(value);
              return new Timed(condition, call.withArgList(List.of(columns.size() - 1)), orZero);
            });
  }

  private static Optional<RexNode> ofClock(RexNode condition) {
    return Optional.of(
            condition.isA(SqlKind.IS_TRUE) ? ((RexCall) condition).operands.get(0) : condition)
        .filter(test -> !Expressions.isStreamable(test));
  }
}
