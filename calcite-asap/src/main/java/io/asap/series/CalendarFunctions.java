package io.asap.series;

import com.google.common.collect.ImmutableMap;
import io.asap.function.JavaFunction;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.ToIntFunction;

/** PromQL's functions of time, which it counts in seconds since the epoch and reads in UTC. */
public final class CalendarFunctions {
  /** {@code EPOCH_SECONDS(timestamp)}: the seconds since the epoch, with their fraction. */
  public static final JavaFunction EPOCH_SECONDS =
      new JavaFunction(
          "EPOCH_SECONDS",
          FloatFunctions.DOUBLE,
          literals -> arguments -> arguments[0] instanceof Long millis ? millis / 1000.0 : null);

  /** The parts of a date, by their names in PromQL. A value that is no date gives NaN. */
  public static final ImmutableMap<String, JavaFunction> FIELDS =
      ImmutableMap.ofEntries(
          field("minute", LocalDateTime::getMinute),
          field("hour", LocalDateTime::getHour),
          field("day_of_week", time -> time.getDayOfWeek().getValue() % 7),
          field("day_of_month", LocalDateTime::getDayOfMonth),
          field("day_of_year", LocalDateTime::getDayOfYear),
          field("days_in_month", time -> time.toLocalDate().lengthOfMonth()),
          field("month", LocalDateTime::getMonthValue),
          field("year", LocalDateTime::getYear));

  /** Within the billion years either way that {@code java.time} covers. */
  private static final double MAX_SECONDS = 3e16;

  private CalendarFunctions() {}

  private static Map.Entry<String, JavaFunction> field(
      String name, ToIntFunction<LocalDateTime> field) {
    return FloatFunctions.unary(
        name,
        seconds ->
            Math.abs(seconds) <= MAX_SECONDS
                ? field.applyAsInt(LocalDateTime.ofEpochSecond((long) seconds, 0, ZoneOffset.UTC))
                : Double.NaN);
  }
}
