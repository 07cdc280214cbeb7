package io.asap.sql.macro;

import com.google.common.base.Strings;
import io.asap.function.EvaluationException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A time as ISO 8601 and SQL write it, such as {@code 2025-03-04 09:00} or {@code
 * 2025-03-04T09:00:00.5+01:00}. Digits finer than a millisecond are cut.
 *
 * @param shown the milliseconds of the date and the time of day, whatever the offset
 */
public record TimeText(long shown, long offsetMillis) {
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)\\s*(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:(?:T|\\s+)(\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d*))?)?)?"
              + "\\s*(?:Z|UTC|GMT|([-+])(\\d\\d?)(?::?(\\d\\d))?)?\\s*");

  public static TimeText parse(String text) {
    Matcher parts = TIME.matcher(text);
    try {
      if (parts.matches()) {
        IntUnaryOperator part =
            group -> parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
        LocalDateTime time =
            LocalDateTime.of(
                part.applyAsInt(1),
                part.applyAsInt(2),
                part.applyAsInt(3),
                part.applyAsInt(4),
                part.applyAsInt(5),
                part.applyAsInt(6));
        int millis =
            Integer.parseInt((Strings.nullToEmpty(parts.group(7)) + "000").substring(0, 3));
        long offset =
            1000L
                * ZoneOffset.ofHoursMinutes(part.applyAsInt(9), part.applyAsInt(10))
                    .getTotalSeconds();
        return new TimeText(
            time.toInstant(ZoneOffset.UTC).toEpochMilli() + millis,
            "-".equals(parts.group(8)) ? -offset : offset);
      }
    } catch (DateTimeException e) {
      throw new EvaluationException("'%s' is not a time: %s".formatted(text, e.getMessage()), e);
    }
    throw new EvaluationException(
        "'%s' is not a time; write one such as '2025-03-04 09:00:00'".formatted(text));
  }

  /** Returns the time in UTC. */
  public long instant() {
    return shown - offsetMillis;
  }
}
