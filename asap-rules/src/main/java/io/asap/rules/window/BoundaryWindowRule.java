package io.asap.rules.window;

import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * Serves a range that is closed at both ends, and so one instant longer than whole windows. Rows on
 * the boundaries are kept in a chain of their own.
 *
 * <pre>
 *   SummaryAgg                   SummaryMerge
 *     TimeRange[t-1h, t]   =&gt;      SummaryMerge[t-1h, t-1h] of a chain of boundaries
 *                                  SummaryMerge(t-1h, t] of a chain
 * </pre>
 */
public final class BoundaryWindowRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(
          BoundaryWindowRule::new,
          b -> b.operand(SummaryAgg.class).predicate(SummaryAgg::mergesInAnyOrder).anyInputs());

  private BoundaryWindowRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();

    for (Grid grid : Grids.forState(WindowRead.Shape.WINDOWS_AND_BOUNDARY, call)) {
      Span span = state.slidingSpan().orElseThrow();
      long first = span.startMillis() + 1;
      SummaryMerge boundary =
          SummaryMerge.ofWindows(
              Windows.tumbling(state.chain(grid, true)),
              Slice.all(new Span(first - 1, first, null)));
      RelNode windows =
          Windows.mergeWindows(state, grid, Slice.all(new Span(first, span.endMillis(), null)));
      call.transformTo(SummaryMerge.ofStates(List.of(Windows.tumbling(boundary), windows)));
    }
  }
}
