package io.asap.cost;

import static io.asap.time.Layout.LEVEL_FAN_OUT;
import static java.util.Objects.requireNonNull;

import io.asap.memo.Demands;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Schedule;
import io.asap.trait.Traits;

/** Predicts the nanoseconds that merges of windows take, in each layout. */
record MergeWork(SizeEstimator sizes, CostConstants constants, StateCosts costs) {
  /** How many keys' states fit in the processor's cache. */
  private static final double CACHED_KEYS = 20_000;

  /** Returns the work of one evaluation. */
  double of(SummaryMerge merge, MergedRange range, Traits traits) {
    Size result = sizes.of(merge);
    double opening = costs.opening(result);
    double outgrowing = costs.outgrowing(sizes.input(merge), result);
    double narrow = window(sizes.input(merge), result);
    double windows = range.windows();
    Schedule schedule = Demands.workSchedule(traits);
    double passed = range.windowsIn(schedule.intervalMillis() / 1000.0);
    if (merge.buckets() != null) {
      // The buckets at the two ends are merged again when the range passes a window, and no others.
      double perBucket = range.windowsIn(range.bucketSeconds());
      double remerged = schedule.isOnce() ? windows : perBucket / 2 * Math.min(1, passed);
      return opening
          + window(result, result)
          + result.rows() * constants.get(Constant.GROUP_NANOS)
          + windows * visiting(sizes.input(merge))
          + (perBucket < 2 ? 0 : remerged * narrow);
    }
    // Replaying a graph starts over once; a single evaluation always does.
    double steps = schedule.perSecond() * schedule.intervalMillis() / 1000;
    double advanced =
        schedule.isOnce()
            ? windows
            : Math.min(windows, passed) + (steps > 1.5 ? windows / steps : 0);
    return opening
        + switch (requireNonNull(traits.layout())) {
          case TUMBLING -> windows * narrow + outgrowing;
          case SLIDING -> {
            // The two stacks are each half of the range on average.
            double half = window(sizes.states(range.chain(), range.seconds() / 2), result);
            yield advanced * (3 * narrow + opening + half) + 2 * half;
          }
          case SUBTRACTIVE -> advanced * 2 * narrow + window(result, result);
          case LEVELS -> levels(range, result) + outgrowing;
        };
  }

  /** On average a range takes all but one of a level's fan-out, half of them at each end. */
  private double levels(MergedRange range, Size result) {
    double work = 0;
    for (double width = 1; width <= range.windows(); width *= LEVEL_FAN_OUT) {
      Size states = sizes.states(range.chain(), width * SizeEstimator.seconds(range.chain()));
      double blocks = Math.min(LEVEL_FAN_OUT - 1, range.windows() / width - (width > 1 ? 0.9 : 0));
      work += blocks * window(states, result);
    }
    return work;
  }

  /** Returns the work of merging one window of a chain into the levels above it. */
  double deriving(SummaryTumblingWindowChain chain) {
    Size wider = sizes.states(chain, LEVEL_FAN_OUT * SizeEstimator.seconds(chain));
    return window(sizes.of(chain), wider)
        + (costs.opening(wider) + window(wider, wider)) / LEVEL_FAN_OUT;
  }

  /** A window with a few of many keys visits their states at random, and misses the cache. */
  private double window(Size states, Size result) {
    double keys = Math.max(CACHED_KEYS, result.rows());
    double misses =
        states.rows() * Math.max(0, 1 - states.rows() / keys) * (1 - CACHED_KEYS / keys);
    return visiting(states)
        + misses * constants.get(Constant.LOOKUP_NANOS)
        + costs.merging(states, result);
  }

  /** A window that has no rows is not there. */
  private double visiting(Size states) {
    return Math.min(1, states.rows()) * constants.get(Constant.VISIT_WINDOW_NANOS);
  }
}
