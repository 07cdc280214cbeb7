package io.asap.rules.sharing;

import com.google.common.collect.Sets;
import io.asap.coverage.Coverage;
import io.asap.coverage.Expressions;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.series.MetricTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/**
 * Makes keys of the columns that a template's parameters test, so that one state serves every
 * binding.
 *
 * <pre>
 *   SummaryAgg(endpoint)              SummaryMerge(drop tenant)
 *     TimeRange                 =&gt;      Filter(tenant = ?)
 *       Filter(tenant = ?)                SummaryAgg(endpoint, tenant)
 *                                           TimeRange
 * </pre>
 *
 * <p>It does not fire on a metric, whose series are keys already, nor if a parameter may guard an
 * expression from the rows on which that fails.
 */
public final class ParameterKeysRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(ParameterKeysRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private ParameterKeysRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Set<RexNode> varying = call.varying(state.conditions());
    if (varying.isEmpty()
        || state.boundedSpan().isEmpty()
        || state.table().orElse(null) instanceof MetricTable) {
      return;
    }
    List<RexNode> keys = new ArrayList<>(state.keys());
    RelOptUtil.InputFinder.bits(List.copyOf(varying), null)
        .forEachInt(column -> keys.add(RexInputRef.of(column, state.base().getRowType())));
    Coverage wider =
        state
            .withKeys(Expressions.inCanonicalOrder(keys))
            .withConditions(Sets.difference(state.conditions(), varying));
    if (!wider.canFail()) {
      wider
          .narrow(wider.build(), state.conditions())
          .map(states -> wider.rollUp(states, state.keys()))
          .ifPresent(call::transformTo);
    }
  }
}
