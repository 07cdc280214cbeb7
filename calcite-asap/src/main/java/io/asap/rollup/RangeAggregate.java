package io.asap.rollup;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.Expressions;
import io.asap.function.TimeBuckets;
import io.asap.normalize.Rewrites;
import io.asap.normalize.TimeWindows;
import io.asap.rel.TimeRange;
import io.asap.workload.EventTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * An aggregate over some times of an event table, taken apart. Every expression is over the scan.
 * The bounds stay as the query has them, so they hold for times of any precision and for
 * parameters.
 *
 * @param bounds comparisons of the time, on the left, with something that reads no column
 * @param conditions all the others
 */
record RangeAggregate(
    TableScan scan,
    List<RexNode> keys,
    List<RowMeasure> measures,
    List<RexCall> bounds,
    List<RexNode> conditions) {
  static final Set<SqlKind> LOWER = Set.of(SqlKind.GREATER_THAN, SqlKind.GREATER_THAN_OR_EQUAL);
  static final Set<SqlKind> UPPER = Set.of(SqlKind.LESS_THAN, SqlKind.LESS_THAN_OR_EQUAL);

  /** What a range is taken to be if only a request can tell. */
  private static final long USUAL_RANGE_MILLIS = Duration.ofDays(1).toMillis();

  static Optional<RangeAggregate> of(Aggregate aggregate) {
    RelNode input = aggregate.getInput();
    List<RexNode> columns = new ArrayList<>(Expressions.columnsOf(input));
    List<RexNode> conjuncts = new ArrayList<>();
    for (; input instanceof Filter || input instanceof Project; input = input.getInput(0)) {
      if (input instanceof Filter filter) {
        conjuncts.addAll(0, RelOptUtil.conjunctions(filter.getCondition()));
      } else if (input instanceof Project project) {
        columns.replaceAll(column -> Expressions.inline(column, project.getProjects()));
        conjuncts.replaceAll(conjunct -> Expressions.inline(conjunct, project.getProjects()));
      }
    }
    List<RexNode> all = Expressions.concat(columns, conjuncts);
    if (!(input instanceof TableScan scan)
        || EventTable.of(scan).isEmpty()
        || !Aggregate.isSimple(aggregate)
        || RexOver.containsOver(all, null)
        || !all.stream().allMatch(RexUtil::isDeterministic)
        || all.stream().anyMatch(RexUtil::containsCorrelation)) {
      return Optional.empty();
    }
    RollUpBuilder builder = new RollUpBuilder(aggregate.getCluster());
    List<RowMeasure> measures =
        aggregate.getAggCallList().stream()
            .flatMap(call -> RowMeasure.of(call, columns, builder).stream())
            .toList();
    RangeAggregate parts =
        new RangeAggregate(
            scan,
            aggregate.getGroupSet().asList().stream().map(columns::get).toList(),
            measures,
            new ArrayList<>(),
            new ArrayList<>());
    conjuncts.forEach(parts::add);
    // A row without a time is in no window.
    boolean needsTime =
        !parts.bounds.isEmpty() || conjuncts.stream().anyMatch(parts::rejectsNoTime);
    return needsTime && measures.size() == aggregate.getAggCallList().size()
        ? Optional.of(parts)
        : Optional.empty();
  }

  /** Calcite does not know that the bucket of NULL is NULL. */
  private boolean rejectsNoTime(RexNode conjunct) {
    RexNode unbucketed =
        conjunct.accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                return call.op.equals(TimeBuckets.WINDOW_START)
                        || call.op.equals(TimeBuckets.MONTH_START)
                    ? call.operands.get(0).accept(this)
                    : super.visitCall(call);
              }
            });
    return Strong.isNotTrue(unbucketed, ImmutableBitSet.of(time().getIndex()));
  }

  private void add(RexNode conjunct) {
    List<RexNode> parts = RelOptUtil.conjunctions(RexUtil.expandSearch(rex(), null, conjunct));
    List<RexCall> found = parts.stream().flatMap(part -> bound(part).stream()).toList();
    if (found.size() == parts.size()) {
      bounds.addAll(found);
    } else {
      conditions.add(conjunct);
    }
  }

  private Optional<RexCall> bound(RexNode condition) {
    if (!(condition instanceof RexCall call) || !(call.isA(LOWER) || call.isA(UPPER))) {
      return Optional.empty();
    }
    RexCall ordered =
        isTime(call.operands.get(0)) ? call : (RexCall) requireNonNull(RexUtil.invert(rex(), call));
    RexNode limit = ordered.operands.get(1);
    return isTime(ordered.operands.get(0)) && readsNoColumn(limit)
        ? Optional.of(ordered.clone(ordered.getType(), List.of(time(), limit)))
        : Optional.empty();
  }

  /** A comparison casts the time to the other side's precision. */
  private boolean isTime(RexNode node) {
    return node.equals(time())
        || (node.isA(SqlKind.CAST)
            && node.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP
            && node.getType().getPrecision() >= time().getType().getPrecision()
            && isTime(((RexCall) node).operands.get(0)));
  }

  static boolean readsNoColumn(RexNode node) {
    return RelOptUtil.InputFinder.bits(node).isEmpty();
  }

  private RexBuilder rex() {
    return scan.getCluster().getRexBuilder();
  }

  EventTable table() {
    return EventTable.of(scan).orElseThrow();
  }

  RexInputRef time() {
    return RexInputRef.of(table().timeColumn(), scan.getRowType());
  }

  /** Returns the bounds of some kinds: {@link #LOWER} or {@link #UPPER}. */
  List<RexCall> bounds(Set<SqlKind> kinds) {
    return bounds.stream().filter(bound -> bound.isA(kinds)).toList();
  }

  long rangeMillis() {
    return Expressions.filter(scan, List.copyOf(bounds)) instanceof Filter filter
            && TimeWindows.rewrite(filter, Rewrites.Horizon.EVALUATION_TIME)
                instanceof TimeRange range
            && range.slice().span().isBounded()
        ? range.slice().span().rangeMillis()
        : USUAL_RANGE_MILLIS;
  }

  /** Returns other measures of the same rows, with further keys after these. */
  RangeAggregate with(List<RexNode> moreKeys, List<RowMeasure> others) {
    return new RangeAggregate(scan, Expressions.concat(keys, moreKeys), others, bounds, conditions);
  }
}
