package io.asap.function;

import io.asap.time.CalendarShift.Kind;
import io.asap.time.CalendarShift.Step;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;

/** The functions from which buckets of time are made, besides Calcite's own. */
public final class TimeBuckets {
  /** Takes a time, a width and an offset in milliseconds, and gives the start of its window. */
  public static final JavaFunction WINDOW_START =
      new JavaFunction(
          "WINDOW_START",
          ReturnTypes.ARG0,
          literals ->
              arguments ->
                  arguments[0] instanceof Long time
                          && arguments[1] instanceof Long width
                          && arguments[2] instanceof Long offset
                      ? time - Math.floorMod(time - offset, positive(width))
                      : null);

  /** Takes a time and a number of months, and gives the start of its bucket of so many. */
  public static final JavaFunction MONTH_START = move("MONTH_START", Kind.FLOOR_MONTHS);

  /** Takes a time in UTC and the id of a zone, and gives what that zone's clocks show. */
  public static final JavaFunction TO_ZONE = move("TO_ZONE", Kind.TO_ZONE);

  /** The inverse. */
  public static final JavaFunction FROM_ZONE = move("FROM_ZONE", Kind.FROM_ZONE);

  /**
   * Takes a time in UTC, the id of a zone and a width of at most an hour, and gives the start of
   * its window in that zone. An hour that the clocks show twice is two windows.
   */
  public static final JavaFunction ZONED_WINDOW_START =
      move("ZONED_WINDOW_START", Kind.FLOOR_IN_ZONE);

  /** What each of those does to its time. */
  static final Map<SqlOperator, Kind> MOVES =
      Map.of(
          WINDOW_START, Kind.FLOOR_MILLIS,
          MONTH_START, Kind.FLOOR_MONTHS,
          TO_ZONE, Kind.TO_ZONE,
          FROM_ZONE, Kind.FROM_ZONE,
          ZONED_WINDOW_START, Kind.FLOOR_IN_ZONE);

  /** Gives the seconds of a time since 1970, or those of an interval, with their fraction. */
  public static final JavaFunction EPOCH_SECONDS =
      JavaFunction.strict(
          "EXACT_EPOCH_SECONDS",
          binding -> binding.getTypeFactory().createSqlType(SqlTypeName.DECIMAL, 19, 3),
          arguments -> BigDecimal.valueOf((Long) arguments[0], 3));

  private TimeBuckets() {}

  private static JavaFunction move(String name, Kind kind) {
    return JavaFunction.strict(
        name, ReturnTypes.ARG0, arguments -> step(kind, arguments).apply((Long) arguments[0]));
  }

  /** Returns the step of a call, given its arguments. The first, the time, is not read. */
  static Step step(Kind kind, Object[] arguments) {
    if (arguments[1] instanceof String zone) {
      return new Step(kind, arguments.length > 2 ? (Long) arguments[2] : 0, 0, zone);
    }
    long amount = positive((Long) arguments[1]);
    long origin = arguments.length > 2 ? Math.floorMod((Long) arguments[2], amount) : 0;
    return new Step(kind, amount, origin, null);
  }

  private static long positive(long width) {
    if (width <= 0) {
      throw new EvaluationException("a bucket must be longer than 0; correct its interval");
    }
    return width;
  }

  /** Returns the start of a time's window, among those of a width that start at an origin. */
  public static RexNode windowStart(
      RexBuilder rex, RexNode time, long widthMillis, long originMillis) {
    return rex.makeCall(
        WINDOW_START,
        time,
        rex.makeBigintLiteral(BigDecimal.valueOf(widthMillis)),
        rex.makeBigintLiteral(BigDecimal.valueOf(Math.floorMod(originMillis, widthMillis))));
  }

  /** Returns the start of a time's bucket of some months. */
  public static RexNode monthStart(RexBuilder rex, RexNode time, long months) {
    return rex.makeCall(MONTH_START, time, rex.makeBigintLiteral(BigDecimal.valueOf(months)));
  }
}
