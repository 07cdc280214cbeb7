package io.asap.function;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.asap.time.CalendarShift;
import io.asap.time.CalendarShift.Kind;
import io.asap.time.CalendarShift.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** A timestamp or a date, taken apart into a base and the moves on the calendar that follow it. */
public record TimeExpression(RexNode base, CalendarShift shift) {
  private static final long DAY = 86_400_000;

  /** Calcite's weeks start on a Sunday. */
  private static final long FIRST_SUNDAY = 3 * DAY;

  /** Takes an expression apart. One of another form is its own base. */
  public static TimeExpression of(RexNode node, RexBuilder rex) {
    TimeExpression whole = new TimeExpression(node, CalendarShift.NONE);
    if (!(node instanceof RexCall call) || !isTime(node)) {
      return whole;
    } else if (call.getOperator().equals(SqlStdOperatorTable.CURRENT_DATE)) {
      return new TimeExpression(node, CalendarShift.NONE.then(Kind.FLOOR_MILLIS, DAY));
    } else if (call.operands.isEmpty() || !isTime(call.operands.get(0))) {
      return whole;
    }
    TimeExpression inner = of(call.operands.get(0), rex);
    CalendarShift shift = after(inner.shift, call, rex);
    return shift == null ? whole : new TimeExpression(inner.base, shift);
  }

  private static @Nullable CalendarShift after(CalendarShift before, RexCall call, RexBuilder rex) {
    List<RexNode> operands = call.operands;
    if (call.isA(SqlKind.CAST)) {
      return precisionMillis(call) <= precisionMillis(operands.get(0))
          ? before
          : precisionMillis(call) == DAY ? before.then(Kind.FLOOR_MILLIS, DAY) : null;
    } else if (operands.size() < 2) {
      return null;
    } else if (call.isA(SqlKind.FLOOR)) {
      return floor(before, operands.get(1));
    } else if (call.isA(SqlKind.CEIL)) {
      return Optional.ofNullable(floor(CalendarShift.NONE, operands.get(1)))
          .flatMap(CalendarShift::last)
          .map(floor -> next(before.plus(-1), floor))
          .orElse(null);
    } else if (TimeBuckets.MOVES.containsKey(call.op)) {
      Object[] arguments = new Object[operands.size()];
      for (int at = 1; at < arguments.length; at++) {
        Object argument =
            operands.get(at) instanceof RexLiteral text && SqlTypeUtil.isCharacter(text.getType())
                ? text.getValueAs(String.class)
                : constant(operands.get(at), rex);
        if (argument == null || (at == 1 && argument instanceof Long width && width <= 0)) {
          return null;
        }
        arguments[at] = argument;
      }
      return before.then(TimeBuckets.step(TimeBuckets.MOVES.get(call.op), arguments));
    }
    Long amount =
        call.isA(SqlKind.PLUS) || call.isA(SqlKind.MINUS) ? constant(operands.get(1), rex) : null;
    if (amount == null) {
      return null;
    }
    long signed = call.isA(SqlKind.PLUS) ? amount : -amount;
    SqlTypeName interval = operands.get(1).getType().getSqlTypeName();
    if (SqlTypeName.YEAR_INTERVAL_TYPES.contains(interval)) {
      return before.then(Kind.PLUS_MONTHS, signed);
    }
    return SqlTypeName.DAY_INTERVAL_TYPES.contains(interval)
            && (precisionMillis(call) < DAY || amount % DAY == 0)
        ? before.plus(signed)
        : null;
  }

  /** Returns a shift on to the start of the next bucket, given the step to that of its own. */
  public static CalendarShift next(CalendarShift before, Step floor) {
    Kind forward = floor.kind() == Kind.FLOOR_MONTHS ? Kind.PLUS_MONTHS : Kind.PLUS_MILLIS;
    return before.then(floor).then(forward, floor.amount());
  }

  /** Adds the rounding to a unit of Calcite's {@code FLOOR}, if that is known. */
  private static @Nullable CalendarShift floor(CalendarShift before, RexNode unit) {
    if (!(unit instanceof RexLiteral literal
        && literal.getValue() instanceof TimeUnitRange range)) {
      return null;
    }
    return switch (range) {
      case SECOND, MINUTE, HOUR, DAY ->
          before.then(Kind.FLOOR_MILLIS, range.startUnit.multiplier.longValue());
      case WEEK -> before.then(new Step(Kind.FLOOR_MILLIS, 7 * DAY, FIRST_SUNDAY, null));
      case MONTH, QUARTER, YEAR ->
          before.then(Kind.FLOOR_MONTHS, range.startUnit.multiplier.longValue());
      default -> null;
    };
  }

  private static long precisionMillis(RexNode time) {
    RelDataType type = time.getType();
    return type.getSqlTypeName() == SqlTypeName.DATE
        ? DAY
        : LongMath.pow(10, Math.max(0, 3 - type.getPrecision()));
  }

  public static boolean isTime(RexNode node) {
    SqlTypeName type = node.getType().getSqlTypeName();
    return type == SqlTypeName.TIMESTAMP || type == SqlTypeName.DATE;
  }

  /** Returns whether the base is the evaluation time. */
  public boolean followsClock() {
    return base instanceof RexCall call
        && (call.getOperator().equals(SqlStdOperatorTable.CURRENT_TIMESTAMP)
            || call.getOperator().equals(SqlStdOperatorTable.LOCALTIMESTAMP)
            || call.getOperator().equals(SqlStdOperatorTable.CURRENT_DATE));
  }

  public boolean isOfColumn(int column) {
    return base instanceof RexInputRef ref && ref.getIndex() == column;
  }

  /** Returns the milliseconds of the base, if it never changes. */
  public Optional<Long> fixedBase(RexBuilder rex) {
    return Optional.ofNullable(isTime(base) ? constant(base, rex) : null);
  }

  /**
   * Returns a whole number, a time or an interval that never changes, in milliseconds or months.
   */
  private static @Nullable Long constant(RexNode node, RexBuilder rex) {
    if (!isTime(node)
        && !SqlTypeUtil.isInterval(node.getType())
        && !SqlTypeUtil.isIntType(node.getType())) {
      return null;
    }
    List<RexNode> reduced = new ArrayList<>();
    if (node instanceof RexCall && isConstant(node)) {
      RexUtil.EXECUTOR.reduce(rex, List.of(node), reduced);
    } else {
      reduced.add(node);
    }
    if (!(reduced.get(0) instanceof RexLiteral literal) || literal.isNull()) {
      return null;
    }
    return literal.getTypeName() == SqlTypeName.DATE
        ? (Long) (requireNonNull(literal.getValueAs(Integer.class)) * DAY)
        : literal.getValueAs(Long.class);
  }

  private static boolean isConstant(RexNode node) {
    return node instanceof RexLiteral
        || (node instanceof RexCall call
            && call.getOperator().isDeterministic()
            && !call.getOperator().isDynamicFunction()
            && !call.getOperands().isEmpty()
            && call.getOperands().stream().allMatch(TimeExpression::isConstant));
  }
}
