package io.asap.sql.macro;

import com.google.common.collect.Iterables;
import io.asap.function.EvaluationException;
import io.asap.function.JavaFunction;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Sums, differences and products of times and intervals, where Calcite alone would lose a part. */
public final class TimeArithmetic {
  /** Reads a text as a time in UTC. */
  public static final JavaFunction TEXT_TO_INSTANT =
      JavaFunction.strict(
          "TEXT_TO_INSTANT",
          binding -> binding.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3),
          arguments -> TimeText.parse((String) arguments[0]).instant());

  /** Multiplies an interval of days or less by a double, to the nearest millisecond. */
  public static final JavaFunction SCALE_INTERVAL =
      JavaFunction.strict(
          "SCALE_INTERVAL",
          binding -> IntervalText.millisType(binding.getTypeFactory()),
          arguments -> scale((Long) arguments[0], (Double) arguments[1]));

  private TimeArithmetic() {}

  private static long scale(long millis, double factor) {
    if (!(Math.abs(millis * factor) < Span.FOREVER)) {
      throw new EvaluationException("the interval is out of range, or is divided by zero");
    }
    return Math.round(millis * factor);
  }

  /** Returns a time plus or minus an interval, as a timestamp also if the time is a date. */
  public static RexNode shift(MacroCall call, RexNode time, RexNode interval, boolean adds) {
    return call.call(
        time.getType(),
        adds ? SqlStdOperatorTable.DATETIME_PLUS : SqlStdOperatorTable.MINUS_DATE,
        time,
        interval);
  }

  /** Returns an interval times a number, or divided by one. */
  public static RexNode scale(MacroCall call, int intervalAt, boolean multiplies) {
    RexNode interval = call.interval(intervalAt);
    RexNode factor = call.number(1 - intervalAt);
    if (IntervalText.isMonths(interval)) {
      if (!multiplies || !SqlTypeUtil.isIntType(factor.getType())) {
        throw new InputException(
            "a fraction of an interval of months is not supported; write days");
      }
      return call.call(
          interval.getType(),
          SqlStdOperatorTable.MULTIPLY,
          interval,
          call.cast(factor, call.type(SqlTypeName.INTEGER)));
    }
    Optional<BigDecimal> length = MacroCall.valueOf(interval);
    Optional<Double> constant = MacroCall.valueOf(factor).map(BigDecimal::doubleValue);
    if (length.isPresent() && constant.isPresent()) {
      return new IntervalText(
              0, scale(length.get().longValue(), multiplies ? constant.get() : 1 / constant.get()))
          .toRex(call.rex());
    }
    RexNode times = call.floating(1 - intervalAt);
    return call.call(
        SCALE_INTERVAL,
        interval,
        multiplies
            ? times
            : call.call(
                SqlStdOperatorTable.DIVIDE, call.rex().makeApproxLiteral(BigDecimal.ONE), times));
  }

  /** Returns a text as a time in UTC, or as its date. A literal is read at once. */
  public static RexNode fromText(MacroCall call, RelDataType type) {
    Optional<Long> millis = call.quoted(0).map(text -> TimeText.parse(text).instant());
    return call.cast(
        millis.map(call::timestamp).orElseGet(() -> call.call(TEXT_TO_INSTANT, call.get(0))), type);
  }

  /**
   * Returns a call of Calcite's dialect as a macro if it has an interval that is written out, and
   * else as it is. A date stays a date only if whole days or months are added to it.
   */
  public static SqlCall rewrite(SqlCall call) {
    int at = Iterables.indexOf(call.getOperandList(), TimeArithmetic::isInterval);
    if (at < 0 || call.operandCount() != 2 || isInterval(call.operand(1 - at))) {
      return call;
    }
    SqlOperator stock = call.getOperator();
    boolean adds = call.getKind() == SqlKind.PLUS;
    Function<MacroCall, RexNode> expansion;
    if (call.getKind() == SqlKind.TIMES || (call.getKind() == SqlKind.DIVIDE && at == 0)) {
      if (call.operand(at) instanceof SqlIntervalLiteral literal
          && literal.getTypeName().isYearMonth()) {
        return call;
      }
      expansion = operands -> scale(operands, at, call.getKind() == SqlKind.TIMES);
    } else if ((adds || (call.getKind() == SqlKind.MINUS && at == 1))
        && !isWholeDays(call.operand(at))) {
      expansion =
          operands ->
              operands.isInterval(1 - at)
                  ? operands.call(stock, operands.get(0), operands.get(1))
                  : shift(
                      operands,
                      operands.is(1 - at, SqlTypeName.TIME)
                              || SqlTypeUtil.isTimestamp(operands.typeOf(1 - at))
                          ? operands.get(1 - at)
                          : operands.time(1 - at),
                      operands.get(at),
                      adds);
    } else {
      return call;
    }
    return new Macro(stock.getName(), 2, 2, expansion)
        .createCall(call.getParserPosition(), call.getOperandList());
  }

  private static boolean isInterval(@Nullable SqlNode node) {
    return node instanceof SqlIntervalLiteral
        || (node instanceof SqlCall call
            && (call.getKind() == SqlKind.INTERVAL
                || (Set.of("*", "/").contains(call.getOperator().getName())
                    && call.getOperandList().stream().anyMatch(TimeArithmetic::isInterval))));
  }

  private static boolean isWholeDays(SqlNode interval) {
    SqlIntervalQualifier unit =
        interval instanceof SqlIntervalLiteral literal
            ? literal.getValueAs(SqlIntervalLiteral.IntervalValue.class).getIntervalQualifier()
            : interval.getKind() == SqlKind.INTERVAL ? ((SqlCall) interval).operand(1) : null;
    return unit != null && (unit.isYearMonth() || unit.typeName() == SqlTypeName.INTERVAL_DAY);
  }
}
