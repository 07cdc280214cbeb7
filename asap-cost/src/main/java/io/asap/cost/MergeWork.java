package io.asap.cost;

import static java.util.Objects.requireNonNull;

import io.asap.family.Family;
import io.asap.memo.Demands;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import java.util.List;

/** Predicts the nanoseconds that merges take, in each layout. */
final class MergeWork {
  private final SizeEstimator sizes;
  private final CostConstants constants;

  MergeWork(SizeEstimator sizes, CostConstants constants) {
    this.sizes = sizes;
    this.constants = constants;
  }

  /** Returns the work of one evaluation. */
  double of(SummaryMerge merge, Traits traits) {
    StateCosts costs = constants.of(merge.family());
    Size result = sizes.of(merge);
    Grid grid = merge.grid();
    if (merge.slice() == null || grid == null) {
      return ofParts(
          merge.family(), traits, merge.getInputs().stream().map(sizes::of).toList(), result);
    }
    if (merge.buckets() != null) {
      return byBucket(merge, traits, result);
    }
    double windows = windows(merge);
    double narrow = window(merge.family(), traits, sizes.input(merge), result);
    double wide = window(merge.family(), traits, result, result);
    double outgrowing = costs.outgrowing(traits.parameters(), sizes.input(merge), result);
    Schedule schedule = Demands.workSchedule(traits);
    // Replaying a graph starts over once; a single evaluation always does.
    double steps = schedule.perSecond() * schedule.intervalMillis() / 1000;
    double advanced =
        schedule.isOnce()
            ? windows
            : Math.min(windows, (double) schedule.intervalMillis() / grid.widthMillis())
                + (steps > 1.5 ? windows / steps : 0);
    return costs.opening(result)
        + switch (requireNonNull(traits.layout())) {
          case TUMBLING -> windows * narrow + outgrowing;
          // The two stacks are each half of the range on average.
          case SLIDING ->
              advanced * (3 * narrow + costs.opening(result) + half(merge, traits))
                  + 2 * half(merge, traits);
          case SUBTRACTIVE -> advanced * 2 * narrow + wide;
          case LEVELS -> levels(merge, traits, result) + outgrowing;
        };
  }

  /** Returns the work of merging states that are found by their keys. */
  double ofParts(Family family, Traits traits, List<Size> parts, Size result) {
    StateCosts costs = constants.of(family);
    double work = costs.opening(result) + result.rows() * constants.get(Constant.GROUP_NANOS);
    for (Size part : parts) {
      work +=
          part.rows() * constants.get(Constant.LOOKUP_NANOS)
              + costs.merging(traits.parameters(), part, result);
    }
    return work;
  }

  /** The buckets at the two ends are merged again when the range passes a window, and no others. */
  private double byBucket(SummaryMerge merge, Traits traits, Size result) {
    StateCosts costs = constants.of(merge.family());
    double width = requireNonNull(merge.grid()).widthMillis();
    Schedule schedule = Demands.workSchedule(traits);
    double perBucket = SizeEstimator.bucketSeconds(merge) * 1000 / width;
    double remerged =
        perBucket < 2
            ? 0
            : schedule.isOnce()
                ? windows(merge)
                : perBucket / 2 * Math.min(1, schedule.intervalMillis() / width);
    return costs.opening(result)
        + result.rows() * constants.get(Constant.GROUP_NANOS)
        + costs.merging(traits.parameters(), result, result)
        + windows(merge)
            * Math.min(1, sizes.input(merge).rows())
            * constants.get(Constant.VISIT_WINDOW_NANOS)
        + remerged * window(merge.family(), traits, sizes.input(merge), result);
  }

  private double half(SummaryMerge merge, Traits traits) {
    return window(merge.family(), traits, sizes.half(merge), sizes.of(merge));
  }

  /** Returns the work of merging one window of a chain into the levels above it. */
  double deriving(SummaryTumblingWindowChain chain, Traits traits) {
    Size wider = sizes.states(chain, Layout.LEVEL_FAN_OUT * chain.grid().widthMillis() / 1000.0);
    Family family = chain.summary().family();
    return window(family, traits, sizes.of(chain), wider)
        + (constants.of(family).opening(wider) + window(family, traits, wider, wider))
            / Layout.LEVEL_FAN_OUT;
  }

  /** On average a range takes all but one of a level's fan-out, half of them at each end. */
  private double levels(SummaryMerge merge, Traits traits, Size result) {
    SummaryTumblingWindowChain chain = SizeEstimator.chainOf(merge);
    double windows = windows(merge);
    double work = 0;
    for (double width = 1; width <= windows; width *= Layout.LEVEL_FAN_OUT) {
      Size states = sizes.states(chain, width * chain.grid().widthMillis() / 1000);
      double blocks = Math.min(Layout.LEVEL_FAN_OUT - 1, windows / width - (width > 1 ? 0.9 : 0));
      work += blocks * window(merge.family(), traits, states, result);
    }
    return work;
  }

  static double windows(SummaryMerge merge) {
    return Math.max(
        1,
        (double) requireNonNull(merge.slice()).span().rangeMillis()
            / requireNonNull(merge.grid()).widthMillis());
  }

  /** A window that has no rows is not there. One with a few of many keys visits them at random. */
  private double window(Family family, Traits traits, Size states, Size result) {
    double keys = Math.max(1, result.rows());
    double scattered = states.rows() * Math.max(0, 1 - states.rows() / keys);
    return Math.min(1, states.rows()) * constants.get(Constant.VISIT_WINDOW_NANOS)
        + scattered * Caches.coldRows(keys) / keys * constants.get(Constant.LOOKUP_NANOS)
        + constants.of(family).merging(traits.parameters(), states, result);
  }
}
