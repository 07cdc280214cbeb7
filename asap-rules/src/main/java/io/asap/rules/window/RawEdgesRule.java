package io.asap.rules.window;

import com.google.common.collect.Ordering;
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
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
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
 * a few samples per series is offered none, since it is cheaper to read it whole. A long range is
 * not offered narrow windows, such as minutes for a month, unless their shorter edges may pay for
 * their memory.
 */
public final class RawEdgesRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(RawEdgesRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private static final Ordering<Grid> WIDEST_FIRST =
      Ordering.from(Comparator.comparingLong(Grid::widthMillis)).reverse();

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
      removeUnprofitable(grids, call);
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

  /** Only at query time is there no other way to get the edges. Records each grid that goes. */
  private static void removeUnprofitable(Set<Grid> grids, MemoCall call) {
    CostModel.Prices prices = call.getPlanner().getContext().unwrap(CostModel.Prices.class);
    if (prices == null || !call.schedules().stream().allMatch(Schedule::anyTime)) {
      return;
    }
    SummaryAgg build = (SummaryAgg) call.matched().rel();
    Grid wider = null;
    for (Grid grid : WIDEST_FIRST.sortedCopy(grids)) {
      if (!prices.edgesMayPay(build, grid)) {
        call.prune(
            "windows of " + grid, "their raw edges and merges cost more than the whole range");
        grids.remove(grid);
      } else if (wider != null && !mayBeat(grid, wider, prices, call)) {
        call.prune(
            "windows of " + grid,
            "their memory costs more than the longer raw edges of " + wider + " windows");
        grids.remove(grid);
      } else {
        wider = grid;
      }
    }
  }

  /**
   * The older half of the narrow windows can go only if all that reach into it take the wide ones.
   * A reader that is always on a grid may not, nor one whose own range is short.
   */
  private static boolean mayBeat(Grid narrow, Grid wide, CostModel.Prices prices, MemoCall call) {
    Coverage state = call.coverage();
    long half = -state.slidingSpan().orElseThrow().startMillis() / 2;
    List<WindowRead> older =
        WindowRead.overTime(call)
            .filter(read -> read.schedule().historyMillis() - read.span().startMillis() > half)
            .toList();
    return !older.stream()
            .allMatch(read -> read.schedule().anyTime() && Grids.hasManyWindows(read, wide))
        || prices.narrowerMayPay(
            (SummaryAgg) call.matched().rel(),
            state.chain(narrow, false),
            state.chain(wide, false),
            older.stream().mapToDouble(read -> read.schedule().perSecond()).sum());
  }
}
