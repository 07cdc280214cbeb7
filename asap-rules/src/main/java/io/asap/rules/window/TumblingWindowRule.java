package io.asap.rules.window;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.time.Grid;

/**
 * Builds a state once per window, and merges the windows in range at each evaluation.
 *
 * <pre>
 *   SummaryAgg              SummaryMerge(skip 0, count 6)
 *     TimeRange(1m)   =&gt;      SummaryTumblingWindowChain(10s)
 *       stream                  stream
 * </pre>
 *
 * <p>The chain does not know its readers, so every range and offset on its grid finds the same one.
 * It does not fire for a fixed time, a single evaluation, or a query that is asked at any time.
 */
public final class TumblingWindowRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(TumblingWindowRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private TumblingWindowRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    for (Grid grid : Grids.forState(WindowRead.Shape.WINDOWS, call)) {
      call.transformTo(Windows.mergeWindows(state, grid, requireNonNull(state.slice())));
    }
  }
}
