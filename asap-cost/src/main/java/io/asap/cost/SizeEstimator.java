package io.asap.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.asap.cost.Cardinality.UNKNOWN;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.coverage.LabelCondition;
import io.asap.function.Statistic;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.series.MetricTable;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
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
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Predicts the size of each operator's result. All candidates of a group share one estimate. */
final class SizeEstimator {
  /** A span with no start is priced as if it held this much. */
  static final long HORIZON_MILLIS = Duration.ofDays(30).toMillis();

  private final Statistics statistics;
  private final Set<LabelCondition> parameters;
  private final IdentityHashMap<RelNode, Size> inputs = new IdentityHashMap<>();

  SizeEstimator(Statistics statistics, List<Query> queries) {
    this.statistics = statistics;
    this.parameters =
        queries.stream()
            .flatMap(query -> query.varying().stream())
            .flatMap(condition -> LabelCondition.of(condition).stream())
            .collect(toImmutableSet());
  }

  /** Returns the size of an operator's first input. */
  Size input(RelNode rel) {
    return shared(rel.getInput(0));
  }

  /** Returns the size of a group, or of an operator that several may read. */
  Size shared(RelNode rel) {
    Size size = inputs.get(rel);
    if (size == null) {
      size = of(Members.definition(rel));
      inputs.put(rel, size);
    }
    return size;
  }

  Size of(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return scan(scan);
    } else if (rel.getInputs().isEmpty()) {
      double rows = rel instanceof Values values ? values.getTuples().size() : 1;
      return new Size(rows, unknownColumns(rel), SourceStatistics.DEFAULT, false);
    }
    Size input = input(rel);
    if (rel instanceof Filter filter) {
      return Selectivity.filter(transformed(rel), filter.getCondition(), parameters);
    } else if (rel instanceof Project project) {
      return transformed(rel)
          .withColumns(
              project.getProjects().stream()
                  .map(column -> Selectivity.values(input, column, HORIZON_MILLIS / 1000.0))
                  .toList());
    } else if (rel instanceof TimeRange || rel instanceof RawDataMerge) {
      return during(rel.getInput(0), seconds(requireNonNull(((Sliced) rel).slice())));
    } else if (rel instanceof Aggregate aggregate) {
      return input
          .groupedBy(aggregate.getGroupSet(), aggregate.getAggCallList().size())
          .withRowsPerState(1);
    } else if (rel instanceof SummaryAgg build) {
      return input.summarized(build.summary());
    } else if (rel instanceof SummaryTumblingWindowChain chain) {
      return states(chain, chain.boundariesOnly() ? 0.001 : chain.grid().widthMillis() / 1000.0);
    } else if (rel instanceof SummaryMerge merge) {
      return merge(merge, input);
    } else if (rel instanceof Readout readout
        && readout.statistic() instanceof Statistic.TopK top) {
      List<Cardinality> columns = new ArrayList<>(unknownColumns(rel));
      Collections.copy(columns, Util.skipLast(input.distinct()));
      return input
          .withRows(input.rows() * Math.min(top.k(), input.rowsPerState()))
          .withColumns(columns)
          .withRowsPerState(1);
    } else if (rel instanceof Readout) {
      return input.withRowsPerState(1);
    } else if (rel instanceof Join join) {
      return join(join, input, shared(join.getRight()));
    } else if (rel instanceof Subquery subquery) {
      double steps = Math.max(1, (double) subquery.span().rangeMillis() / subquery.stepMillis());
      List<Cardinality> columns =
          ImmutableList.<Cardinality>builder()
              .addAll(input.distinct())
              .add(Cardinality.even(steps))
              .build();
      return input.withRows(input.rows() * steps).withColumns(columns).asRows();
    } else if (rel instanceof PartitionedSort sort && sort.limit() instanceof RexLiteral limit) {
      return limited(input, input.groups(sort.partition()), limit);
    } else if (rel instanceof Sort sort && sort.fetch instanceof RexLiteral limit) {
      return limited(input, 1, limit);
    } else if (rel instanceof Union) {
      return input
          .withRows(rel.getInputs().stream().mapToDouble(part -> shared(part).rows()).sum())
          .asRows();
    }
    boolean sameColumns = rel.getRowType().getFieldCount() == input.distinct().size();
    return sameColumns ? input : input.withColumns(unknownColumns(rel)).asRows();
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
    Size size = shared(stream);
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

  private Size scan(TableScan scan) {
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
    List<Cardinality> distinct =
        new ArrayList<>(scan.getRowType().getFieldNames().stream().map(source::values).toList());
    if (table != null) {
      distinct.set(table.timeColumn(), UNKNOWN);
    }
    return new Size(
        table == null ? scan.getTable().getRowCount() : source.rowsPerSecond(),
        distinct,
        source,
        false);
  }

  private Size merge(SummaryMerge merge, Size first) {
    Slice slice = merge.slice();
    if (slice != null
        && WindowChain.of(merge.getInput(0)).orElse(null)
            instanceof SummaryTumblingWindowChain chain) {
      return states(chain, seconds(slice));
    }
    List<Size> parts = merge.getInputs().stream().map(this::shared).toList();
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
  private static Size join(Join join, Size left, Size right) {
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

  private static Size limited(Size input, double partitions, RexLiteral limit) {
    double most = partitions * Objects.requireNonNullElse(limit.getValueAs(Double.class), 0.0);
    return (most < input.rows() ? input.withRows(Math.max(0, most)) : input).asRows();
  }

  private static List<Cardinality> unknownColumns(RelNode rel) {
    return Collections.nCopies(rel.getRowType().getFieldCount(), UNKNOWN);
  }
}
