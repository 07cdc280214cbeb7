package io.asap.cost;

import static io.asap.cost.Constant.KEY_BYTES;
import static io.asap.cost.Constant.NUMBER_BYTES;
import static io.asap.cost.Constant.RECENT_SAMPLE_BYTES;
import static io.asap.cost.Constant.ROW_BYTES;
import static io.asap.cost.Constant.SAMPLE_BYTES;
import static io.asap.cost.Constant.SERIES_BYTES;
import static io.asap.cost.Constant.TEXT_BYTES;
import static io.asap.cost.Constant.WINDOW_BYTES;
import static java.util.Objects.requireNonNull;

import io.asap.family.Family;
import io.asap.family.StateStep;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.WindowChain;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.StateType;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Predicts the bytes that operators hold. */
final class Memory {
  /** A data folder takes over the samples and windows that are held for longer than about this. */
  private static final long RESIDENT_MILLIS = 3 * 3_600_000;

  private final SizeEstimator sizes;
  private final CostConstants constants;
  private final Deployment deployment;

  private final RetentionEstimate retention;

  Memory(
      SizeEstimator sizes,
      CostConstants constants,
      Deployment deployment,
      RetentionEstimate retention) {
    this.sizes = sizes;
    this.constants = constants;
    this.deployment = deployment;
    this.retention = retention;
  }

  /** Whatever the plan, a metric holds its series, and samples to check late ones against. */
  double ofSource(TableScan scan) {
    Size arriving = sizes.of(scan);
    return arriving.isSamples()
        ? arriving.series() * constants.get(SERIES_BYTES) + lateRows(scan) + recent(arriving, 0)
        : 0;
  }

  /** Returns what a stream or a chain holds, however far its readers reach. */
  double ofUnscheduled(RelNode rel, Traits traits) {
    if (rel instanceof WindowChain chain) {
      double millis = (double) deployment.latenessMillis() + chain.grid().widthMillis();
      return perMilli(chain, traits) * millis + keys(chain) + rebuilding(chain);
    }
    if (!(rel instanceof TableScan scan) || traits.timing() != Timing.QUERY_TIME) {
      // A late row of a table that is not stored goes straight into its window.
      return 0;
    }
    Size arriving = sizes.of(scan);
    return arriving.isSamples()
        ? recent(arriving, retention.reach(scan)) - recent(arriving, 0)
        : lateRows(scan);
  }

  /** Returns what the newest samples take besides, if some seconds are held beyond the lateness. */
  private double recent(Size stream, double seconds) {
    return Packing.recent(stream, seconds + deployment.latenessMillis() / 1000.0)
        * constants.get(RECENT_SAMPLE_BYTES);
  }

  /** Returns what the raw rows take that are held however far their readers reach. */
  private double lateRows(TableScan scan) {
    return perMilli(scan, Traits.of(scan))
        * (deployment.latenessMillis() + paidMillis(scan, deployment.rawRetentionMillis()));
  }

  /**
   * Returns for how many milliseconds in memory a holder pays. What it seals in a data folder
   * counts with a small share, for the disk and for the references and the cache in memory.
   */
  long paidMillis(RelNode holder, long heldMillis) {
    long millis = SizeEstimator.bounded(heldMillis);
    boolean seals =
        millis > RESIDENT_MILLIS
            && (constants.hasDisk() || Double.isFinite(deployment.diskBytes()))
            && (holder instanceof WindowChain
                ? holder instanceof SummaryTumblingWindowChain
                : sizes.of(holder).isSamples());
    return seals
        ? RESIDENT_MILLIS + (long) ((millis - RESIDENT_MILLIS) * constants.get(Constant.DISK_SHARE))
        : millis;
  }

  private double keys(WindowChain chain) {
    if (chain instanceof SummaryTumblingWindowChain states) {
      return sizes.states(states, retention.heldSeconds(chain)).rows() * constants.get(KEY_BYTES);
    }
    Size rows = sizes.of(chain);
    return rows.isSamples()
        ? rows.series() * constants.get(KEY_BYTES) + recent(rows, retention.reach(chain))
        : 0;
  }

  /** A late sample rebuilds an ordered state, so its metric holds one more window of samples. */
  private double rebuilding(WindowChain chain) {
    if (!(chain instanceof SummaryTumblingWindowChain states)
        || states.summary().family().merging() != Family.Merging.ORDERED) {
      return 0;
    }
    return sizes.input(chain).source().rowsPerSecond()
        * chain.grid().widthMillis()
        / 1000
        * constants.get(SAMPLE_BYTES);
  }

  /** Returns the bytes of each millisecond that a chain or a scan holds. */
  double perMilli(RelNode holder, Traits traits) {
    if (!(holder instanceof SummaryTumblingWindowChain chain)) {
      Size rows = sizes.of(holder);
      return rows.rows() * row(holder, rows) / 1000;
    }
    double seconds = chain.grid().widthMillis() / 1000.0;
    double bytes = window(chain, traits, sizes.of(chain));
    if (traits.layout() == Layout.LEVELS) {
      bytes +=
          window(chain, traits, sizes.states(chain, Layout.LEVEL_FAN_OUT * seconds))
              / (Layout.LEVEL_FAN_OUT - 1);
    }
    return bytes / chain.grid().widthMillis();
  }

  /** A window with any rows has room for every live key: a flat state, or else a reference. */
  private double window(SummaryTumblingWindowChain chain, Traits traits, Size states) {
    Family family = chain.summary().family();
    double idleKeys =
        Math.max(0, sizes.states(chain, retention.heldSeconds(chain)).rows() - states.rows());
    double room =
        StateStep.isList(family, traits.parameters(), 1)
            ? Integer.BYTES
            : family.bytes(traits.parameters(), 0);
    return Math.min(1, states.rows()) * (constants.get(WINDOW_BYTES) + idleKeys * room)
        + states(family, traits, states);
  }

  /** Returns the partial merges of a scheduled operator, and the results that it keeps. */
  double ofScheduled(RelNode rel, Traits traits) {
    double bytes =
        rel instanceof SummaryMerge merge
            ? partials(merge, traits)
            : rel instanceof SummaryAgg build ? partials(build, traits) : 0;
    if (traits.lifetime() != Lifetime.ACROSS_EVALUATIONS) {
      return bytes;
    }
    Schedule schedule = requireNonNull(traits.schedule());
    double history = SizeEstimator.bounded(schedule.historyMillis());
    double results =
        history == 0 ? 1 : 1 + (history + deployment.latenessMillis()) / schedule.intervalMillis();
    return bytes + results * result(rel, traits);
  }

  private double partials(SummaryAgg build, Traits traits) {
    return KeptEdge.below(build, traits)
        .map(edge -> edge.strides().size() * result(build, traits))
        .orElse(0.0);
  }

  private double partials(SummaryMerge merge, Traits traits) {
    if (merge.buckets() != null
        && SizeEstimator.bucketSeconds(merge) * 1000 > requireNonNull(merge.grid()).widthMillis()) {
      // It keeps each bucket that is made of several windows.
      return states(merge.family(), traits, sizes.of(merge));
    }
    if (traits.layout() == Layout.SLIDING) {
      // Of at most 2√n partial merges, half are there on average.
      return (1 + Math.sqrt(MergeWork.windows(merge)))
          * (constants.get(WINDOW_BYTES) + states(merge.family(), traits, sizes.half(merge)));
    }
    return traits.layout() == Layout.SUBTRACTIVE
        ? constants.get(WINDOW_BYTES) + states(merge.family(), traits, sizes.of(merge))
        : 0;
  }

  private double result(RelNode rel, Traits traits) {
    Size result = sizes.of(rel);
    return constants.get(WINDOW_BYTES)
        + StateType.familyOf(rel)
            .map(family -> states(family, traits, result))
            .orElseGet(() -> result.rows() * row(rel, result.asRows()));
  }

  private static double states(Family family, Traits traits, Size states) {
    return states.rows() * family.bytes(traits.parameters(), states.rowsPerState());
  }

  /** A label set belongs to its series. */
  private double row(RelNode rel, Size rows) {
    if (rows.isSamples()) {
      return constants.get(SAMPLE_BYTES);
    }
    double bytes = constants.get(ROW_BYTES);
    for (RelDataTypeField column : rel.getRowType().getFieldList()) {
      if (!SqlTypeUtil.isMap(column.getType())) {
        bytes += constants.get(SqlTypeUtil.isString(column.getType()) ? TEXT_BYTES : NUMBER_BYTES);
      }
    }
    return bytes;
  }
}
