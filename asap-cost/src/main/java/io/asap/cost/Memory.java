package io.asap.cost;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.StateStep;
import io.asap.rel.Members;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.ResultKind;
import io.asap.rel.Summary;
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
import io.asap.workload.EventTable;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;

/** Predicts the bytes that operators hold. */
public final class Memory implements ReflectiveVisitor {
  /** Of what a plan reads from a data folder, about so much stays in memory or in the cache. */
  private static final long RESIDENT_MILLIS = 3 * 3_600_000;

  /** Samples that are only retained leave the cache after this time. */
  private static final long IDLE_MILLIS = 30 * 60_000;

  private final SizeEstimator sizes;
  private final CostConstants constants;
  private final Deployment deployment;
  private final WorkloadReads reads;
  private final ReflectUtil.MethodDispatcher<Double> dispatcher =
      ReflectUtil.createMethodDispatcher(Double.class, this, "own", RelNode.class, Traits.class);

  Memory(SizeEstimator sizes, CostConstants constants, Deployment deployment, WorkloadReads reads) {
    this.sizes = sizes;
    this.constants = constants;
    this.deployment = deployment;
    this.reads = reads;
  }

  /** Returns what an operator holds for its own work, however far its readers reach. */
  double of(RelNode rel, Traits traits) {
    return dispatcher.invoke(rel, traits);
  }

  /** Returns the results that a scheduled operator keeps. */
  double kept(RelNode rel, Traits traits) {
    Schedule schedule = traits.schedule();
    if (schedule == null || traits.lifetime() != Lifetime.ACROSS_EVALUATIONS) {
      return 0;
    }
    double history = SizeEstimator.bounded(schedule.historyMillis());
    double results =
        history == 0 ? 1 : 1 + (history + deployment.latenessMillis()) / schedule.intervalMillis();
    return results * result(rel, traits, sizes.of(rel));
  }

  /** Whatever the plan, a metric holds its series, and samples to check late ones against. */
  double ofSource(TableScan scan) {
    double series = sizes.of(scan).series();
    return series > 0 ? series * constants.get(Constant.SERIES_BYTES) + lateRows(scan) : 0;
  }

  public double own(RelNode rel, Traits traits) {
    return 0;
  }

  /** A late row of a table that is not stored goes straight into its window. */
  public double own(TableScan scan, Traits traits) {
    boolean isStored = traits.timing() == Timing.QUERY_TIME && EventTable.of(scan).isPresent();
    return isStored && !sizes.of(scan).isSamples() ? lateRows(scan) : 0;
  }

  public double own(RawDataTumblingWindowChain chain, Traits traits) {
    return openWindows(chain, traits)
        + sizes.of(chain).series() * constants.get(Constant.KEY_BYTES);
  }

  public double own(SummaryTumblingWindowChain chain, Traits traits) {
    // A late sample rebuilds an ordered state, so its metric holds one more window of samples.
    double samples =
        chain.summary().family().merging() == Family.Merging.ORDERED
            ? sizes.input(chain).source().rowsPerSecond() * SizeEstimator.seconds(chain)
            : 0;
    return openWindows(chain, traits)
        + keys(chain) * constants.get(Constant.KEY_BYTES)
        + samples * constants.get(Constant.SAMPLE_BYTES);
  }

  public double own(SummaryAgg build, Traits traits) {
    KeptEdge edge = KeptEdge.of(build.getInput(), traits);
    return edge == null ? 0 : edge.strides().size() * result(build, traits, sizes.of(build));
  }

  public double own(SummaryMerge merge, Traits traits) {
    MergedRange range = MergedRange.of(merge);
    if (range == null) {
      return 0;
    }
    // It keeps each bucket that is made of several windows.
    boolean keepsBuckets = merge.buckets() != null && range.windowsIn(range.bucketSeconds()) > 1;
    if (keepsBuckets || traits.layout() == Layout.SUBTRACTIVE) {
      return result(merge, traits, sizes.of(merge));
    }
    // Of at most 2√n partial merges, half are there on average.
    return traits.layout() == Layout.SLIDING
        ? (1 + Math.sqrt(range.windows()))
            * result(merge, traits, sizes.states(range.chain(), range.seconds() / 2))
        : 0;
  }

  /** Returns the bytes of each millisecond that a chain or a scan holds. */
  double perMilli(RelNode holder, Traits traits) {
    if (!(holder instanceof SummaryTumblingWindowChain chain)) {
      Size rows = sizes.of(holder);
      return rows.rows()
          * (rows.isSamples() ? constants.get(Constant.SAMPLE_BYTES) : row(holder))
          / 1000;
    }
    double bytes = window(chain, traits, sizes.of(chain));
    if (traits.layout() == Layout.LEVELS) {
      Size wider = sizes.states(chain, Layout.LEVEL_FAN_OUT * SizeEstimator.seconds(chain));
      bytes += window(chain, traits, wider) / (Layout.LEVEL_FAN_OUT - 1);
    }
    return bytes / chain.grid().widthMillis();
  }

  /** Returns for how many milliseconds a holder pays, less what its source retains anyway. */
  long paidMillis(RelNode holder, long reachMillis) {
    long millis = SizeEstimator.bounded(reachMillis);
    long retained =
        ResultKind.of(holder) == ResultKind.STREAM ? deployment.rawRetentionMillis() : 0;
    long paidAnyway = discounted(holder, Math.min(millis, retained), IDLE_MILLIS);
    // That is the greater of the two if a disk is priced above memory.
    return Math.max(0, discounted(holder, millis, RESIDENT_MILLIS) - paidAnyway);
  }

  /** What is sealed counts with a small share, for the disk and for the references to it. */
  private long discounted(RelNode holder, long millis, long residentMillis) {
    boolean seals =
        holder instanceof WindowChain
            ? holder instanceof SummaryTumblingWindowChain
            : sizes.of(holder).isSamples();
    long sealed = seals && hasDisk() ? Math.max(0, millis - residentMillis) : 0;
    return millis - sealed + (long) (sealed * constants.get(Constant.DISK_SHARE));
  }

  /** Returns how much of some seconds of a metric's history a reader has to fetch from the disk. */
  double sealedSeconds(double seconds) {
    return hasDisk() ? Math.max(0, seconds - RESIDENT_MILLIS / 1000.0) : 0;
  }

  private boolean hasDisk() {
    return constants.hasDisk() || Double.isFinite(deployment.diskBytes());
  }

  /** A chain forgets a key with the last window that has it. */
  double heldSeconds(WindowChain chain) {
    return (reads.reachMillis(chain) + openMillis(chain)) / 1000;
  }

  private double keys(SummaryTumblingWindowChain chain) {
    return sizes.states(chain, heldSeconds(chain)).rows();
  }

  private double openMillis(WindowChain chain) {
    return (double) deployment.latenessMillis() + chain.grid().widthMillis();
  }

  private double openWindows(WindowChain chain, Traits traits) {
    return perMilli(chain, traits) * openMillis(chain);
  }

  private double lateRows(TableScan scan) {
    long retained = SizeEstimator.bounded(deployment.rawRetentionMillis());
    return perMilli(scan, Traits.of(scan))
        * (deployment.latenessMillis() + discounted(scan, retained, IDLE_MILLIS));
  }

  /** A window with any rows has room for every live key: a flat state, or else a reference. */
  private double window(SummaryTumblingWindowChain chain, Traits traits, Size states) {
    Family family = chain.summary().family();
    Parameters parameters = traits.parameters();
    double idleKeys = Math.max(0, keys(chain) - states.rows());
    double room =
        StateStep.isList(family, parameters, 1) ? Integer.BYTES : family.bytes(parameters, 0);
    return Math.min(1, states.rows()) * (constants.get(Constant.WINDOW_BYTES) + idleKeys * room)
        + states.rows() * state(chain, family, traits, states);
  }

  private double result(RelNode rel, Traits traits, Size size) {
    Family family = StateType.familyOf(rel).orElse(null);
    double each = family == null ? row(rel) : state(rel, family, traits, size);
    return constants.get(Constant.WINDOW_BYTES) + size.rows() * each;
  }

  private double state(RelNode rel, Family family, Traits traits, Size size) {
    double objects = !family.isBounded() && hasObjectItems(rel) ? size.rowsPerState() : 0;
    return family.bytes(traits.parameters(), size.rowsPerState())
        + objects * constants.get(Constant.TEXT_BYTES);
  }

  /** An exact set holds whole numbers in its table, and any other item as an object beside it. */
  private static boolean hasObjectItems(RelNode states) {
    RelNode rel = Members.definition(states);
    Summary summary =
        rel instanceof SummaryAgg build
            ? build.summary()
            : rel instanceof SummaryTumblingWindowChain chain ? chain.summary() : null;
    if (summary == null) {
      return hasObjectItems(rel.getInput(0));
    }
    List<RelDataType> types = RelOptUtil.getFieldTypeList(rel.getInput(0).getRowType());
    return summary.family().itemOf(summary.arguments()).orElse(List.of()).stream()
        .anyMatch(column -> !SqlTypeUtil.isIntType(types.get(column)));
  }

  /** A label set belongs to its series. */
  private double row(RelNode rel) {
    double bytes = constants.get(Constant.ROW_BYTES);
    for (RelDataTypeField column : rel.getRowType().getFieldList()) {
      Constant value =
          SqlTypeUtil.isString(column.getType()) ? Constant.TEXT_BYTES : Constant.NUMBER_BYTES;
      bytes += SqlTypeUtil.isMap(column.getType()) ? 0 : constants.get(value);
    }
    return bytes;
  }
}
