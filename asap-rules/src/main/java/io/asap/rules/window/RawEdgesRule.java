package io.asap.rules.window;

import io.asap.coverage.BucketedState;
import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.plan.CostModel;
import io.asap.rel.SummaryAgg;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.workload.ArchivedTable;
import io.asap.workload.EventTable;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Serves a range whose ends fall anywhere: whole windows in the middle, raw rows at both edges.
 *
 * <pre>
 *   SummaryAgg             SummaryMerge
 *     TimeRange(1h)   =&gt;     SummaryAgg of TimeRange(head)
 *                            SummaryMerge(whole windows) of a chain
 *                            SummaryAgg of TimeRange(tail)
 * </pre>
 *
 * <p>A table's range may also be fixed, or follow the calendar, as one from {@code CURRENT_DATE}
 * does.
 *
 * <p>A reader that is always on a grid needs no raw rows. It is offered them only for a long range
 * of a metric, whose packed samples take less memory than a state per series and minute. A range of
 * a few samples per series is offered none, since it is cheaper to read it whole.
 */
public final class RawEdgesRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(RawEdgesRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private RawEdgesRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Set<Grid> grids = new LinkedHashSet<>(Grids.forState(WindowRead.Shape.WINDOWS_AND_EDGES, call));
    EventTable table = state.table().orElse(null);
    if (table instanceof MetricTable) {
      grids.addAll(Grids.hours(call));
      grids.removeIf(grid -> cannotPay(grid, call));
    } else if (BucketedState.of(state).isEmpty()
        && (state.slidingSpan().isEmpty()
            || (table instanceof ArchivedTable && !grids.isEmpty()))) {
      // Only a reader without edges has a use for windows that end on its schedule.
      if (WindowRead.overTime(call)
          .allMatch(read -> read.shape() == WindowRead.Shape.WINDOWS_AND_EDGES)) {
        grids.clear();
      }
      grids.addAll(Grids.onCalendar(null, call));
    }
    for (Grid grid : grids) {
      call.transformTo(Windows.mergeWithEdges(state, grid));
    }
  }

  /** Only at query time is there no other way to get the edges. Records the grid if it is so. */
  private static boolean cannotPay(Grid grid, MemoCall call) {
    CostModel.Prices prices = call.getPlanner().getContext().unwrap(CostModel.Prices.class);
    if (prices == null
        || !call.schedules().stream().allMatch(Schedule::anyTime)
        || prices.edgesMayPay((SummaryAgg) call.matched().rel(), grid)) {
      return false;
    }
    call.prune("windows of " + grid, "their raw edges and merges cost more than the whole range");
    return true;
  }
}
