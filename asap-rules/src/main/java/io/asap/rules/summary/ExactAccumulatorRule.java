package io.asap.rules.summary;

import io.asap.memo.RuleConfig;
import io.asap.rel.FinalizeExactAccumulator;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.core.Aggregate;

/**
 * Computes an aggregate from an exact, mergeable state.
 *
 * <pre>
 *   Aggregate(k; SUM(x))  =&gt;  FinalizeExactAccumulator(SUM)
 *                               SummaryAgg[sum](k; x)
 * </pre>
 *
 * <p>It does not fire on a quantile, whose exact state is all of its values.
 */
public final class ExactAccumulatorRule extends RelRule<RuleConfig> {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          ExactAccumulatorRule::new,
          b -> b.operand(Aggregate.class).predicate(Measure::isSingle).anyInputs());

  private ExactAccumulatorRule(RuleConfig config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Measure measure = Measure.of(call.rel(0)).orElseThrow();
    measure
        .accumulator()
        .map(
            family ->
                FinalizeExactAccumulator.create(
                    measure.build(family), measure.statistic(), measure.call().getType()))
        .ifPresent(call::transformTo);
  }
}
