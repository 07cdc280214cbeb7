package io.asap.rules.window;

import io.asap.coverage.BucketedState;
import io.asap.coverage.Coverage;
import io.asap.rel.SummaryMerge;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.Traits;
import io.asap.trait.Windowed;
import org.apache.calcite.rel.RelNode;

/** Builds the operators that keep and merge the windows of a grid. */
final class Windows {
  private Windows() {}

  /** Returns a windowed operator in its plainest layout, from which the others are derived. */
  static RelNode tumbling(Windowed rel) {
    return Traits.of(rel).with(Layout.TUMBLING).applyTo(rel);
  }

  /** Returns a state as the merge of whole windows and the raw rows at both of their edges. */
  static RelNode mergeWithEdges(Coverage state, Grid grid) {
    return SummaryMerge.ofStates(
        Slice.cut(state.boundedSpan().orElseThrow(), grid).stream()
            .map(
                part ->
                    part.part() == Slice.Part.WHOLE_WINDOWS
                        ? mergeWindows(state, grid, part)
                        : state.during(part).build())
            .toList());
  }

  /** Returns the merge of the windows of a state's chain that make up a slice. */
  static RelNode mergeWindows(Coverage state, Grid grid, Slice slice) {
    return tumbling(
        BucketedState.of(state)
            .map(bucketed -> bucketed.merge(grid, slice, Windows::tumbling))
            .orElseGet(() -> SummaryMerge.ofWindows(tumbling(state.chain(grid, false)), slice)));
  }
}
