package io.asap.rules;

import io.asap.memo.MemoCall;
import io.asap.rel.FinalizeExactAccumulator;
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
final class ExactAccumulatorRule extends MemoRule<Aggregate> {
  ExactAccumulatorRule() {
    super(Aggregate.class);
  }

  @Override
  void apply(Aggregate aggregate, MemoCall call) {
    Measure measure = Measure.of(aggregate).orElse(null);
    if (measure != null) {
      measure
          .accumulator()
          .map(
              family ->
                  FinalizeExactAccumulator.create(
                      measure.build(family), measure.statistic(), measure.call().getType()))
          .ifPresent(call::transformTo);
    }
  }
}
