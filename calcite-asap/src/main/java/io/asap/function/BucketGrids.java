package io.asap.function;

import io.asap.time.CalendarShift;
import io.asap.time.CalendarShift.Kind;
import io.asap.time.Grid;
import io.asap.time.Span;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the windows in which an expression of a row's time has one value, however it is spelled:
 * {@code FLOOR(ts TO HOUR)}, {@code CAST(ts AS DATE)}, {@code EXTRACT(DOW FROM ts)}, {@code
 * floor(extract(epoch from ts) / 300) * 300}, the same in a zone, and any function of these.
 */
public final class BucketGrids {
  private static final BigDecimal SECOND = BigDecimal.valueOf(1000);

  private final int timeColumn;

  /**
   * A number that grows with time: the shifted time in some unit.
   *
   * @param isWhole whether it is rounded down
   */
  private record Count(CalendarShift shift, BigDecimal unitMillis, boolean isWhole) {
    Count in(BigDecimal otherUnitMillis) {
      return new Count(shift, otherUnitMillis, false);
    }

    Count rounded() {
      return new Count(shift, unitMillis, true);
    }

    Optional<Grid> buckets() {
      return isWhole && isPositiveLong(unitMillis)
          ? shift.then(Kind.FLOOR_MILLIS, unitMillis.longValue()).buckets()
          : shift.buckets();
    }
  }

  private BucketGrids(int timeColumn) {
    this.timeColumn = timeColumn;
  }

  /**
   * Returns the grid of an expression that reads a time column and no other, if it has one. It
   * holds from 1980 on: zones were odd before, and a division of integers rounds towards 1970.
   */
  public static Optional<Grid> of(RexNode expression, int timeColumn) {
    return expression instanceof RexCall
            && RelOptUtil.InputFinder.bits(expression).equals(ImmutableBitSet.of(timeColumn))
        ? new BucketGrids(timeColumn).grid(expression).filter(grid -> grid.widthMillis() > 1)
        : Optional.empty();
  }

  /**
   * Returns about how long such an expression keeps its value. A month is many windows of a day.
   */
  public static Optional<Long> lengthMillis(RexNode expression, int timeColumn) {
    BucketGrids grids = new BucketGrids(timeColumn);
    long longest =
        grids.shiftOf(expression).stream()
            .flatMap(shift -> shift.steps().stream())
            .filter(step -> step.kind() == Kind.FLOOR_MILLIS || step.kind() == Kind.FLOOR_MONTHS)
            .mapToLong(step -> 1 - CalendarShift.NONE.then(step).leastMillis())
            .max()
            .orElse(0);
    return of(expression, timeColumn).map(grid -> Math.max(longest, grid.widthMillis()));
  }

  private Optional<Grid> grid(RexNode node) {
    if (!(node instanceof RexCall call)) {
      return Optional.empty();
    }
    return shiftOf(node)
        .flatMap(CalendarShift::buckets)
        .or(() -> count(node).flatMap(Count::buckets))
        .or(() -> field(call))
        .or(() -> lessRemainder(call))
        .or(() -> ofOperands(call));
  }

  private Optional<CalendarShift> shiftOf(RexNode node) {
    TimeExpression time = TimeExpression.of(node, RexBuilder.DEFAULT);
    return time.isOfColumn(timeColumn) ? Optional.of(time.shift()) : Optional.empty();
  }

  private Optional<Grid> ofOperands(RexCall call) {
    List<Optional<Grid>> grids =
        call.operands.stream()
            .filter(operand -> !RelOptUtil.InputFinder.bits(operand).isEmpty())
            .map(this::grid)
            .toList();
    return grids.stream().allMatch(Optional::isPresent)
        ? grids.stream().map(Optional::orElseThrow).reduce(Grid::common)
        : Optional.empty();
  }

  /** Every field from the day upwards changes at midnight. */
  private Optional<Grid> field(RexCall call) {
    TimeUnitRange unit = unitOf(call);
    if (unit == null) {
      return Optional.empty();
    }
    long width =
        switch (unit) {
          case SECOND, MINUTE, HOUR -> unit.startUnit.multiplier.longValue();
          case DAY, DOW, ISODOW, DOY, WEEK, MONTH, QUARTER, YEAR, ISOYEAR ->
              Duration.ofDays(1).toMillis();
          default -> 1;
        };
    return shiftOf(call.operands.get(1))
        .flatMap(shift -> shift.then(Kind.FLOOR_MILLIS, width).buckets());
  }

  private static @Nullable TimeUnitRange unitOf(RexCall call) {
    return call.isA(SqlKind.EXTRACT) && call.operands.get(0) instanceof RexLiteral unit
        ? unit.getValueAs(TimeUnitRange.class)
        : null;
  }

  /** Matches {@code x - x % 300}. */
  private Optional<Grid> lessRemainder(RexCall call) {
    if (!call.isA(SqlKind.MINUS)
        || !(call.operands.get(1) instanceof RexCall remainder)
        || !remainder.isA(SqlKind.MOD)) {
      return Optional.empty();
    }
    Optional<Count> count = count(call.operands.get(0));
    return count.equals(count(remainder.operands.get(0)))
        ? count
            .flatMap(each -> divided(each, remainder.operands.get(1)))
            .flatMap(each -> each.rounded().buckets())
        : Optional.empty();
  }

  private Optional<Count> count(RexNode node) {
    if (!(node instanceof RexCall call)
        || !SqlTypeUtil.isNumeric(node.getType())
        || call.operands.isEmpty()) {
      return Optional.empty();
    } else if (call.getOperator().equals(TimeBuckets.EPOCH_SECONDS)) {
      return shiftOf(call.operands.get(0)).map(shift -> new Count(shift, SECOND, false));
    } else if (unitOf(call) == TimeUnitRange.EPOCH) {
      return shiftOf(call.operands.get(1)).map(shift -> new Count(shift, SECOND, true));
    }
    return count(call.operands.get(0)).flatMap(inner -> count(call, inner));
  }

  private static Optional<Count> count(RexCall call, Count inner) {
    RelDataType type = call.getType();
    boolean toInteger = SqlTypeUtil.isIntType(type);
    if (call.isA(SqlKind.FLOOR) || (call.isA(SqlKind.CAST) && toInteger)) {
      return Optional.of(inner.rounded());
    } else if (call.isA(SqlKind.CAST)) {
      boolean keepsFraction =
          type.getSqlTypeName() == SqlTypeName.DOUBLE
              || (SqlTypeUtil.isDecimal(type)
                  && type.getScale() >= call.operands.get(0).getType().getScale());
      return keepsFraction ? Optional.of(inner) : Optional.empty();
    } else if (call.isA(SqlKind.DIVIDE)) {
      // Within a later rounding, a whole dividend is as good as the exact one.
      return divided(inner, call.operands.get(1))
          .map(quotient -> toInteger ? quotient.rounded() : quotient);
    } else if (inner.isWhole) {
      return Optional.empty();
    } else if (call.isA(SqlKind.TIMES) && SqlTypeUtil.isDecimal(type)) {
      return positive(call.operands.get(1))
          .filter(factor -> inner.unitMillis.remainder(factor).signum() == 0)
          .map(factor -> inner.in(inner.unitMillis.divideToIntegralValue(factor)));
    }
    boolean roundsHalfUp =
        call.getOperator().equals(SqlStdOperatorTable.ROUND) && call.operands.size() == 1;
    return roundsHalfUp && inner.unitMillis.compareTo(SECOND) == 0
        ? Optional.of(new Count(inner.shift.plus(SECOND.longValue() / 2), SECOND, true))
        : Optional.empty();
  }

  private static Optional<Count> divided(Count count, RexNode divisor) {
    return positive(divisor)
        .filter(BucketGrids::isPositiveLong)
        .map(by -> count.in(count.unitMillis.multiply(by).setScale(0, RoundingMode.DOWN)));
  }

  private static Optional<BigDecimal> positive(RexNode node) {
    return RexUtil.removeCast(node) instanceof RexLiteral literal
            && literal.getValue() instanceof Number number
            && number.doubleValue() > 0
            && Double.isFinite(number.doubleValue())
            && (node instanceof RexLiteral || number.doubleValue() % 1 == 0)
        ? Optional.of(new BigDecimal(number.toString()))
        : Optional.empty();
  }

  private static boolean isPositiveLong(BigDecimal number) {
    return number.signum() > 0
        && number.stripTrailingZeros().scale() <= 0
        && number.doubleValue() < Span.FOREVER;
  }
}
