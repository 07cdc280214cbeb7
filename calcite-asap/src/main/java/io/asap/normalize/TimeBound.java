package io.asap.normalize;

import io.asap.function.TimeExpression;
import io.asap.time.CalendarShift;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * One end of a time window: {@code time > shift(anchor)}, or {@code time <= shift(anchor)}.
 *
 * @param at the literal that is the anchor, or null if the evaluation time is
 * @param isExact whether its condition holds for all times within it, and not only for some
 */
record TimeBound(boolean lower, CalendarShift shift, @Nullable Long at, boolean isExact) {
  /** Returns the bounds that follow from a condition, or none if there are none. */
  static List<TimeBound> of(RexNode condition, int timeColumn, RexBuilder rex) {
    if (!(condition instanceof RexCall call)) {
      return List.of();
    }
    if (call.isA(SqlKind.SEARCH)) {
      return allOf(RelOptUtil.conjunctions(RexUtil.expandSearch(rex, null, call)), timeColumn, rex);
    }
    if (call.isA(SqlKind.NOT) && call.getOperands().get(0) instanceof RexCall inner) {
      RexNode negated = RexUtil.negate(rex, inner);
      return negated == null ? List.of() : of(negated, timeColumn, rex);
    }
    if (!call.isA(SqlKind.BINARY_COMPARISON)) {
      return List.of();
    }
    TimeExpression left = TimeExpression.of(call.getOperands().get(0), rex);
    TimeExpression right = TimeExpression.of(call.getOperands().get(1), rex);
    if (left.isOfColumn(timeColumn)) {
      return compare(left.shift(), call.getKind(), right, rex);
    }
    return right.isOfColumn(timeColumn)
        ? compare(right.shift(), call.getKind().reverse(), left, rex)
        : List.of();
  }

  /**
   * Returns the least that the bound can be: from the evaluation time, or from the epoch if it is
   * fixed.
   */
  long least() {
    return at == null ? shift.leastMillis() : shift.apply(at);
  }

  long most() {
    return at == null ? shift.mostMillis() : shift.apply(at);
  }

  /** Returns whether every time within another bound of the same side is within this one. */
  boolean followsFrom(TimeBound other) {
    return (shift.equals(other.shift) && Objects.equals(at, other.at))
        || (lower ? most() <= other.least() : least() >= other.most());
  }

  private static List<TimeBound> allOf(List<RexNode> conditions, int timeColumn, RexBuilder rex) {
    List<TimeBound> all = new ArrayList<>();
    for (RexNode condition : conditions) {
      List<TimeBound> bounds = of(condition, timeColumn, rex);
      if (bounds.isEmpty()) {
        return List.of();
      }
      all.addAll(bounds);
    }
    return all;
  }

  private static List<TimeBound> compare(
      CalendarShift ofColumn, SqlKind comparison, TimeExpression limit, RexBuilder rex) {
    Long at = limit.fixedBase(rex).orElse(null);
    if (at == null && !limit.followsClock()) {
      return List.of();
    }
    TimeBound from = new TimeBound(true, limit.shift().plus(-1), at, true);
    TimeBound through = new TimeBound(false, limit.shift(), at, true);
    List<TimeBound> bounds =
        switch (comparison) {
          case GREATER_THAN -> List.of(new TimeBound(true, through.shift, at, true));
          case GREATER_THAN_OR_EQUAL -> List.of(from);
          case LESS_THAN -> List.of(new TimeBound(false, from.shift, at, true));
          case LESS_THAN_OR_EQUAL -> List.of(through);
          case EQUALS -> List.of(from, through);
          default -> List.of();
        };
    return bounds.stream().map(bound -> bound.before(ofColumn)).toList();
  }

  /** Turns a bound on a shifted time into one on the time itself. */
  private TimeBound before(CalendarShift ofColumn) {
    CalendarShift.Step step = ofColumn.last().orElse(null);
    if (step == null) {
      return this;
    }
    CalendarShift alone = CalendarShift.NONE.then(step);
    TimeBound inner =
        switch (step.kind()) {
          case FLOOR_MILLIS, FLOOR_MONTHS ->
              new TimeBound(lower, TimeExpression.next(shift, step).plus(-1), at, isExact);
          default ->
              new TimeBound(
                  lower,
                  shift.plus(-(lower ? alone.mostMillis() : alone.leastMillis())),
                  at,
                  isExact && alone.movesEvenly());
        };
    return inner.before(ofColumn.withoutLast());
  }
}
