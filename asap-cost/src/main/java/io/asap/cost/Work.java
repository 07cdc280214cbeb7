package io.asap.cost;

import static io.asap.cost.Constant.CHAIN_KEY_NANOS;
import static io.asap.cost.Constant.COLD_ROW_NANOS;
import static io.asap.cost.Constant.COLD_SEEK_NANOS;
import static io.asap.cost.Constant.COLD_SERIES_NANOS;
import static io.asap.cost.Constant.COMPARE_NANOS;
import static io.asap.cost.Constant.EXPRESSION_NANOS;
import static io.asap.cost.Constant.GROUP_NANOS;
import static io.asap.cost.Constant.JOIN_NANOS;
import static io.asap.cost.Constant.LABELS_LOOKUP_NANOS;
import static io.asap.cost.Constant.LOOKUP_NANOS;
import static io.asap.cost.Constant.OPEN_WINDOW_NANOS;
import static io.asap.cost.Constant.OPERATOR_NANOS;
import static io.asap.cost.Constant.PUSH_NANOS;
import static io.asap.cost.Constant.PUSH_ROW_NANOS;
import static io.asap.cost.Constant.ROW_NANOS;
import static io.asap.cost.Constant.SAMPLE_NANOS;
import static io.asap.cost.Constant.SEEK_NANOS;
import static io.asap.cost.Constant.SERIES_NANOS;
import static io.asap.cost.Constant.STORED_ROW_NANOS;
import static io.asap.cost.Constant.TAKE_ROW_NANOS;
import static io.asap.cost.Constant.TAKE_SAMPLE_NANOS;
import static io.asap.cost.Constant.UNPACK_NANOS;
import static java.util.Objects.requireNonNull;

import io.asap.coverage.SelectProject;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.memo.Demands;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.ArchivedTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;

/** Predicts the nanoseconds that operators take. */
public final class Work implements ReflectiveVisitor {
  private final SizeEstimator sizes;
  private final CostConstants constants;
  private final MergeWork merges;
  private final ReflectUtil.MethodDispatcher<Double> dispatcher =
      ReflectUtil.createMethodDispatcher(
          Double.class, this, "evaluating", RelNode.class, Traits.class);
  private final RetentionEstimate retention;

  Work(SizeEstimator sizes, CostConstants constants, RetentionEstimate retention) {
    this.retention = retention;
    this.sizes = sizes;
    this.constants = constants;
    this.merges = new MergeWork(sizes, constants);
  }

  /** Returns the work of one evaluation of a scheduled operator. */
  double perEvaluation(RelNode rel, Traits traits) {
    double own =
        rel.getInputs().isEmpty()
            ? nanos(ROW_NANOS, sizes.of(rel).rows())
            : dispatcher.invoke(rel, traits);
    boolean isMaterialized = requireNonNull(traits.lifetime()).isMaterialized();
    return nanos(OPERATOR_NANOS, 1) + own + (isMaterialized ? materializing(rel) : 0);
  }

  /** An operator that has no method of its own below is priced as a join. */
  public double evaluating(RelNode rel, Traits traits) {
    double rows = rel.getInputs().stream().mapToDouble(each -> sizes.of(each).rows()).sum();
    boolean hashes = !(rel instanceof Union || rel instanceof Subquery || rel instanceof Readout);
    return (hashes ? nanos(JOIN_NANOS, rows) : 0) + nanos(ROW_NANOS, sizes.of(rel).rows());
  }

  public double evaluating(TimeRange range, Traits traits) {
    double seconds =
        KeptEdge.of(range, traits)
            .map(KeptEdge::secondsRead)
            .orElse(SizeEstimator.seconds(range.slice()));
    // The newest rows are held anyway.
    boolean isRecent =
        range.slice().part() == Slice.Part.TAIL && range.slice().span().closed().endMillis() == 0;
    Optional<ArchivedTable> archive = isRecent ? Optional.empty() : Demands.archiveOf(range);
    return pulling(range.getInput(), seconds, secondsAgo(range.slice()))
        + archive
            .map(
                table ->
                    table.nanosPerRow() * sizes.of(SelectProject.of(range).base()).rows() * seconds)
            .orElse(0.0);
  }

  public double evaluating(RawDataMerge merge, Traits traits) {
    double seconds = SizeEstimator.seconds(merge.slice());
    return finding(sizes.input(merge), seconds)
        + decoding(sizes.input(merge), seconds, secondsAgo(merge.slice()));
  }

  public double evaluating(Filter filter, Traits traits) {
    return transforming(filter, sizes.input(filter).rows());
  }

  public double evaluating(Project project, Traits traits) {
    return transforming(project, sizes.input(project).rows());
  }

  public double evaluating(SummaryAgg build, Traits traits) {
    Size states = sizes.of(build);
    KeptEdge edge = KeptEdge.below(build, traits).orElse(null);
    if (edge != null) {
      Size rows = sizes.during(edge.range().getInput(), edge.secondsRead());
      Size fresh = rows.summarized(build.summary());
      return nanos(LOOKUP_NANOS, rows.rows())
          + nanos(GROUP_NANOS, fresh.rows())
          + constants.of(build.summary().family()).building(traits.parameters(), rows.rows(), fresh)
          + edge.merges()
              * merges.ofParts(build.summary().family(), traits, List.of(states, fresh), states);
    }
    return grouping(build, build.summary().keys(), states)
        + constants
            .of(build.summary().family())
            .building(traits.parameters(), sizes.input(build).rows(), states);
  }

  public double evaluating(Aggregate aggregate, Traits traits) {
    return aggregating(aggregate, sizes.input(aggregate));
  }

  public double evaluating(SummaryMerge merge, Traits traits) {
    return merges.of(merge, traits);
  }

  public double evaluating(Sort sort, Traits traits) {
    return sorting(sort, 0);
  }

  public double evaluating(PartitionedSort sort, Traits traits) {
    return sorting(sort, sizes.input(sort).groups(sort.partition()));
  }

  /** States are kept as they are; rows are copied to a buffer, and read from it. */
  private double materializing(RelNode rel) {
    Size result = sizes.of(rel);
    double copying =
        nanos(ROW_NANOS, result.runs())
            + (result.isSamples() ? nanos(SAMPLE_NANOS, result.rows()) : 0);
    return nanos(OPERATOR_NANOS, 1) + (ResultKind.of(rel) == ResultKind.ROWS ? copying : 0);
  }

  /** Returns the work of reading every state once, which depends on their size. */
  double reading(Readout readout, Parameters parameters) {
    return constants.of(readout.family()).reading(parameters, sizes.input(readout));
  }

  /** Returns the work per second of taking a table's rows in, whatever is done with them. */
  double taking(TableScan scan) {
    return storing(sizes.of(scan));
  }

  private double storing(Size rows) {
    if (!rows.isSamples()) {
      return nanos(TAKE_ROW_NANOS, rows.rows());
    }
    double coldShare = Caches.coldSeries(rows.series()) / rows.series();
    return nanos(TAKE_SAMPLE_NANOS, rows.rows())
        + nanos(COLD_SERIES_NANOS, coldShare * rows.rows());
  }

  /** Returns the work per second of a stream operator or a chain. */
  double perSecond(RelNode rel, Traits traits) {
    boolean isPushed = traits.timing() == Timing.INGESTION_TIME;
    if (rel instanceof TableScan) {
      // Storing a row is part of taking it.
      return 0;
    }
    Size arriving = sizes.input(rel);
    if (!(rel instanceof WindowChain chain)) {
      // Samples arrive one per series. A view's work is its reader's.
      return !isPushed
          ? 0
          : sizes.transformed(rel).isSamples()
              ? nanos(SERIES_NANOS, arriving.rows())
              : transforming(rel, arriving.rows());
    }
    double seconds = chain.grid().widthMillis() / 1000.0;
    Size window = sizes.during(chain.getInput(), seconds);
    double work =
        isPushed ? 0 : nanos(OPERATOR_NANOS, 1) + pulling(chain.getInput(), seconds, seconds);
    double arrivals = isPushed ? window.rows() : window.runs();
    if (chain instanceof SummaryTumblingWindowChain states) {
      work += filling(states, traits, window, arrivals);
    } else {
      work += storing(window);
    }
    return work / seconds;
  }

  /** Returns the work of building one window, whose rows come in some number of runs. */
  private double filling(
      SummaryTumblingWindowChain chain, Traits traits, Size window, double arrivals) {
    if (chain.boundariesOnly()) {
      return nanos(ROW_NANOS, arrivals);
    }
    Size states = sizes.of(chain);
    return nanos(OPEN_WINDOW_NANOS, Math.min(1, window.rows()))
        + nanos(window.isSamples() ? PUSH_NANOS : PUSH_ROW_NANOS, arrivals)
        + nanos(CHAIN_KEY_NANOS, newKeys(chain))
        + constants
            .of(chain.summary().family())
            .building(traits.parameters(), window.rows(), states)
        + (traits.layout() == Layout.LEVELS ? merges.deriving(chain, traits) : 0);
  }

  /** Returns how many keys of a window are in none of the others that a chain holds. */
  private double newKeys(SummaryTumblingWindowChain chain) {
    double held = retention.heldSeconds(chain);
    return sizes.states(chain, held + chain.grid().widthMillis() / 1000.0).rows()
        - sizes.states(chain, held).rows();
  }

  /** Returns the work of reading some seconds of stored rows through the views above their scan. */
  private double pulling(RelNode stream, double seconds, double secondsAgo) {
    double work = 0;
    // The samples of a series that a filter drops are never looked at.
    Size samples = null;
    for (RelNode group = stream; ; ) {
      Size size = sizes.of(group);
      samples = samples == null && size.isSamples() ? size : samples;
      RelNode rel = Members.definition(group);
      if (rel instanceof TableScan) {
        return work
            + finding(size, seconds)
            + (samples == null ? 0 : decoding(samples, seconds, secondsAgo));
      }
      if (size.isSamples() && MetricFilter.of(rel).isPresent()) {
        // An index finds the series that the matchers pass, and looks at no other.
        return work
            + finding(size, seconds)
            + decoding(requireNonNull(samples), seconds, secondsAgo);
      }
      work += transforming(rel, sizes.input(rel).rows() * seconds);
      group = rel.getInput(0);
    }
  }

  /** Each series of a stream is searched for its part, even if that is empty. */
  private double finding(Size stream, double seconds) {
    return stream.isSamples()
        ? nanos(SEEK_NANOS, stream.series())
            + nanos(COLD_SEEK_NANOS, Caches.coldSeries(stream.series()))
        : nanos(STORED_ROW_NANOS, stream.rows() * seconds)
            + nanos(COLD_ROW_NANOS, Caches.coldRows(stream.rows() * seconds));
  }

  private double decoding(Size stream, double seconds, double secondsAgo) {
    return stream.isSamples()
        ? nanos(SAMPLE_NANOS, stream.rows() * seconds)
            + nanos(UNPACK_NANOS, Packing.unpacked(stream, seconds, secondsAgo))
        : 0;
  }

  /** Returns how long before its evaluation a slice begins. */
  private static double secondsAgo(Slice slice) {
    return slice.span().closed().offsetMillis() / 1000.0
        + (slice.part() == Slice.Part.TAIL
            ? SizeEstimator.seconds(slice)
            : SizeEstimator.bounded(slice.span().rangeMillis()) / 1000.0);
  }

  /** What depends on a series alone is computed once, and remembered. */
  private double transforming(RelNode rel, double rows) {
    Size input = sizes.transformed(rel).withRows(rows);
    if (input.isSamples()) {
      return nanos(SERIES_NANOS, input.runs());
    }
    return rel instanceof Project project
        ? nanos(ROW_NANOS, rows)
            + nanos(
                EXPRESSION_NANOS,
                rows * project.getProjects().stream().filter(RexCall.class::isInstance).count())
        : nanos(ROW_NANOS, rows * RelOptUtil.conjunctions(((Filter) rel).getCondition()).size());
  }

  private double grouping(RelNode rel, ImmutableBitSet keys, Size groups) {
    List<RelDataTypeField> columns = rel.getInput(0).getRowType().getFieldList();
    boolean byLabels = keys.anyMatch(key -> SqlTypeUtil.isMap(columns.get(key).getType()));
    Constant lookup = byLabels ? LABELS_LOOKUP_NANOS : LOOKUP_NANOS;
    return nanos(lookup, sizes.input(rel).runs()) + nanos(GROUP_NANOS, groups.rows());
  }

  private double aggregating(Aggregate aggregate, Size input) {
    Size groups = input.groupedBy(aggregate.getGroupSet(), 0);
    double work =
        grouping(aggregate, aggregate.getGroupSet(), groups) + nanos(ROW_NANOS, groups.rows());
    Set<List<Object>> built = new HashSet<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      List<Integer> arguments = call.getArgList();
      Family family = Families.exact(aggregate, call).orElse(null);
      if (family == null) {
        work += nanos(LOOKUP_NANOS, input.rows());
        continue;
      }
      Size states = input.summarized(family, aggregate.getGroupSet(), arguments);
      if (built.add(List.of(family, arguments))) {
        work += constants.of(family).building(Parameters.NONE, input.rows(), states);
      }
      work += constants.of(family).reading(Parameters.NONE, states);
    }
    return work;
  }

  private double sorting(RelNode sort, double partitions) {
    Size input = sizes.input(sort);
    double each = input.rows() / Math.max(1, partitions);
    return nanos(partitions == 0 ? ROW_NANOS : LOOKUP_NANOS, input.rows())
        + nanos(
            COMPARE_NANOS, input.rows() + sizes.of(sort).rows() * Math.log(1 + each) / Math.log(2));
  }

  private double nanos(Constant step, double times) {
    return times * constants.get(step);
  }
}
