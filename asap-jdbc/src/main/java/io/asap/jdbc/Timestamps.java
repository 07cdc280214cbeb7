package io.asap.jdbc;

import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.TimeZone;

/**
 * Converts between a client's timestamps and Calcite's milliseconds. Calcite's own conversion
 * passes through the JVM's zone, and so moves a time by an hour where summer time begins or ends.
 */
final class Timestamps {
  private Timestamps() {}

  /** Returns whether both count alike, which saves making a calendar. */
  private static boolean isPlain(long millis, TimeZone zone) {
    return millis >= 0 && zone.getRawOffset() == 0 && zone.getID().equals("UTC");
  }

  /** Returns the instant at which a zone's clocks show a time. */
  static Timestamp external(long millis, TimeZone zone) {
    if (isPlain(millis, zone)) {
      return new Timestamp(millis);
    }
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
    // Unlike java.time, a Timestamp has Julian days before 1582.
    Calendar clock = new GregorianCalendar(zone);
    clock.set(
        time.getYear(),
        time.getMonthValue() - 1,
        time.getDayOfMonth(),
        time.getHour(),
        time.getMinute(),
        time.getSecond());
    clock.set(Calendar.MILLISECOND, Math.floorMod(millis, 1000));
    return new Timestamp(clock.getTimeInMillis());
  }

  /** Returns what a zone's clocks show at an instant. */
  static long internal(Timestamp time, TimeZone zone) {
    if (isPlain(time.getTime(), zone)) {
      return time.getTime();
    }
    Calendar clock = new GregorianCalendar(zone);
    clock.setTimeInMillis(time.getTime());
    int year = clock.get(Calendar.YEAR);
    return LocalDate.of(
            clock.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year,
            clock.get(Calendar.MONTH) + 1,
            1)
        .plusDays(clock.get(Calendar.DAY_OF_MONTH) - 1)
        .atTime(
            clock.get(Calendar.HOUR_OF_DAY), clock.get(Calendar.MINUTE), clock.get(Calendar.SECOND))
        .toInstant(ZoneOffset.UTC)
        .plusMillis(clock.get(Calendar.MILLISECOND))
        .toEpochMilli();
  }
}
