package io.asap.sql.postgresql;

import io.asap.function.TimeBuckets;
import io.asap.function.TimeExpression;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.sql.macro.TimeText;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;

/** PostgreSQL's and TimescaleDB's functions of times, in a session whose zone is UTC. */
final class PostgresTimes {
  private static final long SECOND = 1000;
  private static final long MINUTE = 60 * SECOND;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;

  /** Weeks start here, and so do TimescaleDB's buckets: on Monday, 3 January 2000. */
  private static final long MONDAY = LocalDate.of(2000, 1, 3).toEpochDay() * DAY;

  private static final Set<String> DATE_FIELDS =
      Set.of("day", "dow", "isodow", "doy", "week", "month", "quarter", "year", "isoyear");

  private PostgresTimes() {}

  static RexNode now(MacroCall call) {
    return PostgresZones.zoned(
        call, call.call(call.type(SqlTypeName.TIMESTAMP), SqlStdOperatorTable.CURRENT_TIMESTAMP));
  }

  /** {@code date_trunc(unit, time [, zone])}. */
  static RexNode truncate(MacroCall call) {
    String name = call.constant(0);
    IntervalText unit =
        name.equalsIgnoreCase("quarter")
            ? new IntervalText(3, 0)
            : IntervalText.unit(name)
                .filter(any -> !name.isEmpty())
                .orElseThrow(
                    () ->
                        new InputException("date_trunc to '%s' is not supported".formatted(name)));
    UnaryOperator<RexNode> floor =
        time ->
            unit.months() > 0
                ? TimeBuckets.monthStart(call.rex(), time, unit.months())
                : TimeBuckets.windowStart(call.rex(), time, unit.millis(), MONDAY);
    if (call.size() == 3) {
      // An offset in a literal counts, since this form takes only times with a zone.
      RexNode time =
          call.quoted(1)
              .map(text -> call.timestamp(TimeText.parse(text).instant()))
              .orElseGet(() -> call.time(1));
      return unit.months() == 0 && unit.millis() < DAY && !PostgresZones.hasFixedOffset(call, 2)
          ? PostgresZones.windowStart(call, time, 2, unit.millis())
          : PostgresZones.inZone(call, time, 2, floor);
    }
    return call.is(1, SqlTypeName.DATE)
        ? PostgresZones.zoned(call, floor.apply(call.time(1)))
        : floor.apply(call.time(1));
  }

  /** {@code date_bin(width, time, origin)}. */
  static RexNode bin(MacroCall call) {
    if (IntervalText.isMonths(call.interval(0))) {
      throw new InputException(
          "date_bin cannot make buckets of months; use date_trunc or time_bucket");
    }
    return floor(call, call.time(1), call.time(2));
  }

  /** {@code time_bucket(width, time [, origin | offset | zone])}. */
  static RexNode bucket(MacroCall call) {
    if (call.isInteger(0) && call.isInteger(1) && call.size() == 2) {
      RexNode remainder =
          call.call(call.typeOf(1), SqlStdOperatorTable.MOD, call.get(1), call.get(0));
      RexNode positive =
          call.call(
              call.typeOf(1),
              SqlStdOperatorTable.MOD,
              call.call(SqlStdOperatorTable.PLUS, remainder, call.get(0)),
              call.get(0));
      return call.call(SqlStdOperatorTable.MINUS, call.get(1), positive);
    }
    UnaryOperator<RexNode> floor = time -> floor(call, time, call.timestamp(MONDAY));
    RexNode start;
    if (call.size() == 2) {
      start = floor.apply(call.time(1));
    } else if (call.isInterval(2)) {
      start =
          TimeArithmetic.shift(
              call,
              floor.apply(TimeArithmetic.shift(call, call.time(1), call.get(2), false)),
              call.get(2),
              true);
    } else if (!call.isTime(2)) {
      return PostgresZones.inZone(call, call.time(1), 2, floor);
    } else if (IntervalText.isMonths(call.interval(0))) {
      throw new InputException("an origin for buckets of months is not supported; give an offset");
    } else {
      start = floor(call, call.time(1), call.time(2));
    }
    return call.is(1, SqlTypeName.DATE) ? call.cast(start, call.type(SqlTypeName.DATE)) : start;
  }

  private static RexNode floor(MacroCall call, RexNode time, RexNode origin) {
    RexNode width = call.interval(0);
    Optional<Long> amount = MacroCall.valueOf(width).map(BigDecimal::longValue);
    if (amount.filter(each -> each <= 0).isPresent()) {
      throw new InputException("a bucket must be longer than 0; correct its interval");
    } else if (IntervalText.isMonths(width)) {
      return amount
          .map(months -> TimeBuckets.monthStart(call.rex(), time, months))
          .orElseGet(
              () ->
                  call.call(
                      TimeBuckets.MONTH_START,
                      time,
                      call.cast(width, call.type(SqlTypeName.BIGINT))));
    }
    TimeExpression first = TimeExpression.of(PostgresZones.unmarked(origin), call.rex());
    Optional<Long> fixed = first.fixedBase(call.rex()).map(first.shift()::apply);
    return amount.isPresent() && fixed.isPresent()
        ? TimeBuckets.windowStart(call.rex(), time, amount.get(), fixed.get())
        : call.call(
            time.getType(),
            TimeBuckets.WINDOW_START,
            time,
            call.call(PostgresScalars.MILLISECONDS, width),
            call.call(PostgresScalars.MILLISECONDS, origin));
  }

  /** {@code extract(field FROM time)}, which is a numeric. */
  static RexNode extract(MacroCall call) {
    String field = call.constant(0).toLowerCase(Locale.ROOT).replaceFirst("s$", "");
    RexNode whole;
    if (call.isInterval(1)) {
      return ofInterval(call, field);
    } else if (field.equals("epoch")) {
      return call.call(TimeBuckets.EPOCH_SECONDS, call.time(1));
    } else if (field.equals("second") || field.equals("millisecond")) {
      RexNode minute = TimeBuckets.windowStart(call.rex(), call.time(1), MINUTE, 0);
      RexNode seconds =
          call.call(
              TimeBuckets.EPOCH_SECONDS,
              call.call(PostgresScalars.TIME_BETWEEN, call.time(1), minute));
      return field.equals("second")
          ? seconds
          : call.call(SqlStdOperatorTable.MULTIPLY, seconds, call.literal(SECOND));
    } else if (field.equals("minute") || field.equals("hour") || DATE_FIELDS.contains(field)) {
      // The rounding tells the planner how seldom the field changes.
      long unit = field.equals("minute") ? MINUTE : field.equals("hour") ? HOUR : DAY;
      whole =
          call.call(
              PostgresScalars.TIME_FIELD,
              call.literal(field),
              TimeBuckets.windowStart(call.rex(), call.time(1), unit, 0));
    } else {
      throw new InputException("the field %s is not supported".formatted(field));
    }
    return call.cast(whole, call.rex().getTypeFactory().decimalOf(whole.getType()));
  }

  private static RexNode ofInterval(MacroCall call, String field) {
    if (!field.equals("epoch") || IntervalText.isMonths(call.get(1))) {
      throw new InputException("of an interval, only the epoch of days or less is supported");
    }
    return call.call(TimeBuckets.EPOCH_SECONDS, call.get(1));
  }

  /** {@code to_timestamp(seconds)}. */
  static RexNode fromEpoch(MacroCall call) {
    return PostgresZones.zoned(
        call,
        MacroCall.valueOf(call.get(0))
            .map(seconds -> call.timestamp(PostgresScalars.fromEpoch(seconds.doubleValue())))
            .orElseGet(() -> call.call(PostgresScalars.FROM_EPOCH, call.floating(0))));
  }

  /**
   * {@code to_char(time, format)}. The time is first rounded to the finest field that may be shown.
   */
  static RexNode format(MacroCall call) {
    String fields = call.constant(1).replaceAll("\"[^\"]*\"", "").toUpperCase(Locale.ROOT);
    if (fields.matches("(?s).*(TZ|OF|TM).*")) {
      throw new InputException("to_char with TZ, OF or TM is not supported");
    }
    long unit =
        fields.matches("(?s).*(MS|US|FF).*")
            ? 1
            : fields.contains("SS")
                ? SECOND
                : fields.contains("MI")
                    ? MINUTE
                    : fields.matches("(?s).*(HH|[AP]\\.?M).*") ? HOUR : DAY;
    return call.call(
        call.type(SqlTypeName.VARCHAR),
        SqlLibraryOperators.TO_CHAR_PG,
        TimeBuckets.windowStart(call.rex(), call.time(0), unit, 0),
        call.get(1));
  }
}
