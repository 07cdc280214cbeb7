package com.example.clicks;

import io.asap.memo.RuleConfig;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;

/** The shares of shares are those shares, as when a report is built on a view. */
public final class ShareMergeRule extends RelRule<RuleConfig> {
  public static final RelOptRule INSTANCE =
      RuleConfig.of(
              ShareMergeRule::new,
              b -> b.operand(Share.class).oneInput(input -> input.operand(Share.class).anyInputs()))
          .toRule();

  private ShareMergeRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    call.transformTo(call.rel(1));
  }
}
