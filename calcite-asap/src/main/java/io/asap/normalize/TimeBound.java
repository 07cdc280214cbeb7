package io.asap.normalize;

import io.asap.function.TimeBuckets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One end of a time window: {@code time > anchor + millis}, or {@code time <= anchor + millis}.
 *
 * @param at the literal that is the anchor, or null if the evaluation time is
 */
record TimeBound(boolean lower, long millis, @Nullable Long at) {
  /** Returns the bounds that together mean the same as a condition, or none if there are none. */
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
    Shifted left = Shifted.of(call.getOperands().get(0), rex);
    Shifted right = Shifted.of(call.getOperands().get(1), rex);
    if (left.isColumn(timeColumn)) {
      return compare(left, call.getKind(), right, rex);
    }
    return right.isColumn(timeColumn)
        ? compare(right, call.getKind().reverse(), left, rex)
        : List.of();
  }

  /** Returns the bounds on a time that follow from a condition on the start of its bucket. */
  static List<TimeBound> impliedBy(RexNode condition, int timeColumn, RexBuilder rex) {
    List<Long> widths = new ArrayList<>();
    RexNode onTime =
        condition.accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                Optional<Long> width = TimeBuckets.widthMillis(call);
                if (width.isEmpty()
                    || !new Shifted(call.getOperands().get(0), 0).isColumn(timeColumn)) {
                  return super.visitCall(call);
                }
                widths.add(width.get());
                return call.getOperands().get(0);
              }
            });
    return widths.size() != 1
        ? List.of()
        : of(onTime, timeColumn, rex).stream()
            .map(
                bound ->
                    bound.lower
                        ? bound
                        : new TimeBound(false, bound.millis + widths.get(0) - 1, bound.at))
            .toList();
  }

  /** Returns the bound as an offset from the evaluation time, or from the epoch if it is fixed. */
  long position() {
    return at == null ? millis : at + millis;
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
      Shifted column, SqlKind comparison, Shifted limit, RexBuilder rex) {
    Long at = constant(limit.base(), rex);
    if (at == null
        && !(limit.base() instanceof RexCall call && Clock.isClock(call.getOperator()))) {
      return List.of();
    }
    long millis = limit.millis() - column.millis();
    TimeBound from = new TimeBound(true, millis - 1, at);
    TimeBound through = new TimeBound(false, millis, at);
    return switch (comparison) {
      case GREATER_THAN -> List.of(new TimeBound(true, millis, at));
      case GREATER_THAN_OR_EQUAL -> List.of(from);
      case LESS_THAN -> List.of(new TimeBound(false, millis - 1, at));
      case LESS_THAN_OR_EQUAL -> List.of(through);
      case EQUALS -> List.of(from, through);
      default -> List.of();
    };
  }

  /** Returns the milliseconds of a timestamp or day-time interval that never changes. */
  private static @Nullable Long constant(RexNode node, RexBuilder rex) {
    if (node.getType().getSqlTypeName() != SqlTypeName.TIMESTAMP
        && !SqlTypeName.DAY_INTERVAL_TYPES.contains(node.getType().getSqlTypeName())) {
      return null;
    }
    List<RexNode> reduced = new ArrayList<>();
    if (node instanceof RexCall && isConstant(node)) {
      RexUtil.EXECUTOR.reduce(rex, List.of(node), reduced);
    } else {
      reduced.add(node);
    }
    return reduced.get(0) instanceof RexLiteral literal ? literal.getValueAs(Long.class) : null;
  }

  private static boolean isConstant(RexNode node) {
    return node instanceof RexLiteral
        || (node instanceof RexCall call
            && call.getOperator().isDeterministic()
            && !call.getOperator().isDynamicFunction()
            && !call.getOperands().isEmpty()
            && call.getOperands().stream().allMatch(TimeBound::isConstant));
  }

  /** A timestamp expression, as another one plus a constant. */
  private record Shifted(RexNode base, long millis) {
    static Shifted of(RexNode node, RexBuilder rex) {
      if (node instanceof RexCall call
          && !call.getOperands().isEmpty()
          && call.getOperands().get(0).getType().getSqlTypeName() == SqlTypeName.TIMESTAMP
          && call.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP) {
        if (call.isA(SqlKind.CAST) && Clock.holdsMillis(call.getType())) {
          return of(call.getOperands().get(0), rex);
        }
        if (call.isA(SqlKind.PLUS) || call.isA(SqlKind.MINUS)) {
          Long shift = constant(call.getOperands().get(1), rex);
          if (shift != null) {
            Shifted inner = of(call.getOperands().get(0), rex);
            return new Shifted(
                inner.base, inner.millis + (call.isA(SqlKind.PLUS) ? shift : -shift));
          }
        }
      }
      return new Shifted(node, 0);
    }

    boolean isColumn(int column) {
      return base instanceof RexInputRef ref && ref.getIndex() == column;
    }
  }
}
