package io.asap.memo;

import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;

/**
 * A rule that needs to know who reads an operator, how often and how accurately. It finds the
 * workload through the planner's {@code Context}, and does not match without one.
 */
public abstract class WorkloadRule extends RelRule<RuleConfig> {
  protected WorkloadRule(RuleConfig config) {
    super(config);
  }

  protected abstract void apply(MemoCall call);

  @Override
  public final boolean matches(RelOptRuleCall call) {
    return call instanceof MemoCall || MemoCall.of(call).isPresent();
  }

  @Override
  public final void onMatch(RelOptRuleCall call) {
    MemoCall.of(call).ifPresent(this::apply);
  }
}
