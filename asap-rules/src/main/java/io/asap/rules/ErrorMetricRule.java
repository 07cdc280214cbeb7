package io.asap.rules;

import io.asap.memo.ErrorFlow;
import io.asap.memo.MemoCall;
import io.asap.trait.ColumnMetrics;
import org.apache.calcite.rel.RelNode;

/**
 * Offers an operator that passes values on once per metric that some query above can use, so that
 * each edge into it can be judged alone.
 *
 * <p>{@code Project(a / b)} gets a candidate with relative error, and none with rank error.
 */
final class ErrorMetricRule extends MemoRule<RelNode> {
  ErrorMetricRule() {
    super(RelNode.class);
  }

  @Override
  void apply(RelNode rel, MemoCall call) {
    for (ColumnMetrics metrics : call.memo().errors().usableMetrics(call.matched())) {
      call.vary(call.matched().traits().with(metrics));
    }
    for (ErrorFlow.Doubt doubt : call.memo().errors().doubts(call.matched())) {
      doubt.basis().objection().ifPresent(reason -> call.prune(doubt.metric() + " error", reason));
    }
  }
}
