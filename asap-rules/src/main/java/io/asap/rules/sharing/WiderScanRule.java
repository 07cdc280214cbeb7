package io.asap.rules.sharing;

import io.asap.coverage.Expressions;
import io.asap.coverage.SelectProject;
import io.asap.memo.RuleConfig;
import io.asap.rel.TimeRange;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.core.Project;

/**
 * Computes columns after the time range rather than before it, so that queries that read different
 * columns of one table share the range.
 *
 * <pre>
 *   TimeRange             Project(a * 2)
 *     Project(a * 2)  =&gt;    TimeRange
 * </pre>
 *
 * <p>Plain columns need no rule: normalisation never projects them away.
 */
public final class WiderScanRule extends RelRule<RuleConfig> {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          WiderScanRule::new,
          b ->
              b.operand(TimeRange.class)
                  .oneInput(input -> input.operand(Project.class).anyInputs()));

  private WiderScanRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    SelectProject rows = SelectProject.of(call.rel(0));
    if (rows.table().isPresent()) {
      SelectProject wide = rows.withColumns(Expressions.columnsOf(rows.base()));
      call.transformTo(Expressions.project(wide.toRel(), rows.columns()));
    }
  }
}
