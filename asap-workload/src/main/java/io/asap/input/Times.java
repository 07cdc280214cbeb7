package io.asap.input;

import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses points in time into milliseconds since the epoch. Finer digits are cut. */
public final class Times {
  private static final Pattern ISO =
      Pattern.compile(
          "(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)"
              + "(?:[Tt ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,3})\\d*)?)?"
              + " ?([Zz]|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?(?: UTC)?)?");

  /** A 0 stands for any digit, and the T may be a space. A fraction and a Z may follow. */
  private static final String USUAL = "0000-00-00T00:00:00";

  /** A year, a month, a date, or a date and a time, written without separators. */
  private static final Pattern COMPACT =
      Pattern.compile(
          "(19|20)\\d\\d((0[1-9]|1[0-2])((0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-3])([0-5]\\d){0,2})?)?)?");

  /** A unit in which time is counted from the epoch. */
  public enum Unit {
    S,
    MS,
    US,
    NS;

    /** Returns the one unit in which a count falls between the years 1973 and 2286, if any. */
    public static Optional<Unit> of(double count) {
      for (Unit unit : values()) {
        double seconds = count / Math.pow(10, 3 + unit.digitsBelowMillis());
        if (1e8 <= seconds && seconds < 1e10) {
          return Optional.of(unit);
        }
      }
      return Optional.empty();
    }

    /** Converts a count, given as a decimal number. */
    public long toMillis(String count) {
      double rough = Math.abs(Quantities.number(count)) / Math.pow(10, digitsBelowMillis());
      if (rough > 2.5e14) {
        throw new InputException(
            "'" + count + "' is too far from 1970 to be a time; check its unit");
      }
      return rough == 0
          ? 0
          : new BigDecimal(count)
              .movePointLeft(digitsBelowMillis())
              .setScale(0, RoundingMode.FLOOR)
              .longValueExact();
    }

    private int digitsBelowMillis() {
      return switch (this) {
        case S -> -3;
        case MS -> 0;
        case US -> 3;
        case NS -> 6;
      };
    }
  }

  private Times() {}

  /** Parses an ISO time, in UTC if it has no zone, or a count of seconds or finer units. */
  public static long parse(String text) {
    if (isCompactDate(text)) {
      throw new InputException(
          "'"
              + text
              + "' could be a date or a count since 1970; write one like 2024-05-01T12:00:00Z");
    } else if (Quantities.isNumber(text)) {
      return Unit.of(Double.parseDouble(text)).orElse(Unit.S).toMillis(text);
    }
    ZonedDateTime time = iso(text, ZoneOffset.UTC);
    if (time == null) {
      throw new InputException(
          "'" + text + "' is not a time; write one like 2024-05-01T12:00:00Z, or epoch seconds");
    }
    return time.toInstant().toEpochMilli();
  }

  /** Returns whether a number looks like a date, such as 2025 or 202503160915. */
  public static boolean isCompactDate(String text) {
    return COMPACT.matcher(text).matches();
  }

  /** Returns an ISO date or time, read in {@code zone} if it names none; null for other text. */
  public static @Nullable ZonedDateTime iso(String text, ZoneId zone) {
    try {
      ZonedDateTime usual = inUsualForm(text, zone);
      return usual != null ? usual : inAnyForm(text, zone);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** Reads the form that most programs write, several times as fast as the pattern does. */
  private static @Nullable ZonedDateTime inUsualForm(String text, ZoneId zone) {
    int end = USUAL.length();
    if (text.length() < end) {
      return null;
    }
    for (int i = 0; i < end; i++) {
      char given = text.charAt(i);
      char form = USUAL.charAt(i);
      if (form == '0'
          ? given < '0' || given > '9'
          : given != form && (form != 'T' || given != ' ')) {
        return null;
      }
    }
    int millis = 0;
    if (text.startsWith(".", end)) {
      int start = end + 1;
      end = Quantities.afterDigits(text, start);
      if (end == start) {
        return null;
      }
      for (int i = start; i < start + 3; i++) {
        millis = 10 * millis + (i < end ? text.charAt(i) - '0' : 0);
      }
    }
    boolean isUtc = text.startsWith("Z", end);
    return end + (isUtc ? 1 : 0) < text.length()
        ? null
        : ZonedDateTime.of(
            100 * twoDigits(text, 0) + twoDigits(text, 2),
            twoDigits(text, 5),
            twoDigits(text, 8),
            twoDigits(text, 11),
            twoDigits(text, 14),
            twoDigits(text, 17),
            millis * 1_000_000,
            isUtc ? ZoneOffset.UTC : zone);
  }

  private static int twoDigits(String text, int at) {
    return 10 * (text.charAt(at) - '0') + text.charAt(at + 1) - '0';
  }

  private static @Nullable ZonedDateTime inAnyForm(String text, ZoneId zone) {
    Matcher parts = ISO.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    LocalDateTime local =
        LocalDateTime.of(
            field(parts, 1),
            field(parts, 2),
            field(parts, 3),
            field(parts, 4),
            field(parts, 5),
            field(parts, 6));
    String offset = parts.group(8);
    ZoneId stated = offset == null ? zone : ZoneId.of(offset.toUpperCase(Locale.ROOT));
    String fraction = parts.group(7);
    int millis = fraction == null ? 0 : Integer.parseInt((fraction + "00").substring(0, 3));
    return local.withNano(millis * 1_000_000).atZone(stated);
  }

  /** Parses a zone such as {@code Europe/Paris} or {@code +02:00}. */
  public static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw new InputException(
          "'" + text + "' is not a time zone; write one like America/New_York or +02:00", e);
    }
  }

  private static int field(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
