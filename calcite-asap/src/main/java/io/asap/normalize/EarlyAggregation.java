package io.asap.normalize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.asap.coverage.Expressions;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ImmutableIntList;

/**
 * Aggregates events before they are joined to a dimension, so that window states can serve them.
 *
 * <pre>
 *   Aggregate(city; COUNT)         Aggregate(city; SUM0)
 *     Join(store)           =&gt;       Join(store)
 *       events                         Aggregate(store; COUNT)
 *       stores                           events
 *                                      stores
 * </pre>
 *
 * <p>It applies to counts, sums, averages, minima and maxima of the events' columns, and not if an
 * expression could fail on a row that the join would have left out.
 */
final class EarlyAggregation {
  private static final Set<SqlKind> SPLITTABLE =
      EnumSet.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.MIN, SqlKind.MAX, SqlKind.AVG);

  private final Aggregate aggregate;
  private final Join join;
  private final RelBuilder builder;

  /** The aggregate's input columns, in terms of the join's. */
  private final List<RexNode> columns;

  /** The join's columns that come from the events. */
  private final ImmutableBitSet events;

  private final int side;

  /** What the early aggregate groups by, in terms of the join's columns. */
  private final List<RexNode> keys = new ArrayList<>();

  private EarlyAggregation(
      Aggregate aggregate, List<RexNode> columns, Join join, int side, RelBuilder builder) {
    this.aggregate = aggregate;
    this.columns = columns;
    this.join = join;
    this.side = side;
    this.builder = builder;
    int left = join.getLeft().getRowType().getFieldCount();
    events =
        side == 0
            ? ImmutableBitSet.range(left)
            : ImmutableBitSet.range(left, join.getRowType().getFieldCount());
  }

  static RelNode rewrite(RelNode node, RelBuilder builder) {
    if (!(node instanceof Aggregate aggregate) || !Aggregate.isSimple(aggregate)) {
      return node;
    }
    RelNode input = aggregate.getInput();
    List<RexNode> columns = Expressions.columnsOf(input);
    while (input instanceof Project project
        && !project.containsOver()
        && project.getProjects().stream().allMatch(RexUtil::isDeterministic)) {
      columns =
          columns.stream()
              .map(column -> Expressions.inline(column, project.getProjects()))
              .toList();
      input = project.getInput();
    }
    if (!(input instanceof LogicalJoin join)
        || !join.getJoinType().projectsRight()
        || !RexUtil.isDeterministic(join.getCondition())
        || hasEvents(join.getLeft()) == hasEvents(join.getRight())) {
      return node;
    }
    int side = hasEvents(join.getLeft()) ? 0 : 1;
    EarlyAggregation early = new EarlyAggregation(aggregate, columns, join, side, builder);
    boolean padded =
        side == 0
            ? join.getJoinType().generatesNullsOnLeft()
            : join.getJoinType().generatesNullsOnRight();
    return !padded
            && !aggregate.getAggCallList().isEmpty()
            && aggregate.getAggCallList().stream().allMatch(early::isSplittable)
        ? early.build()
        : node;
  }

  private static boolean hasEvents(RelNode rel) {
    return rel instanceof TableScan scan
        ? EventTable.of(scan).isPresent()
        : !(rel instanceof Aggregate)
            && rel.getInputs().stream().anyMatch(EarlyAggregation::hasEvents);
  }

  private boolean isSplittable(AggregateCall call) {
    return SPLITTABLE.contains(call.getAggregation().getKind())
        && !call.isDistinct()
        && call.distinctKeys == null
        && (call.getAggregation().getKind() != SqlKind.AVG
            || call.getType().getSqlTypeName() == SqlTypeName.DOUBLE)
        && call.getArgList().stream().map(columns::get).allMatch(this::isEarly)
        && (!call.hasFilter() || isEarly(columns.get(call.filterArg)));
  }

  private boolean isEarly(RexNode expression) {
    return events.contains(RelOptUtil.InputFinder.bits(expression))
        && Expressions.isStreamable(expression)
        && !Expressions.canFail(expression);
  }

  private RelNode build() {
    List<RexNode> groups = aggregate.getGroupSet().asList().stream().map(columns::get).toList();
    Stream.concat(Stream.of(join.getCondition()), groups.stream()).forEach(this::addKeys);
    if (keys.isEmpty()) {
      // An aggregate without keys has a row even if there are no events.
      return aggregate;
    }
    RelNode early = early();
    RelNode other = join.getInput(1 - side);
    int first = side == 0 ? 0 : other.getRowType().getFieldCount();
    int shift = side == 0 ? early.getRowType().getFieldCount() - events.cardinality() : 0;
    RexShuttle moved =
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return keys.contains(column)
                ? key(column)
                : new RexInputRef(column.getIndex() + shift, column.getType());
          }

          @Override
          public RexNode visitCall(RexCall call) {
            return keys.contains(call) ? key(call) : super.visitCall(call);
          }

          private RexNode key(RexNode key) {
            return new RexInputRef(first + keys.indexOf(key), key.getType());
          }
        };
    RelNode joined =
        LogicalJoin.create(
            side == 0 ? early : other,
            side == 0 ? other : early,
            List.of(),
            join.getCondition().accept(moved),
            Set.of(),
            join.getJoinType());
    List<RexNode> partials =
        Expressions.columnsOf(joined)
            .subList(first + keys.size(), first + early.getRowType().getFieldCount());
    return late(joined, moved.visitList(groups), partials);
  }

  /** Adds the largest parts of an expression that the events alone give. */
  private void addKeys(RexNode expression) {
    if (isEarly(expression)) {
      if (!keys.contains(expression) && !RelOptUtil.InputFinder.bits(expression).isEmpty()) {
        keys.add(expression);
      }
    } else if (expression instanceof RexCall call) {
      call.getOperands().forEach(this::addKeys);
    } else {
      RelOptUtil.InputFinder.bits(expression)
          .intersect(events)
          .forEachInt(column -> addKeys(builder.getRexBuilder().makeInputRef(join, column)));
    }
  }

  /** Returns the keys, then a partial result of each measure: for an average, a sum and a count. */
  private RelNode early() {
    List<RexNode> inputs = new ArrayList<>(keys);
    List<Measure> measures = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
      int filter =
          call.hasFilter() ? append(inputs, List.of(columns.get(call.filterArg))).get(0) : -1;
      if (call.getAggregation().getKind() == SqlKind.AVG) {
        RexNode value = builder.getRexBuilder().ensureType(call.getType(), arguments.get(0), true);
        List<Integer> values = append(inputs, List.of(value));
        measures.add(new Measure(SqlStdOperatorTable.SUM, values, filter));
        measures.add(new Measure(SqlStdOperatorTable.COUNT, values, filter));
      } else {
        measures.add(new Measure(call.getAggregation(), append(inputs, arguments), filter));
      }
    }
    RelNode rows = Expressions.project(join.getInput(side), RexUtil.shift(inputs, -events.nth(0)));
    return rewrite(aggregate(rows, keys.size(), measures), builder);
  }

  private RelNode late(RelNode joined, List<RexNode> groups, List<RexNode> partials) {
    List<Measure> measures = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      List<SqlAggFunction> functions =
          switch (call.getAggregation().getKind()) {
            case AVG -> List.of(SqlStdOperatorTable.SUM, SqlStdOperatorTable.SUM0);
            case COUNT -> List.of(SqlStdOperatorTable.SUM0);
            default -> List.of(call.getAggregation());
          };
      for (SqlAggFunction function : functions) {
        measures.add(new Measure(function, List.of(groups.size() + measures.size()), -1));
      }
    }
    RelNode rows =
        Expressions.project(joined, ImmutableList.copyOf(Iterables.concat(groups, partials)));
    Iterator<RexNode> totals =
        builder.push(aggregate(rows, groups.size(), measures)).fields().iterator();
    List<RexNode> results = Lists.newArrayList(Iterators.limit(totals, groups.size()));
    for (AggregateCall call : aggregate.getAggCallList()) {
      // A sum is NULL wherever its count is 0.
      results.add(
          call.getAggregation().getKind() == SqlKind.AVG
              ? builder.call(
                  SqlStdOperatorTable.DIVIDE,
                  totals.next(),
                  builder.cast(totals.next(), SqlTypeName.DOUBLE))
              : totals.next());
    }
    return builder.project(results).convert(aggregate.getRowType(), true).build();
  }

  private record Measure(SqlAggFunction function, List<Integer> arguments, int filter) {}

  private static RelNode aggregate(RelNode rows, int keys, List<Measure> measures) {
    List<AggregateCall> calls =
        measures.stream()
            .map(
                measure ->
                    AggregateCall.create(
                        measure.function,
                        false,
                        false,
                        false,
                        List.of(),
                        measure.arguments,
                        measure.filter,
                        null,
                        RelCollations.EMPTY,
                        keys == 0,
                        rows,
                        null,
                        null))
            .toList();
    return LogicalAggregate.create(rows, List.of(), ImmutableBitSet.range(keys), null, calls);
  }

  /** Adds expressions to a list, and returns their positions. */
  private static List<Integer> append(List<RexNode> list, List<RexNode> more) {
    list.addAll(more);
    return ImmutableIntList.range(list.size() - more.size(), list.size());
  }
}
