package io.asap.rules.window;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.BucketedState;
import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryAgg;
import io.asap.time.Grid;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a GROUP BY on a bucket of time from a chain's windows, which need no key for it. The chain
 * is the one that the same measure without buckets reads.
 *
 * <pre>
 *   SummaryAgg(k, FLOOR(ts TO HOUR))        SummaryMerge
 *     TimeRange(7d)                   =&gt;      SummaryAgg(k, FLOOR(ts TO HOUR)) of TimeRange(head)
 *                                             SummaryMerge(whole windows; k, FLOOR(window_end TO HOUR))
 *                                               SummaryTumblingWindowChain(k; 5m)
 *                                             SummaryAgg(k, FLOOR(ts TO HOUR)) of TimeRange(tail)
 * </pre>
 *
 * <p>The edges complete the first and the last bucket. A reader that is always on a grid is also
 * offered whole windows alone. The rule does not fire on a key that reads the time and another
 * column.
 */
public final class BucketRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(BucketRule::new, b -> b.operand(SummaryAgg.class).anyInputs());

  private BucketRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    Coverage state = call.coverage();
    Grid buckets = BucketedState.of(state).map(BucketedState::grid).orElse(null);
    if (buckets == null) {
      return;
    }
    for (Grid grid : Grids.onCalendar(buckets, call)) {
      call.transformTo(Windows.mergeWithEdges(state, grid));
    }
    // In (t - 1h, t] a window ends with the first instant of the next bucket.
    Grid instantLater = new Grid(buckets.widthMillis(), buckets.phaseMillis() + 1);
    state.slidingSpan().stream()
        .flatMap(span -> WindowRead.of(span, Set.copyOf(Grids.recurring(call))))
        .filter(read -> read.shape() == WindowRead.Shape.WINDOWS)
        .flatMap(read -> Stream.of(read.grid().common(buckets), read.grid().common(instantLater)))
        .filter(grid -> grid.widthMillis() >= Grids.LEAST_MILLIS)
        .distinct()
        .sorted(Comparator.comparingLong(Grid::widthMillis).thenComparingLong(Grid::phaseMillis))
        .forEach(
            grid ->
                call.transformTo(Windows.mergeWindows(state, grid, requireNonNull(state.slice()))));
  }
}
