package io.asap.rules.summary;

import io.asap.memo.ErrorFlow;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Traits;
import org.apache.calcite.rel.RelNode;

/**
 * Offers an operator that passes values on once per metric that some query above can use, so that
 * each edge into it can be judged alone.
 *
 * <p>{@code Project(a / b)} gets a candidate with relative error, and none with rank error.
 */
public final class ErrorMetricRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          ErrorMetricRule::new,
          b -> b.operand(RelNode.class).predicate(rel -> !Traits.of(rel).isPhysical()).anyInputs());

  private ErrorMetricRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {

    for (ColumnMetrics metrics : call.memo().errors().usableMetrics(call.matched())) {
      call.vary(call.matched().traits().with(metrics));
    }
    for (ErrorFlow.Doubt doubt : call.memo().errors().doubts(call.matched())) {
      doubt.basis().objection().ifPresent(reason -> call.prune(doubt.metric() + " error", reason));
    }
  }
}
