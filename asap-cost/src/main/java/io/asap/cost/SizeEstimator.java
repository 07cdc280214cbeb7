package io.asap.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.asap.cost.Cardinality.UNKNOWN;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.function.AsapRexBuilder;
import io.asap.function.BucketGrids;
import io.asap.function.Statistic;
import io.asap.rel.Bucketing;
import io.asap.rel.Members;
import io.asap.rel.OpaqueOperator;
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
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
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
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Predicts the size of each operator's result. All candidates of a group share one estimate. */
public final class SizeEstimator implements ReflectiveVisitor {
  /** A span with no start is priced as if it held this much. */
  static final long HORIZON_MILLIS = Duration.ofDays(30).toMillis();

  private final Statistics statistics;
  private final Set<LabelMatcher> parameters;
  private final IdentityHashMap<RelNode, Size> known = new IdentityHashMap<>();

  private final ReflectUtil.MethodDispatcher<Size> dispatcher =
      ReflectUtil.createMethodDispatcher(Size.class, this, "estimate", RelNode.class);

  /** Null if there is nothing to ask: all that ASAP's front ends know is in the statistics. */
  private final @Nullable RelMetadataQuery mq;

  static SizeEstimator of(Statistics statistics, Workload workload) {
    boolean isOwn =
        workload.queries().stream()
            .allMatch(query -> query.rel().getCluster().getRexBuilder() instanceof AsapRexBuilder);
    return new SizeEstimator(
        statistics,
        workload.queries(),
        sizes -> isOwn ? null : new CostMetadataQuery(workload.metadataProvider(), sizes));
  }

  SizeEstimator(
      Statistics statistics,
      List<Query> queries,
      Function<SizeEstimator, @Nullable RelMetadataQuery> metadata) {
    this.statistics = statistics;
    this.parameters =
        queries.stream()
            .flatMap(query -> query.varying().stream())
            .flatMap(condition -> LabelMatcher.of(condition).stream())
            .collect(toImmutableSet());
    this.mq = metadata.apply(this);
  }

  /** Returns the size of an operator's first input. */
  Size input(RelNode rel) {
    return of(rel.getInput(0));
  }

  /** Returns the size of a group or an operator. */
  Size of(RelNode rel) {
    Size size = known.get(rel);
    if (size == null) {
      size = counted(Members.definition(rel));
      known.put(rel, size);
    }
    return size;
  }

  /** Returns an operator's size, with the row count that the metadata gives it. */
  private Size counted(RelNode rel) {
    Size own = own(rel);
    if (mq == null || ResultKind.of(rel) != ResultKind.ROWS) {
      return own;
    }
    // Calcite rounds a count up to one row.
    Double rows = mq.getRowCount(OpaqueOperator.unwrap(rel));
    return rows == null || rows == Math.max(1, own.rows()) ? own : own.withRows(rows);
  }

  /** Returns ASAP's own estimate, by the most specific of the methods below. */
  Size own(RelNode rel) {
    return dispatcher.invoke(rel);
  }

  public Size estimate(RelNode rel) {
    if (rel.getInputs().isEmpty()) {
      return new Size(1, unknownColumns(rel), SourceStatistics.DEFAULT, false);
    }
    Size input = input(rel);
    boolean sameColumns = rel.getRowType().getFieldCount() == input.distinct().size();
    return sameColumns ? input : input.withColumns(unknownColumns(rel)).asRows();
  }

  public Size estimate(Values values) {
    return new Size(
        values.getTuples().size(), unknownColumns(values), SourceStatistics.DEFAULT, false);
  }

  public Size estimate(Filter filter) {
    return Selectivity.filter(
        transformed(filter),
        filter.getCondition(),
        parameters,
        conjunct -> selectivity(filter, conjunct));
  }

  public Size estimate(Project project) {
    return transformed(project)
        .withColumns(
            project.getProjects().stream()
                .map(column -> Selectivity.values(input(project), column, HORIZON_MILLIS / 1000.0))
                .toList());
  }

  public Size estimate(TimeRange range) {
    return during(range.getInput(), seconds(range.slice()));
  }

  public Size estimate(RawDataMerge merge) {
    return during(merge.getInput(), seconds(merge.slice()));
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
    return states(chain, chain.boundariesOnly() ? 0.001 : chain.grid().widthMillis() / 1000.0);
  }

  public Size estimate(Readout readout) {
    Size states = input(readout);
    if (!(readout.statistic() instanceof Statistic.TopK top)) {
      return states.withRowsPerState(1);
    }
    List<Cardinality> columns = new ArrayList<>(unknownColumns(readout));
    Collections.copy(columns, Util.skipLast(states.distinct()));
    return states
        .withRows(states.rows() * Math.min(top.k(), states.rowsPerState()))
        .withColumns(columns)
        .withRowsPerState(1);
  }

  public Size estimate(Subquery subquery) {
    Size input = input(subquery);
    double steps = Math.max(1, (double) subquery.span().rangeMillis() / subquery.stepMillis());
    List<Cardinality> columns =
        Stream.concat(input.distinct().stream(), Stream.of(Cardinality.even(steps))).toList();
    return input.withRows(input.rows() * steps).withColumns(columns).asRows();
  }

  public Size estimate(PartitionedSort sort) {
    return limited(input(sort), input(sort).groups(sort.partition()), sort.limit());
  }

  public Size estimate(Sort sort) {
    return limited(input(sort), 1, sort.fetch);
  }

  public Size estimate(Union union) {
    return input(union)
        .withRows(union.getInputs().stream().mapToDouble(part -> of(part).rows()).sum())
        .asRows();
  }

  public Size estimate(TableScan scan) {
    EventTable table = EventTable.of(scan).orElse(null);
    SourceStatistics source =
        statistics.of(table == null ? Util.last(scan.getTable().getQualifiedName()) : table.name());
    if (table instanceof MetricTable) {
      return new Size(
          source.rowsPerSecond(),
          List.of(Cardinality.even(source.series()), UNKNOWN, UNKNOWN),
          source,
          true);
    }
    boolean isDeclared = source.origin() != SourceStatistics.Origin.DEFAULT;
    List<Cardinality> distinct = new ArrayList<>();
    for (RelDataTypeField column : scan.getRowType().getFieldList()) {
      boolean isTime = table != null && column.getIndex() == table.timeColumn();
      Cardinality known =
          isTime ? UNKNOWN : isDeclared ? null : distinctValues(scan, column.getIndex());
      distinct.add(known == null ? source.values(column.getName()) : known);
    }
    double rows =
        table == null
            ? scan.getTable().getRowCount()
            : isDeclared
                ? source.rowsPerSecond()
                : table.rowsPerSecond().orElse(source.rowsPerSecond());
    return new Size(rows, distinct, source, false);
  }

  /** Returns how many seconds of its range one state of a merge by bucket holds. */
  static double bucketSeconds(SummaryMerge merge) {
    int time = merge.getInput(0).getRowType().getFieldCount() - 1;
    return requireNonNull(merge.buckets()).keys().stream()
        .flatMap(key -> BucketGrids.lengthMillis(key, time).stream())
        .mapToDouble(millis -> millis / 1000.0)
        .reduce(seconds(requireNonNull(merge.slice())), Math::min);
  }

  private Size bucketed(SummaryMerge merge, Bucketing buckets) {
    Size each = states(chainOf(merge), bucketSeconds(merge));
    double count = seconds(requireNonNull(merge.slice())) / bucketSeconds(merge);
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

  public Size estimate(SummaryMerge merge) {
    Slice slice = merge.slice();
    if (slice != null
        && WindowChain.of(merge.getInput(0)).orElse(null)
            instanceof SummaryTumblingWindowChain chain) {
      Bucketing buckets = merge.buckets();
      return buckets == null ? states(chain, seconds(slice)) : bucketed(merge, buckets);
    }
    Size first = input(merge);
    List<Size> parts = merge.getInputs().stream().map(this::of).toList();
    double states = parts.stream().mapToDouble(Size::rows).max().orElseThrow();
    double rows = parts.stream().mapToDouble(part -> part.rows() * part.rowsPerState()).sum();
    ImmutableBitSet keys =
        ImmutableBitSet.range(first.distinct().size() - 1).except(merge.droppedKeys());
    return first
        .withRows(states)
        .withRowsPerState(states == 0 ? 0 : rows / states)
        .groupedBy(keys, 1);
  }

  /** Most joins here match each row with at most one other. */
  public Size estimate(Join join) {
    Size left = input(join);
    Size right = of(join.getRight());
    if (!join.getJoinType().projectsRight()) {
      return left.asRows();
    }
    double rows =
        join.getCondition().isAlwaysTrue()
            ? left.rows() * right.rows()
            : Math.max(left.rows(), right.rows());
    return left.withRows(rows)
        .withColumns(ImmutableList.copyOf(Iterables.concat(left.distinct(), right.distinct())))
        .asRows();
  }

  /** Returns a filter's or a projection's input. To compute on time or value, it takes rows. */
  Size transformed(RelNode rel) {
    Size input = input(rel);
    List<RexNode> expressions =
        rel instanceof Project project
            ? project.getProjects()
            : List.of(((Filter) rel).getCondition());
    boolean keepsRuns =
        input.isSamples()
            && expressions.stream()
                .filter(RexCall.class::isInstance)
                .flatMap(call -> RelOptUtil.InputFinder.bits(call).asList().stream())
                .allMatch(column -> input.distinct().get(column).isBounded());
    return keepsRuns ? input : input.asRows();
  }

  /** Returns the size of the states of a chain's keys over some seconds of its stream. */
  Size states(SummaryTumblingWindowChain chain, double seconds) {
    return during(chain.getInput(), seconds).summarized(chain.summary());
  }

  /** Returns the size of the states of half the range of a merge of windows. */
  Size half(SummaryMerge merge) {
    return states(chainOf(merge), seconds(requireNonNull(merge.slice())) / 2);
  }

  static SummaryTumblingWindowChain chainOf(SummaryMerge merge) {
    return (SummaryTumblingWindowChain) WindowChain.of(merge.getInput(0)).orElseThrow();
  }

  /** Returns the size of some seconds of a stream, in which a bucket of time has few values. */
  Size during(RelNode stream, double seconds) {
    Size size = of(stream);
    List<Cardinality> distinct = new ArrayList<>(size.distinct());
    if (Members.definition(stream) instanceof Project project) {
      for (int i = 0; i < distinct.size(); i++) {
        distinct.set(i, Selectivity.values(input(project), project.getProjects().get(i), seconds));
      }
    }
    return size.withRows(size.rows() * seconds).withColumns(distinct);
  }

  /** Returns the seconds that a slice holds, on average if its length varies. */
  static double seconds(Slice slice) {
    Grid grid = slice.grid();
    boolean isEdge = slice.part() == Slice.Part.HEAD || slice.part() == Slice.Part.TAIL;
    return isEdge && grid != null
        ? grid.widthMillis() / 2000.0
        : bounded(slice.span().rangeMillis()) / 1000.0;
  }

  static long bounded(long millis) {
    return millis >= Span.FOREVER / 2 ? HORIZON_MILLIS : millis;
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

  /** Returns the share of rows that the metadata says pass, unless that is only Calcite's guess. */
  private @Nullable Double selectivity(Filter filter, RexNode conjunct) {
    Double share =
        mq == null ? null : mq.getSelectivity(Members.definition(filter.getInput()), conjunct);
    return share == null || share == RelMdUtil.guessSelectivity(conjunct) ? null : share;
  }

  private static Size limited(Size input, double partitions, @Nullable RexNode fetch) {
    if (!(fetch instanceof RexLiteral limit)) {
      return input;
    }
    double most = partitions * Objects.requireNonNullElse(limit.getValueAs(Double.class), 0.0);
    return (most < input.rows() ? input.withRows(Math.max(0, most)) : input).asRows();
  }

  private static List<Cardinality> unknownColumns(RelNode rel) {
    return Collections.nCopies(rel.getRowType().getFieldCount(), UNKNOWN);
  }
}
