package io.asap.export.sql;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Expressions;
import io.asap.normalize.Rewrites;
import io.asap.normalize.TimeWindows;
import io.asap.rel.TimeRange;
import io.asap.rollup.RollUpRewriter;
import io.asap.sql.SqlInspection;
import io.asap.workload.EventTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.TimestampString;

/**
 * Shapes that a roll-up serves and that the planner has no windows for. It plans a stand-in that
 * needs the same roll-up. What is rewritten is always the statement itself.
 */
final class StandIns {
  private static final long OPEN_RANGE_MILLIS = Duration.ofDays(30).toMillis();

  private StandIns() {}

  static RelNode forPlanner(RelNode query) {
    return Rewrites.bottomUp(query, StandIns::of);
  }

  private static RelNode of(RelNode rel) {
    if (rel instanceof TableScan scan
        && EventTable.of(scan).filter(it -> !(it instanceof BaseTable)).isPresent()) {
      // A database reads a file's table where it lies, and need not keep its rows as a stream's.
      return SqlPrinter.named(scan, scan.getTable().getQualifiedName());
    }
    return rel instanceof Aggregate aggregate
        ? counted(aggregate)
        : rel instanceof Filter filter ? ended(filter) : rel;
  }

  /** Only a measure has a state, so {@code SELECT DISTINCT} is planned as a count of each key. */
  private static RelNode counted(Aggregate keys) {
    if (!keys.getAggCallList().isEmpty() || !RollUpRewriter.isOfRange(keys)) {
      return keys;
    }
    RelBuilder builder = Rewrites.BUILDERS.create(keys.getCluster(), null).push(keys.getInput());
    return builder
        .aggregate(builder.groupKey(keys.getGroupSet()), builder.count())
        .filter(builder.greaterThan(builder.field(keys.getGroupCount()), builder.literal(0)))
        .project(builder.fields(ImmutableBitSet.range(keys.getGroupCount())))
        .build();
  }

  /** A range from a fixed time until now has no length, and is planned as its first month. */
  private static RelNode ended(Filter filter) {
    BaseTable table =
        filter.getInput() instanceof TableScan scan
            ? scan.getTable().unwrap(BaseTable.class)
            : null;
    if (table == null
        || SqlInspection.nodes(TimeWindows.rewrite(filter, Rewrites.Horizon.EVALUATION_TIME))
            .anyMatch(rel -> rel instanceof TimeRange range && range.slice().span().isBounded())) {
      return filter;
    }
    RexBuilder rex = filter.getCluster().getRexBuilder();
    RexNode time = RexInputRef.of(table.timeColumn(), filter.getRowType());
    List<RexNode> conjuncts = new ArrayList<>();
    boolean isEnded = false;
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      if (!(conjunct instanceof RexCall bound
          && bound.isA(SqlKind.ORDER_COMPARISON)
          && RexUtil.removeCast(bound.operands.get(0)).equals(time))) {
        conjuncts.add(conjunct);
      } else if (bound.operands.get(1) instanceof RexLiteral start
          && !start.isNull()
          && bound.isA(Set.of(SqlKind.GREATER_THAN, SqlKind.GREATER_THAN_OR_EQUAL))) {
        isEnded = true;
        conjuncts.add(bound);
        conjuncts.add(
            rex.makeCall(
                SqlStdOperatorTable.LESS_THAN,
                time,
                rex.makeTimestampLiteral(
                    TimestampString.fromMillisSinceEpoch(
                        requireNonNull(start.getValueAs(Long.class)) + OPEN_RANGE_MILLIS),
                    3)));
      }
    }
    return isEnded ? Expressions.filter(filter.getInput(), conjuncts) : filter;
  }
}
