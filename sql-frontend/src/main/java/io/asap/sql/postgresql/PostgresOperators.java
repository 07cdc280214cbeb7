package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import io.asap.function.TimeBuckets;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.Macro;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.workload.InputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The operators whose meaning in PostgreSQL is not Calcite's. */
final class PostgresOperators {
  private static final long DAY = 86_400_000;

  private static final Map<SqlOperator, Macro> MACROS =
      Map.of(
          SqlStdOperatorTable.PLUS, new Macro("+", 2, 2, call -> sum(call, true)),
          SqlStdOperatorTable.MINUS, new Macro("-", 2, 2, call -> sum(call, false)),
          SqlStdOperatorTable.MULTIPLY, new Macro("*", 2, 2, PostgresOperators::product),
          SqlStdOperatorTable.DIVIDE, new Macro("/", 2, 2, PostgresOperators::quotient),
          SqlStdOperatorTable.PERCENT_REMAINDER, new Macro("%", 2, 2, PostgresOperators::remainder),
          SqlStdOperatorTable.CONCAT,
              new Macro("||", 2, 2, InferTypes.VARCHAR_1024, PostgresOperators::concatenation),
          SqlStdOperatorTable.LIKE, like(SqlStdOperatorTable.LIKE, false),
          SqlStdOperatorTable.NOT_LIKE, like(SqlStdOperatorTable.LIKE, true),
          SqlLibraryOperators.ILIKE, like(SqlLibraryOperators.ILIKE, false),
          SqlLibraryOperators.NOT_ILIKE, like(SqlLibraryOperators.ILIKE, true));

  private PostgresOperators() {}

  static Optional<Macro> of(SqlCall call) {
    return Optional.ofNullable(MACROS.get(call.getOperator()));
  }

  private static RexNode sum(MacroCall call, boolean adds) {
    int timeAt =
        adds && (call.isTime(1) || (call.isInterval(0) && call.isUntyped(1))) && !call.isTime(0)
            ? 1
            : 0;
    int other = 1 - timeAt;
    SqlOperator operator = adds ? SqlStdOperatorTable.PLUS : SqlStdOperatorTable.MINUS;
    if (call.isInterval(0) && call.isInterval(1)) {
      if (IntervalText.isMonths(call.get(0)) != IntervalText.isMonths(call.get(1))) {
        throw new InputException(
            "a sum of months and days is not supported; add each to the time in turn");
      }
      return call.call(operator, call.get(0), call.get(1));
    } else if (call.is(timeAt, SqlTypeName.DATE) && call.isInteger(other)) {
      RexNode days =
          TimeArithmetic.scale(
              new MacroCall(
                  call.name(),
                  call.rex(),
                  List.of(new IntervalText(0, DAY).toRex(call.rex()), call.get(other))),
              0,
              true);
      return call.cast(
          TimeArithmetic.shift(call, call.time(timeAt), days, adds), call.type(SqlTypeName.DATE));
    } else if (!adds
        && call.isTime(0)
        && (call.isTime(1)
            || call.quoted(1).filter(text -> text.matches("\\d{4}-.*")).isPresent())) {
      RexNode between = call.call(PostgresScalars.TIME_BETWEEN, call.time(0), call.time(1));
      return call.is(0, SqlTypeName.DATE) && !call.is(1, SqlTypeName.TIMESTAMP)
          ? call.cast(
              call.call(
                  SqlStdOperatorTable.DIVIDE,
                  call.call(TimeBuckets.EPOCH_SECONDS, between),
                  call.literal(DAY / 1000)),
              call.type(SqlTypeName.INTEGER))
          : between;
    } else if (call.isTime(timeAt) || call.isInterval(other)) {
      return TimeArithmetic.shift(call, call.time(timeAt), call.interval(other), adds);
    }
    return arithmetic(call, operator);
  }

  private static RexNode product(MacroCall call) {
    return call.isInterval(0) || call.isInterval(1)
        ? TimeArithmetic.scale(call, call.isInterval(0) ? 0 : 1, true)
        : arithmetic(call, SqlStdOperatorTable.MULTIPLY);
  }

  /** Calcite's division of doubles by zero gives infinity. */
  private static RexNode quotient(MacroCall call) {
    if (call.isInterval(0)) {
      return TimeArithmetic.scale(call, 0, false);
    }
    RexCall plain = (RexCall) arithmetic(call, SqlStdOperatorTable.DIVIDE);
    return SqlTypeUtil.isApproximateNumeric(plain.getType())
            && MacroCall.valueOf(call.get(1)).filter(divisor -> divisor.signum() != 0).isEmpty()
        ? call.call(PostgresScalars.FLOAT_DIVIDE, call.floating(0), call.floating(1))
        : plain;
  }

  static RexNode remainder(MacroCall call) {
    for (int position = 0; position < 2; position++) {
      if (call.isFloating(position)) {
        throw call.mismatch(position, "an integer or a numeric");
      }
    }
    RelDataType type =
        requireNonNull(
            call.rex()
                .getTypeFactory()
                .leastRestrictive(List.of(call.number(0).getType(), call.number(1).getType())));
    return call.call(type, SqlStdOperatorTable.MOD, call.number(0), call.number(1));
  }

  private static RexNode arithmetic(MacroCall call, SqlOperator operator) {
    RexNode left = call.number(0);
    RexNode right = call.number(1);
    return SqlTypeUtil.isApproximateNumeric(left.getType())
            || SqlTypeUtil.isApproximateNumeric(right.getType())
        ? call.call(operator, call.floating(0), call.floating(1))
        : call.call(operator, left, right);
  }

  private static RexNode concatenation(MacroCall call) {
    return call.call(
        call.type(SqlTypeName.VARCHAR),
        SqlStdOperatorTable.CONCAT,
        PostgresCasts.toText(call, 0),
        PostgresCasts.toText(call, 1));
  }

  /** A backslash escapes, unless the statement names another character or none. */
  private static Macro like(SqlOperator operator, boolean negated) {
    return new Macro(
        (negated ? "NOT " : "") + operator.getName(),
        2,
        3,
        InferTypes.VARCHAR_1024,
        call -> {
          String escape = call.size() == 3 ? call.constant(2) : "\\";
          RelDataType truth = call.type(SqlTypeName.BOOLEAN);
          RexNode like =
              escape.isEmpty()
                      || call.quoted(1).filter(pattern -> !pattern.contains(escape)).isPresent()
                  ? call.call(truth, operator, call.text(0), call.text(1))
                  : call.call(truth, operator, call.text(0), call.text(1), call.literal(escape));
          return negated ? call.call(SqlStdOperatorTable.NOT, like) : like;
        });
  }
}
