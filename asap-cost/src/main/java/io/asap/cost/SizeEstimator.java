package io.asap.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.asap.cost.Cardinality.UNKNOWN;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.asap.function.AsapRexBuilder;
import io.asap.function.Statistic;
import io.asap.rel.Bucketing;
import io.asap.rel.Members;
import io.asap.rel.OpaqueOperator;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.WindowChain;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.CompositeList;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Predicts the size of each operator's result. A group has that of its definition. */
public final class SizeEstimator implements ReflectiveVisitor {
  /** A span with no start is priced as if it held this much. */
  static final long HORIZON_MILLIS = Duration.ofDays(30).toMillis();

  private final Statistics statistics;
  private final Set<LabelMatcher> parameters;
  private final Map<RelNode, Size> known = new HashMap<>();
  private final Table<RelNode, Double, Size> knownStates = HashBasedTable.create();
  private final ReflectUtil.MethodDispatcher<Size> dispatcher =
      ReflectUtil.createMethodDispatcher(Size.class, this, "estimate", RelNode.class);

  /** Null if there is nothing to ask: all that ASAP's front ends know is in the statistics. */
  private final @Nullable RelMetadataQuery mq;

  SizeEstimator(Statistics statistics, @Nullable RelMetadataQuery mq) {
    this.statistics = statistics;
    this.parameters = Set.of();
    this.mq = mq;
  }

  SizeEstimator(Statistics statistics, Workload workload) {
    this.statistics = statistics;
    this.parameters =
        workload.queries().stream()
            .flatMap(query -> WorkloadReads.parametersOf(query).stream())
            .collect(toImmutableSet());
    boolean isOwn =
        workload.queries().stream()
            .allMatch(query -> query.rel().getCluster().getRexBuilder() instanceof AsapRexBuilder);
    this.mq = isOwn ? null : new CostMetadataQuery(workload.metadataProvider(), this);
  }

  /** Returns the size of a group or an operator, with the row count that the metadata gives it. */
  Size of(RelNode input) {
    Size size = known.get(input);
    if (size == null) {
      RelNode rel = Members.definition(input);
      size = own(rel);
      if (mq != null && ResultKind.of(rel) == ResultKind.ROWS) {
        // Calcite rounds a count up to one row.
        Double rows = mq.getRowCount(OpaqueOperator.unwrap(rel));
        size = rows == null || rows == Math.max(1, size.rows()) ? size : size.withRows(rows);
      }
      known.put(input, size);
    }
    return size;
  }

  /** Returns the size of an operator's first input. */
  Size input(RelNode rel) {
    return of(rel.getInput(0));
  }

  /** Returns ASAP's own estimate, by the most specific of the methods below. */
  Size own(RelNode rel) {
    return dispatcher.invoke(rel);
  }

  public Size estimate(RelNode rel) {
    if (rel.getInputs().isEmpty()) {
      return new Size(1, unknownColumns(rel), SourceStatistics.DEFAULT);
    }
    Size input = input(rel);
    boolean sameColumns = rel.getRowType().getFieldCount() == input.distinct().size();
    return sameColumns ? input : input.withColumns(unknownColumns(rel)).withSeries(0);
  }

  public Size estimate(Values values) {
    return new Size(values.getTuples().size(), unknownColumns(values), SourceStatistics.DEFAULT);
  }

  public Size estimate(TableScan scan) {
    EventTable table = EventTable.of(scan).orElse(null);
    SourceStatistics source =
        statistics.of(table == null ? Util.last(scan.getTable().getQualifiedName()) : table.name());
    if (table instanceof MetricTable) {
      List<Cardinality> columns = List.of(Cardinality.even(source.series()), UNKNOWN, UNKNOWN);
      return new Size(source.rowsPerSecond(), columns, source).withSeries(source.series());
    }
    boolean isDeclared = source.origin() != SourceStatistics.Origin.DEFAULT;
    List<Cardinality> columns = new ArrayList<>();
    for (RelDataTypeField column : scan.getRowType().getFieldList()) {
      Cardinality given = isDeclared ? null : distinctValues(scan, column.getIndex());
      columns.add(given == null ? source.values(column.getName()) : given);
    }
    if (table == null) {
      return new Size(scan.getTable().getRowCount(), columns, source);
    }
    columns.set(table.timeColumn(), UNKNOWN);
    double rate = source.rowsPerSecond();
    return new Size(isDeclared ? rate : table.rowsPerSecond().orElse(rate), columns, source);
  }

  private @Nullable Cardinality distinctValues(TableScan scan, int column) {
    if (mq == null) {
      return null;
    } else if (RelMdUtil.areColumnsDefinitelyUnique(mq, scan, ImmutableBitSet.of(column))) {
      return UNKNOWN;
    }
    Double count = mq.getDistinctRowCount(scan, ImmutableBitSet.of(column), null);
    return count == null ? null : Cardinality.even(count);
  }

  public Size estimate(Filter filter) {
    Size size = computedOn(input(filter), List.of(filter.getCondition()));
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      size = Selectivity.narrowed(size, conjunct, selectivity(filter, conjunct));
    }
    return size;
  }

  /** Takes the metadata's word, unless that is only Calcite's guess. */
  private double selectivity(Filter filter, RexNode conjunct) {
    LabelMatcher matcher = LabelMatcher.of(conjunct).orElse(null);
    if (matcher != null) {
      return parameters.contains(matcher)
          ? Selectivity.parameterShare(input(filter).source(), matcher)
          : Selectivity.matcherShare(input(filter).source(), matcher);
    }
    Double share =
        mq == null ? null : mq.getSelectivity(Members.definition(filter.getInput()), conjunct);
    return share == null || share == RelMdUtil.guessSelectivity(conjunct)
        ? Selectivity.share(input(filter), conjunct)
        : share;
  }

  public Size estimate(Project project) {
    return computedOn(input(project), project.getProjects())
        .withColumns(columns(project, HORIZON_MILLIS / 1000.0));
  }

  /** Samples become rows of their own if a call reads their time or their value. */
  private static Size computedOn(Size input, List<RexNode> expressions) {
    boolean readsOnlyLabels =
        input.isSamples()
            && expressions.stream()
                .filter(RexCall.class::isInstance)
                .flatMap(call -> RelOptUtil.InputFinder.bits(call).asList().stream())
                .allMatch(column -> input.distinct().get(column).isBounded());
    return readsOnlyLabels ? input : input.withSeries(0);
  }

  private List<Cardinality> columns(Project project, double seconds) {
    Size input = input(project);
    return project.getProjects().stream()
        .map(it -> Selectivity.values(input, it, seconds))
        .toList();
  }

  public Size estimate(Sliced range) {
    return during(range.getInput(0), seconds(requireNonNull(range.slice())));
  }

  public Size estimate(Aggregate aggregate) {
    return input(aggregate)
        .groupedBy(aggregate.getGroupSet(), aggregate.getAggCallList().size())
        .withRowsPerState(1);
  }

  public Size estimate(SummaryAgg build) {
    return input(build).summarized(build.summary());
  }

  public Size estimate(SummaryTumblingWindowChain chain) {
    return states(chain, chain.boundariesOnly() ? 0.001 : seconds(chain));
  }

  public Size estimate(SummaryMerge merge) {
    MergedRange range = MergedRange.of(merge);
    if (range != null) {
      Size each = states(range.chain(), range.bucketSeconds());
      Bucketing buckets = merge.buckets();
      return buckets == null
          ? each
          : bucketed(each, buckets, range.seconds() / range.bucketSeconds());
    }
    List<Size> parts = Util.transform(merge.getInputs(), this::of);
    double states = parts.stream().mapToDouble(Size::rows).max().orElseThrow();
    double rows = parts.stream().mapToDouble(part -> part.rows() * part.rowsPerState()).sum();
    ImmutableBitSet keys = ImmutableBitSet.range(input(merge).distinct().size() - 1);
    return input(merge)
        .withRows(states)
        .withRowsPerState(states == 0 ? 0 : rows / states)
        .groupedBy(keys.except(merge.droppedKeys()), 1);
  }

  private static Size bucketed(Size each, Bucketing buckets, double count) {
    List<Cardinality> columns = new ArrayList<>();
    for (RexNode key : buckets.keys()) {
      columns.add(
          key instanceof RexInputRef column
              ? each.distinct().get(column.getIndex())
              : Cardinality.even(count));
    }
    columns.add(UNKNOWN);
    return each.withRows(each.rows() * count).withColumns(columns);
  }

  public Size estimate(Readout readout) {
    Size states = input(readout);
    if (!(readout.statistic() instanceof Statistic.TopK top)) {
      return states.withRowsPerState(1);
    }
    List<Cardinality> columns = new ArrayList<>(unknownColumns(readout));
    Collections.copy(columns, Util.skipLast(states.distinct()));
    double rows = states.rows() * Math.min(top.k(), states.rowsPerState());
    return new Size(rows, columns, states.source());
  }

  public Size estimate(Subquery subquery) {
    Size input = input(subquery);
    double steps = Math.max(1, (double) subquery.span().rangeMillis() / subquery.stepMillis());
    List<Cardinality> columns =
        CompositeList.of(input.distinct(), List.of(Cardinality.even(steps)));
    return new Size(input.rows() * steps, columns, input.source());
  }

  public Size estimate(PartitionedSort sort) {
    return limited(input(sort), input(sort).groups(sort.partition()), sort.limit());
  }

  public Size estimate(Sort sort) {
    return limited(input(sort), 1, sort.fetch);
  }

  private static Size limited(Size input, double partitions, @Nullable RexNode fetch) {
    Double limit = fetch instanceof RexLiteral literal ? literal.getValueAs(Double.class) : null;
    double most = limit == null ? input.rows() : Math.max(0, partitions * limit);
    return input.withRows(most < input.rows() ? most : input.rows()).withSeries(0);
  }

  public Size estimate(Union union) {
    double rows = union.getInputs().stream().mapToDouble(part -> of(part).rows()).sum();
    return input(union).withRows(rows).withSeries(0);
  }

  /** Most joins here match each row with at most one other. */
  public Size estimate(Join join) {
    Size left = input(join);
    Size right = of(join.getRight());
    if (!join.getJoinType().projectsRight()) {
      return left.withSeries(0);
    }
    double rows =
        join.getCondition().isAlwaysTrue()
            ? left.rows() * right.rows()
            : Math.max(left.rows(), right.rows());
    return new Size(rows, CompositeList.of(left.distinct(), right.distinct()), left.source());
  }

  /** Returns the size of the states of a chain's keys over some seconds of its stream. */
  Size states(SummaryTumblingWindowChain chain, double seconds) {
    return knownStates
        .row(chain)
        .computeIfAbsent(
            seconds, first -> during(chain.getInput(), seconds).summarized(chain.summary()));
  }

  /** Returns the size of some seconds of a stream, in which a bucket of time has few values. */
  Size during(RelNode stream, double seconds) {
    Size size = of(stream).withRows(of(stream).rows() * seconds);
    return Members.definition(stream) instanceof Project project
        ? size.withColumns(columns(project, seconds))
        : size;
  }

  /** Returns the width of a chain's windows. */
  static double seconds(WindowChain chain) {
    return chain.grid().widthMillis() / 1000.0;
  }

  /** Returns the seconds that a slice holds, on average if its length varies. */
  static double seconds(Slice slice) {
    Grid grid = slice.grid();
    return slice.isEdge() && grid != null
        ? grid.widthMillis() / 2000.0
        : bounded(slice.span().rangeMillis()) / 1000.0;
  }

  static long bounded(long millis) {
    return millis >= Span.FOREVER / 2 ? HORIZON_MILLIS : millis;
  }

  private static List<Cardinality> unknownColumns(RelNode rel) {
    return Collections.nCopies(rel.getRowType().getFieldCount(), UNKNOWN);
  }
}
