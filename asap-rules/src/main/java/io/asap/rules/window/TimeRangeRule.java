package io.asap.rules.window;

import io.asap.memo.RuleConfig;
import io.asap.normalize.Rewrites;
import io.asap.normalize.TimeWindows;
import io.asap.workload.EventTable;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;

/**
 * Turns the conditions on an event table's time into a window.
 *
 * <pre>
 *   Filter(ts &gt; CURRENT_TIMESTAMP - 1h AND x = 1)        Filter(x = 1)
 *     Scan                                         =&gt;      TimeRange(t-1h, t]
 *                                                            Scan
 * </pre>
 *
 * <p>With no upper bound the range ends at the evaluation time. ASAP's planner does the same as it
 * normalises a query, so this rule is for other planners.
 */
public final class TimeRangeRule extends RelRule<RuleConfig> {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          TimeRangeRule::new,
          b ->
              b.operand(Filter.class)
                  .oneInput(
                      input ->
                          input
                              .operand(TableScan.class)
                              .predicate(scan -> EventTable.of(scan).isPresent())
                              .noInputs()));

  private TimeRangeRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Filter filter = call.rel(0);
    Filter onScan = filter.copy(filter.getTraitSet(), call.rel(1), filter.getCondition());
    RelNode range = TimeWindows.rewrite(onScan, Rewrites.Horizon.EVALUATION_TIME);
    if (!range.equals(onScan)) {
      call.transformTo(range);
    }
  }
}
