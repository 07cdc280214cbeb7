package io.asap.normalize;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.asap.coverage.Aggregation;
import io.asap.coverage.Expressions;
import io.asap.function.Statistic;
import io.asap.function.TimeBuckets;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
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
import org.apache.calcite.util.Util;

/**
 * Aggregates events before they are joined to a dimension, so that window states can serve them.
 *
 * <pre>
 *   Aggregate(city; COUNT)         Aggregate(city; SUM)
 *     Join(store)           =&gt;       Join(store)
 *       events                         Aggregate(store; COUNT)
 *       stores                           events
 *                                      stores
 * </pre>
 *
 * <p>It applies to counts, sums, averages, minima and maxima of the events' columns, and to
 * distinct counts of any. It does not if an expression could fail on a row that the join would have
 * left out.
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

  /** The conditions between the aggregate and the join, in terms of the join's columns. */
  private final List<RexNode> conditions;

  /** What the early aggregate groups by, in terms of the join's columns. */
  private final List<RexNode> keys = new ArrayList<>();

  private EarlyAggregation(
      Aggregate aggregate,
      List<RexNode> columns,
      List<RexNode> conditions,
      Join join,
      int side,
      RelBuilder builder) {
    this.conditions = conditions;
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
    List<RexNode> conditions = new ArrayList<>();
    while (true) {
      if (input instanceof Filter filter && RexUtil.isDeterministic(filter.getCondition())) {
        conditions.add(0, filter.getCondition());
      } else if (input instanceof Project project && Expressions.isRowWise(project)) {
        columns =
            columns.stream()
                .map(column -> Expressions.inline(column, project.getProjects()))
                .toList();
        conditions.replaceAll(condition -> Expressions.inline(condition, project.getProjects()));
      } else {
        break;
      }
      input = input.getInput(0);
    }
    if (!(input instanceof LogicalJoin join)
        || (!join.getJoinType().projectsRight() && hasEvents(join.getRight()))
        || !RexUtil.isDeterministic(join.getCondition())
        || hasEvents(join.getLeft()) == hasEvents(join.getRight())) {
      return node;
    }
    int side = hasEvents(join.getLeft()) ? 0 : 1;
    EarlyAggregation early =
        new EarlyAggregation(aggregate, columns, conditions, join, side, builder);
    boolean padded =
        side == 0
            ? join.getJoinType().generatesNullsOnLeft()
            : join.getJoinType().generatesNullsOnRight();
    return !padded
            && !aggregate.getAggCallList().isEmpty()
            && aggregate.getAggCallList().stream()
                .allMatch(call -> early.isSplittable(call) || isOfDistinctValues(call))
        ? early.build()
        : node;
  }

  static boolean hasEvents(RelNode rel) {
    return rel instanceof TableScan scan
        ? EventTable.of(scan).isPresent()
        : !(rel instanceof Aggregate)
            && rel.getInputs().stream().anyMatch(EarlyAggregation::hasEvents);
  }

  private boolean isSplittable(AggregateCall call) {
    return (SPLITTABLE.contains(call.getAggregation().getKind())
            || Statistic.of(call.withFilter(-1)).equals(Optional.of(Statistic.Outermost.GREATEST)))
        && !call.isDistinct()
        && call.distinctKeys == null
        && (call.getAggregation().getKind() != SqlKind.AVG
            || call.getType().getSqlTypeName() == SqlTypeName.DOUBLE)
        && call.getArgList().stream().map(columns::get).allMatch(this::isEarly);
  }

  /**
   * Such a measure is taken after the join, of arguments that are among the keys. An estimate is
   * not.
   */
  private static boolean isOfDistinctValues(AggregateCall call) {
    return call.isDistinct()
        && !call.isApproximate()
        && call.getAggregation().getKind() == SqlKind.COUNT;
  }

  private boolean hasLateFilter(AggregateCall call) {
    return call.hasFilter() && (call.isDistinct() || !isEarly(columns.get(call.filterArg)));
  }

  private boolean isEarly(RexNode expression) {
    return events.contains(RelOptUtil.InputFinder.bits(expression))
        && Expressions.isStreamable(expression)
        && !Expressions.canFail(expression);
  }

  private RelNode build() {
    List<RexNode> groups = aggregate.getGroupSet().asList().stream().map(columns::get).toList();
    Iterables.concat(List.of(join.getCondition()), groups, conditions).forEach(this::addKeys);
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (call.isDistinct()) {
        call.getArgList().forEach(argument -> addKeys(columns.get(argument)));
      }
      if (hasLateFilter(call)) {
        addKeys(columns.get(call.filterArg));
      }
    }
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
    return late(
        builder.push(joined).filter(moved.visitList(conditions)).build(),
        moved.visitList(groups),
        partials.iterator(),
        column -> columns.get(column).accept(moved));
  }

  /** Adds the largest parts of an expression that the events alone give. */
  private void addKeys(RexNode expression) {
    if (isEarly(expression) || isBucket(expression)) {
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

  /**
   * Its width may be known only when the statement runs. The time itself would be a key of each
   * row.
   */
  private boolean isBucket(RexNode expression) {
    return expression instanceof RexCall call
        && call.op.equals(TimeBuckets.WINDOW_START)
        && isEarly(call.operands.get(0))
        && RelOptUtil.InputFinder.bits(Util.skip(call.operands), null).isEmpty();
  }

  /** Returns the keys, then a partial result of each measure: for an average, a sum and a count. */
  private RelNode early() {
    List<RexNode> inputs = new ArrayList<>(keys);
    List<Measure> measures = new ArrayList<>();
    for (AggregateCall call :
        Iterables.filter(aggregate.getAggCallList(), call -> !call.isDistinct())) {
      List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
      int filter =
          call.hasFilter() && !hasLateFilter(call)
              ? append(inputs, List.of(columns.get(call.filterArg))).get(0)
              : -1;
      if (call.getAggregation().getKind() == SqlKind.AVG) {
        RexNode value = builder.getRexBuilder().ensureType(call.getType(), arguments.get(0), true);
        List<Integer> values = append(inputs, List.of(value));
        measures.add(new Measure(SqlStdOperatorTable.SUM, values, filter));
        measures.add(new Measure(SqlStdOperatorTable.COUNT, values, filter));
      } else {
        measures.add(new Measure(call.getAggregation(), append(inputs, arguments), filter));
      }
    }
    if (measures.isEmpty()) {
      // Only a measure has a state.
      measures.add(new Measure(SqlStdOperatorTable.COUNT, List.of(), -1));
    }
    RelNode rows = Expressions.project(join.getInput(side), RexUtil.shift(inputs, -events.nth(0)));
    return rewrite(aggregate(rows, keys.size(), measures), builder);
  }

  private RelNode late(
      RelNode joined,
      List<RexNode> groups,
      Iterator<RexNode> partials,
      Function<Integer, RexNode> moved) {
    List<RexNode> inputs = new ArrayList<>(groups);
    List<Measure> measures = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      int filter =
          hasLateFilter(call) ? append(inputs, List.of(moved.apply(call.filterArg))).get(0) : -1;
      if (call.isDistinct()) {
        measures.add(
            new Measure(
                call.getAggregation(),
                append(inputs, call.getArgList().stream().map(moved).toList()),
                filter,
                true));
        continue;
      }
      List<SqlAggFunction> functions =
          switch (call.getAggregation().getKind()) {
            case AVG -> List.of(SqlStdOperatorTable.SUM, SqlStdOperatorTable.SUM);
            case COUNT -> List.of(SqlStdOperatorTable.SUM);
            default -> List.of(call.getAggregation());
          };
      for (SqlAggFunction function : functions) {
        measures.add(new Measure(function, append(inputs, List.of(partials.next())), filter));
      }
    }
    RelNode rows = Expressions.project(joined, inputs);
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
              : call.getAggregation().getKind() == SqlKind.COUNT && !call.isDistinct()
                  ? builder.call(SqlStdOperatorTable.COALESCE, totals.next(), builder.literal(0L))
                  : totals.next());
    }
    return builder.project(results).convert(aggregate.getRowType(), true).build();
  }

  private record Measure(
      SqlAggFunction function, List<Integer> arguments, int filter, boolean isDistinct) {
    Measure(SqlAggFunction function, List<Integer> arguments, int filter) {
      this(function, arguments, filter, false);
    }
  }

  private static RelNode aggregate(RelNode rows, int keys, List<Measure> measures) {
    List<AggregateCall> calls =
        measures.stream()
            .map(
                measure ->
                    Aggregation.call(
                            measure.function, measure.arguments, measure.filter, rows, keys)
                        .withDistinct(measure.isDistinct))
            .toList();
    return LogicalAggregate.create(rows, List.of(), ImmutableBitSet.range(keys), null, calls);
  }

  /** Adds expressions to a list, and returns their positions. */
  private static List<Integer> append(List<RexNode> list, List<RexNode> more) {
    list.addAll(more);
    return ImmutableIntList.range(list.size() - more.size(), list.size());
  }
}
