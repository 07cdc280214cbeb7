package io.asap.runtime.analytic;

import static java.util.Objects.requireNonNull;

import io.asap.function.EvaluationException;
import io.asap.function.SqlOrder;
import io.asap.runtime.expression.Context;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.expression.Numbers;
import io.asap.time.CalendarShift;
import io.asap.time.SortedTimes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The rows of a partition that a window function sees from each row. */
final class Frame {
  /** The positions from one up to, but not including, another. */
  record Stretch(int from, int to) {}

  private final RexWindow window;
  private final @Nullable Expression lowerOffset;
  private final @Nullable Expression upperOffset;

  Frame(RexWindow window, ExpressionCompiler compiler) {
    this.window = window;
    RexNode lower = window.getLowerBound().getOffset();
    RexNode upper = window.getUpperBound().getOffset();
    this.lowerOffset = lower == null ? null : compiler.compile(lower);
    this.upperOffset = upper == null ? null : compiler.compile(upper);
  }

  /** Returns whether each row's frame is that of the row before, and perhaps more. */
  boolean onlyGrows() {
    return window.getLowerBound().isUnboundedPreceding()
        && window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER
        && (window.isRows() || upperOffset == null);
  }

  /** Returns the stretches of a row's frame, in order. None is empty. */
  List<Stretch> of(Partition rows, int position, Context context) {
    int from = bound(window.getLowerBound(), lowerOffset, false, rows, position, context);
    int to = bound(window.getUpperBound(), upperOffset, true, rows, position, context);
    List<Stretch> kept =
        switch (window.getExclude()) {
          case EXCLUDE_NO_OTHER -> List.of(new Stretch(from, to));
          case EXCLUDE_CURRENT_ROW ->
              List.of(new Stretch(from, position), new Stretch(position + 1, to));
          case EXCLUDE_GROUP ->
              List.of(
                  new Stretch(from, rows.firstPeer(position)),
                  new Stretch(rows.afterPeers(position), to));
          case EXCLUDE_TIES ->
              List.of(
                  new Stretch(from, rows.firstPeer(position)),
                  new Stretch(position, position + 1),
                  new Stretch(rows.afterPeers(position), to));
        };
    List<Stretch> stretches = new ArrayList<>(kept.size());
    for (Stretch each : kept) {
      if (Math.max(from, each.from) < Math.min(to, each.to)) {
        stretches.add(new Stretch(Math.max(from, each.from), Math.min(to, each.to)));
      }
    }
    return stretches;
  }

  /** Returns the first position within a lower bound, or the first beyond an upper one. */
  private int bound(
      RexWindowBound bound,
      @Nullable Expression offset,
      boolean isUpper,
      Partition rows,
      int position,
      Context context) {
    if (bound.isUnbounded()) {
      return bound.isPreceding() ? 0 : rows.size();
    }
    Object given = offset == null ? (Object) 0 : offset.evaluate(rows.row(position), context);
    if (!(given instanceof Number length) || !(length.doubleValue() >= 0)) {
      throw new EvaluationException("the offset of a frame cannot be NULL or negative");
    } else if (window.isRows()) {
      double found =
          position
              + (isUpper ? 1 : 0)
              + (bound.isPreceding() ? -length.doubleValue() : length.doubleValue());
      return (int) Math.max(0, Math.min(rows.size(), found));
    } else if (offset == null || rows.key(position) == null) {
      return isUpper ? rows.afterPeers(position) : rows.firstPeer(position);
    }
    RexFieldCollation key = window.orderKeys.get(0);
    RelFieldCollation order = new RelFieldCollation(0, key.getDirection(), key.getNullDirection());
    Object limit =
        moved(
            requireNonNull(measured(rows.key(position))),
            length,
            bound.isPreceding() == key.getDirection().isDescending() ? 1 : -1,
            requireNonNull(bound.getOffset()).getType());
    return SortedTimes.after(
        isUpper ? 0 : -1,
        rows.size(),
        other -> SqlOrder.compare(measured(rows.key(other)), limit, order));
  }

  /** Returns a key as milliseconds, a double or a decimal. */
  private @Nullable Object measured(@Nullable Object key) {
    RelDataType type = window.orderKeys.get(0).getKey().getType();
    if (!(key instanceof Number number)) {
      return key;
    } else if (SqlTypeUtil.isNumeric(type)) {
      return SqlTypeUtil.isExactNumeric(type)
          ? Numbers.decimal(number)
          : (Object) number.doubleValue();
    }
    return number.longValue() * (SqlTypeUtil.isDate(type) ? DateTimeUtils.MILLIS_PER_DAY : 1);
  }

  private static Object moved(Object key, Number length, int sign, RelDataType lengthType) {
    if (key instanceof BigDecimal number) {
      return number.add(Numbers.decimal(length).multiply(BigDecimal.valueOf(sign)));
    } else if (key instanceof Double number) {
      return number + sign * length.doubleValue();
    }
    boolean isMonths = SqlTypeName.YEAR_INTERVAL_TYPES.contains(lengthType.getSqlTypeName());
    return new CalendarShift.Step(
            isMonths ? CalendarShift.Kind.PLUS_MONTHS : CalendarShift.Kind.PLUS_MILLIS,
            sign * length.longValue(),
            0,
            null)
        .apply((Long) key);
  }
}
