package io.asap.cost;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.math.DoubleMath;
import io.asap.coverage.SelectProject;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.memo.Demands;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.ResultKind;
import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.time.Grid;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.StateType;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.ArchivedTable;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;
import org.apache.calcite.util.Util;

/** Predicts the nanoseconds that operators take. */
public final class Work implements ReflectiveVisitor {
  /** How many series fit in the processor's cache. */
  private static final double CACHED_SERIES = 1500;

  /** How many samples are packed together. The newest, up to as many, can be read one by one. */
  private static final double CHUNK = 64;

  private final SizeEstimator sizes;
  private final CostConstants constants;
  private final Memory memory;
  private final ReflectUtil.MethodDispatcher<Double> dispatcher =
      ReflectUtil.createMethodDispatcher(Double.class, this, "of", RelNode.class, Traits.class);

  Work(SizeEstimator sizes, CostConstants constants, Memory memory) {
    this.sizes = sizes;
    this.constants = constants;
    this.memory = memory;
  }

  /** Returns the work of one evaluation of a scheduled operator. */
  double perEvaluation(RelNode rel, Traits traits) {
    double work = nanos(Constant.OPERATOR_NANOS, 1) + dispatcher.invoke(rel, traits);
    if (!requireNonNull(traits.lifetime()).isMaterialized()) {
      return work;
    }
    // States are kept as they are; rows are copied to a buffer, and read from it.
    double copied = ResultKind.of(rel) == ResultKind.ROWS ? sizes.of(rel).runs() : 0;
    return work + nanos(Constant.OPERATOR_NANOS, 1) + passing(copied);
  }

  /** Returns the work per second of a stream operator or a chain. */
  double perSecond(RelNode rel, Traits traits) {
    if (rel instanceof WindowChain chain) {
      return dispatcher.invoke(rel, traits) / SizeEstimator.seconds(chain);
    }
    // Storing a row is part of taking it, and a view's work is its reader's.
    boolean works = traits.timing() == Timing.INGESTION_TIME && !(rel instanceof TableScan);
    return works ? computing(rel, sizes.input(rel).rows()) : 0;
  }

  /** Returns the work of taking rows in, whatever is done with them. */
  double taking(Size rows) {
    return rows.isSamples()
        ? nanos(Constant.TAKE_SAMPLE_NANOS, rows.rows())
            + nanos(
                Constant.COLD_SERIES_NANOS,
                rows.rows() * Math.max(0, 1 - CACHED_SERIES / rows.series()))
        : nanos(Constant.TAKE_ROW_NANOS, rows.rows());
  }

  /** Returns the work of an exact build if it reads a slice of its range from raw rows. */
  double fromRaw(SummaryAgg build, TimeRange range, Slice slice) {
    double seconds = SizeEstimator.seconds(slice);
    return nanos(Constant.OPERATOR_NANOS, 2)
        + scanning(range.getInput(), seconds, secondsAgo(slice))
        + building(build, Parameters.NONE, sizes.during(range.getInput(), seconds));
  }

  /** Returns the least that it takes from windows: the edges, and a merge of each kind. */
  double leastWithEdges(SummaryAgg build, TimeRange range, Grid grid) {
    double merge = merging(build, Parameters.NONE, Collections.nCopies(2, sizes.of(build)));
    double work = 2 * (nanos(Constant.OPERATOR_NANOS, 1) + merge);
    for (Slice part : Slice.cut(range.slice().span(), grid)) {
      work += part.isEdge() ? fromRaw(build, range, part) : 0;
    }
    return work;
  }

  public double of(RelNode rel, Traits traits) {
    return passing(sizes.of(rel).rows());
  }

  public double of(Join join, Traits traits) {
    double right = sizes.of(join.getRight()).rows();
    return grouping(join, 1, sizes.input(join).rows() + right, right)
        + passing(sizes.of(join).rows());
  }

  public double of(Filter filter, Traits traits) {
    return computing(filter, sizes.input(filter).runs());
  }

  public double of(Project project, Traits traits) {
    return computing(project, sizes.input(project).runs());
  }

  public double of(Sort sort, Traits traits) {
    return sorting(sort, 1);
  }

  public double of(PartitionedSort sort, Traits traits) {
    Size input = sizes.input(sort);
    return grouping(sort, sort.partition().cardinality(), input.rows(), 0)
        + sorting(sort, input.groups(sort.partition()));
  }

  public double of(TimeRange range, Traits traits) {
    Slice slice = range.slice();
    KeptEdge edge = KeptEdge.of(range, traits);
    double seconds = edge == null ? SizeEstimator.seconds(slice) : edge.secondsRead();
    double work = scanning(range.getInput(), seconds, secondsAgo(slice));
    // A metric has no archive, and a table's newest rows are held anyway.
    boolean isHeld =
        sizes.input(range).isSamples()
            || (slice.part() == Slice.Part.TAIL && slice.span().closed().endMillis() == 0);
    ArchivedTable archive = isHeld ? null : Demands.archiveOf(range).orElse(null);
    return archive == null
        ? work
        : work + archive.nanosPerRow() * sizes.of(SelectProject.of(range).base()).rows() * seconds;
  }

  public double of(RawDataMerge merge, Traits traits) {
    Slice slice = merge.slice();
    return fetching(sizes.input(merge), SizeEstimator.seconds(slice), secondsAgo(slice));
  }

  /** Calls of one family on the same arguments share a state. */
  public double of(Aggregate aggregate, Traits traits) {
    Size input = sizes.input(aggregate);
    double groups = sizes.of(aggregate).rows();
    double work = grouping(aggregate, aggregate.getGroupCount(), input.runs(), groups);
    Set<Summary> built = new HashSet<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      Family family = Families.exact(aggregate, call).orElse(null);
      if (family == null) {
        work += nanos(Constant.LOOKUP_NANOS, input.rows());
        continue;
      }
      Summary summary = new Summary(family, aggregate.getGroupSet(), call.getArgList());
      StateCosts costs = constants.of(family, Parameters.NONE);
      Size states = input.summarized(summary);
      work += costs.reading(states) + (built.add(summary) ? costs.building(input, states) : 0);
    }
    return work + passing(groups);
  }

  public double of(SummaryAgg build, Traits traits) {
    KeptEdge edge = KeptEdge.of(build.getInput(), traits);
    if (edge == null) {
      return building(build, traits.parameters(), sizes.input(build));
    }
    Size rows = sizes.during(edge.range().getInput(), edge.secondsRead());
    List<Size> parts = List.of(sizes.of(build), rows.summarized(build.summary()));
    return building(build, traits.parameters(), rows)
        + edge.merges() * merging(build, traits.parameters(), parts);
  }

  public double of(SummaryMerge merge, Traits traits) {
    MergedRange range = MergedRange.of(merge);
    if (range == null) {
      return merging(merge, traits.parameters(), Util.transform(merge.getInputs(), sizes::of));
    }
    StateCosts costs = constants.of(merge.family(), traits.parameters());
    return new MergeWork(sizes, constants, costs).of(merge, range, traits);
  }

  /** A chain's work is that of one window. */
  public double of(RawDataTumblingWindowChain chain, Traits traits) {
    return pulling(chain, traits)
        + taking(sizes.during(chain.getInput(), SizeEstimator.seconds(chain)));
  }

  public double of(SummaryTumblingWindowChain chain, Traits traits) {
    double seconds = SizeEstimator.seconds(chain);
    Size rows = sizes.during(chain.getInput(), seconds);
    // Samples that are pushed come one per series.
    double arrivals = traits.timing() == Timing.INGESTION_TIME ? rows.rows() : rows.runs();
    if (chain.boundariesOnly()) {
      return pulling(chain, traits) + passing(arrivals);
    }
    double held = memory.heldSeconds(chain);
    // The estimate of skewed keys can fall a little as the rows grow.
    double newKeys =
        Math.max(0, sizes.states(chain, held + seconds).rows() - sizes.states(chain, held).rows());
    StateCosts costs = constants.of(chain.summary().family(), traits.parameters());
    return pulling(chain, traits)
        + nanos(Constant.OPEN_WINDOW_NANOS, Math.min(1, rows.rows()))
        + nanos(Constant.PUSH_NANOS, arrivals)
        + nanos(Constant.CHAIN_KEY_NANOS, newKeys)
        + costs.building(rows, sizes.of(chain))
        + (traits.layout() == Layout.LEVELS
            ? new MergeWork(sizes, constants, costs).deriving(chain)
            : 0);
  }

  /** A chain that is filled at query time reads each window's rows from where they are stored. */
  private double pulling(WindowChain chain, Traits traits) {
    double seconds = SizeEstimator.seconds(chain);
    return traits.timing() == Timing.INGESTION_TIME
        ? 0
        : nanos(Constant.OPERATOR_NANOS, 1) + scanning(chain.getInput(), seconds, seconds);
  }

  /** Returns the work of reading some seconds of stored rows through the views above their scan. */
  private double scanning(RelNode stream, double seconds, double secondsAgo) {
    RelNode rel = Members.definition(stream);
    // An index finds the series that the matchers pass, and looks at no other.
    if (rel instanceof TableScan || sizes.of(stream).isSamples()) {
      return fetching(sizes.of(stream), seconds, secondsAgo);
    }
    return computing(rel, sizes.input(rel).rows() * seconds)
        + scanning(rel.getInput(0), seconds, secondsAgo);
  }

  /**
   * Each series is searched, even if in vain, and behind its newest samples it unpacks whole
   * chunks. A table's rows cost nothing until an operator looks at them.
   */
  private double fetching(Size stream, double seconds, double secondsAgo) {
    if (!stream.isSamples()) {
      return 0;
    }
    double surplus = Math.min(stream.series() * CHUNK, stream.rows() * Math.max(0, secondsAgo));
    double sealed = Math.min(seconds, memory.sealedSeconds(secondsAgo));
    return passing(stream.series())
        + nanos(Constant.SAMPLE_NANOS, stream.rows() * seconds + surplus)
        + nanos(Constant.SEALED_SAMPLE_NANOS, stream.rows() * sealed);
  }

  /** Returns how long before its evaluation a slice begins. */
  private static double secondsAgo(Slice slice) {
    return slice.span().closed().offsetMillis() / 1000.0
        + (slice.part() == Slice.Part.TAIL
            ? SizeEstimator.seconds(slice)
            : SizeEstimator.bounded(slice.span().rangeMillis()) / 1000.0);
  }

  /** Returns the work of a filter or a projection on some rows. */
  private double computing(RelNode rel, double rows) {
    long expressions =
        rel instanceof Project project
            ? 1 + project.getProjects().stream().filter(RexCall.class::isInstance).count()
            : RelOptUtil.conjunctions(((Filter) rel).getCondition()).size();
    return passing(rows * expressions);
  }

  private double building(SummaryAgg build, Parameters parameters, Size rows) {
    Summary summary = build.summary();
    Size states = rows.summarized(summary);
    return grouping(build, summary.keys().cardinality(), rows.runs(), states.rows())
        + constants.of(summary.family(), parameters).building(rows, states);
  }

  /** Returns the work of merging states that are found by their keys. */
  private double merging(RelNode rel, Parameters parameters, List<Size> parts) {
    StateCosts costs = constants.of(StateType.familyOf(rel).orElseThrow(), parameters);
    Size result = sizes.of(rel);
    double states = parts.stream().mapToDouble(Size::rows).sum();
    return grouping(rel, result.distinct().size() - 1, states, result.rows())
        + costs.opening(result)
        + parts.stream().mapToDouble(part -> costs.merging(part, result)).sum();
  }

  private double sorting(RelNode sort, double partitions) {
    double rows = sizes.input(sort).rows();
    double depth = DoubleMath.log2(1 + rows / Math.max(1, partitions));
    return passing(rows) + nanos(Constant.COMPARE_NANOS, rows + sizes.of(sort).rows() * depth);
  }

  /** Returns the work of finding the groups of some rows. That of a series is remembered. */
  private double grouping(RelNode rel, int keyColumns, double rows, double groups) {
    double lookups = keyColumns == 0 ? 0 : rows;
    List<RelDataType> columns = RelOptUtil.getFieldTypeList(rel.getInput(0).getRowType());
    if (Iterables.any(columns, SqlTypeUtil::isMap)) {
      return passing(lookups);
    }
    return nanos(Constant.LOOKUP_NANOS, lookups)
        + nanos(Constant.KEY_COLUMN_NANOS, keyColumns > 1 ? rows * keyColumns : 0)
        + nanos(Constant.GROUP_NANOS, groups);
  }

  private double passing(double rows) {
    return nanos(Constant.ROW_NANOS, rows);
  }

  private double nanos(Constant step, double times) {
    return times * constants.get(step);
  }
}
