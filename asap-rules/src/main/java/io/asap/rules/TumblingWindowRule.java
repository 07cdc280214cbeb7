package io.asap.rules;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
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
final class TumblingWindowRule extends MemoRule<SummaryAgg> {
  TumblingWindowRule() {
    super(SummaryAgg.class);
  }

  @Override
  void apply(SummaryAgg build, MemoCall call) {
    Coverage state = Coverage.of(build);
    for (Grid grid : Grids.forState(state, Reading.Shape.WINDOWS, call)) {
      call.transformTo(Windows.mergeWindows(state, grid, requireNonNull(state.slice())));
    }
  }
}
