package io.asap.rules.summary;

import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.function.Statistic;
import io.asap.memo.RuleConfig;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;

/**
 * Splits an aggregate with several measures into one per measure, so that each can have a state of
 * its own, and joins them on their keys. NULL is a key like any other.
 *
 * <pre>
 *   Aggregate(k; f, g)  =&gt;  Project(k, f, g)
 *                             Join(k IS NOT DISTINCT FROM k)
 *                               Aggregate(k; f)
 *                               Aggregate(k; g)
 * </pre>
 *
 * <p>It does not fire on grouping sets, or if no measure could be kept as a state.
 */
public final class AggregateSplitRule extends RelRule<RuleConfig> {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          AggregateSplitRule::new,
          b -> b.operand(Aggregate.class).predicate(AggregateSplitRule::isSplittable).anyInputs());

  private AggregateSplitRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Aggregate aggregate = call.rel(0);
    List<AggregateCall> measures = aggregate.getAggCallList();

    SelectProject rows = SelectProject.of(aggregate.getInput());
    List<Integer> keys = aggregate.getGroupSet().asList();
    call.transformTo(
        measures.stream()
            .map(measure -> new Aggregation(rows, keys, List.of(measure)).toRel())
            .reduce((left, right) -> joinOnKeys(left, right, keys.size()))
            .orElseThrow());
  }

  private static boolean isSplittable(Aggregate aggregate) {
    List<AggregateCall> measures = aggregate.getAggCallList();
    return measures.size() > 1
        && Aggregation.isPlain(aggregate)
        && measures.stream().anyMatch(measure -> Statistic.of(measure).isPresent());
  }

  private static RelNode joinOnKeys(RelNode left, RelNode right, int keyCount) {
    int width = left.getRowType().getFieldCount();
    List<RexNode> keys = Expressions.columnsOf(right).subList(0, keyCount);
    RelNode join = Expressions.joinOnKeys(JoinRelType.INNER, left, keys, right, keys);
    List<RexNode> columns = new ArrayList<>(Expressions.columnsOf(join));
    columns.subList(width, width + keyCount).clear();
    return Expressions.project(join, columns);
  }
}
