package io.asap.rules;

import io.asap.coverage.Coverage;
import io.asap.coverage.SelectProject;
import io.asap.memo.MemoCall;
import io.asap.rel.SummaryAgg;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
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
 * <p>A reader that is always on a grid needs no raw rows. It is offered them only for a long range
 * of a metric, whose packed samples take less memory than a state per series and minute.
 */
final class RawEdgesRule extends MemoRule<SummaryAgg> {
  RawEdgesRule() {
    super(SummaryAgg.class);
  }

  @Override
  void apply(SummaryAgg build, MemoCall call) {
    Coverage state = Coverage.of(build);
    Set<Grid> grids =
        new LinkedHashSet<>(Grids.forState(state, Reading.Shape.WINDOWS_AND_EDGES, call));
    if (SelectProject.of(build.getInput()).table().orElse(null) instanceof MetricTable) {
      grids.addAll(Grids.hours(state, call));
    }
    for (Grid grid : grids) {
      call.transformTo(Windows.mergeWithEdges(state, grid));
    }
  }
}
