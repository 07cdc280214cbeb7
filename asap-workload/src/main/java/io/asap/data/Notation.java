package io.asap.data;

import io.asap.input.Times;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a source declares about the way its files write times and numbers. What is null is inferred.
 *
 * @param zone the zone of times that name none
 * @param timeFormat the format of times that are not ISO
 * @param timeUnit the unit of times that are numbers
 */
public record Notation(
    ZoneId zone,
    @Nullable DateTimeFormatter timeFormat,
    Times.@Nullable Unit timeUnit,
    @Nullable DecimalMark decimalMark) {

  /** Returns a time in the declared format or in ISO's; null for other text. */
  @Nullable ZonedDateTime writtenTime(String text) {
    if (timeFormat == null) {
      return Times.iso(text, zone);
    }
    try {
      TemporalAccessor fields = timeFormat.parse(text);
      ZoneId offset = fields.query(TemporalQueries.offset());
      ZoneId stated = offset != null ? offset : fields.query(TemporalQueries.zoneId());
      return ZonedDateTime.of(
          LocalDate.from(fields),
          Objects.requireNonNullElse(fields.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT),
          Objects.requireNonNullElse(stated, zone));
    } catch (DateTimeException e) {
      return Times.iso(text, zone);
    }
  }
}
