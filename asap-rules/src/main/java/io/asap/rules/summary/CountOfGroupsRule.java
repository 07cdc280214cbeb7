package io.asap.rules.summary;

import com.google.common.collect.ImmutableSet;
import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.function.Statistic;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.Members;
import io.asap.series.FloatComparisons;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Counts the groups of an inner aggregate as the distinct values of its key, which a sketch can
 * estimate.
 *
 * <pre>
 *   Aggregate(k; COUNT)
 *     Aggregate(item; ...)  =&gt;  Aggregate(k; COUNT(DISTINCT item))
 *       rows                      rows
 * </pre>
 *
 * <p>It goes on through an aggregate that has a result just if it has a value, so {@code
 * count(count by (user) (last_over_time(x[1h])))} is a count over an hour of samples, which windows
 * can hold. It stops at an instant selector: a series that has gone stale still has samples in the
 * lookback, so {@code count(count by (user) (x))} counts the series that are current.
 */
public final class CountOfGroupsRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          CountOfGroupsRule::new,
          b -> b.operand(Aggregate.class).predicate(CountOfGroupsRule::countsRows).anyInputs());

  /** The statistics that are NULL just if all of their values are. */
  private static final ImmutableSet<Statistic> PRESENT =
      ImmutableSet.of(
          Statistic.Plain.SUM,
          Statistic.Plain.AVG,
          Statistic.Plain.MIN,
          Statistic.Plain.MAX,
          Statistic.Sequential.FIRST,
          Statistic.Sequential.LAST);

  private CountOfGroupsRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Aggregate aggregate = call.rel(0);
    Measure count = Measure.of(aggregate).orElseThrow();
    if (call.group().queries().stream().noneMatch(query -> query.target().metric().boundsValue())) {
      return;
    }
    SelectProject groups =
        atAggregate(new SelectProject(aggregate.getInput(), Set.of(), null, count.keys()))
            .orElse(null);
    if (groups == null
        || Members.find(groups.base(), Aggregate.class).orElseThrow().getGroupCount() != 1) {
      return;
    }
    // COUNT(DISTINCT) would leave out the group of NULL.
    RexNode item = Expressions.columnsOf(groups.base()).get(0);
    if (item.getType().isNullable()) {
      return;
    }
    List<RexNode> counted = Expressions.concat(groups.columns(), List.of(item));
    ungrouped(groups.withColumns(counted))
        .map(rows -> atAggregate(rows).flatMap(CountOfGroupsRule::ungrouped).orElse(rows))
        .map(rows -> countDistinct(rows, count.call()))
        .ifPresent(call::transformTo);
  }

  private static boolean countsRows(Aggregate aggregate) {
    return Measure.of(aggregate)
        .filter(count -> count.statistic() == Statistic.Plain.COUNT)
        .filter(
            count ->
                Optional.ofNullable(count.argumentType()).filter(RelDataType::isNullable).isEmpty())
        .isPresent();
  }

  /**
   * Restates some rows over the aggregate beneath their projections and filters, if there is one.
   */
  private static Optional<SelectProject> atAggregate(SelectProject rows) {
    return Measure.outputs(rows.base())
        .filter(
            outputs ->
                Members.find(outputs.base(), Aggregate.class)
                    .filter(Aggregate::isSimple)
                    .isPresent())
        .map(outputs -> outputs.where(List.copyOf(rows.conditions())).select(rows.columns()));
  }

  /** Returns rows of an aggregate's input that have the same distinct values as some of its own. */
  private static Optional<SelectProject> ungrouped(SelectProject groups) {
    Aggregate aggregate = Members.find(groups.base(), Aggregate.class).orElseThrow();
    Predicate<RexNode> onKeys =
        node ->
            Expressions.isStreamable(node)
                && RelOptUtil.InputFinder.bits(node).length() <= aggregate.getGroupCount();
    if (!groups.columns().stream().allMatch(onKeys) || aggregate.getGroupCount() == 0) {
      return Optional.empty();
    }
    List<RexNode> outputs = Expressions.columnsOf(aggregate.getInput(), aggregate.getGroupSet());
    Set<RexNode> conditions = new LinkedHashSet<>();
    for (RexNode condition : groups.conditions()) {
      Measure measure = Measure.of(aggregate).orElse(null);
      if (onKeys.test(condition)) {
        conditions.add(Expressions.inline(condition, outputs));
      } else if (measure != null && testsForValues(condition, measure)) {
        RexNode argument = measure.arguments().get(0);
        RexBuilder rex = aggregate.getCluster().getRexBuilder();
        conditions.add(rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, argument));
      } else {
        return Optional.empty();
      }
    }
    List<RexNode> columns =
        groups.columns().stream().map(column -> Expressions.inline(column, outputs)).toList();
    return Optional.of(new SelectProject(aggregate.getInput(), conditions, null, columns));
  }

  /** Returns whether a condition on a measure holds just if its argument is not always NULL. */
  private static boolean testsForValues(RexNode condition, Measure measure) {
    if (!(condition instanceof RexCall test)
        || !(test.getOperands().stream().findFirst().orElse(null) instanceof RexInputRef column)
        || column.getIndex() != measure.aggregate().getGroupCount()
        || measure.call().getArgList().isEmpty()) {
      return false;
    } else if (test.isA(SqlKind.IS_NOT_NULL)) {
      return PRESENT.contains(measure.statistic());
    }
    return measure.statistic() == Statistic.Plain.COUNT
        && test.getOperator().equals(FloatComparisons.GREATER)
        && test.getOperands().get(1) instanceof RexLiteral least
        && Double.valueOf(0).equals(least.getValueAs(Double.class));
  }

  private static RelNode countDistinct(SelectProject rows, AggregateCall count) {
    int item = rows.columns().size() - 1;
    SelectProject input =
        SelectProject.of(rows.base()).where(List.copyOf(rows.conditions())).select(rows.columns());
    return new Aggregation(
            input,
            ImmutableBitSet.range(item).asList(),
            List.of(count.withDistinct(true).withArgList(List.of(item))))
        .toRel();
  }
}
