package io.asap.data;

import com.google.common.base.CharMatcher;
import io.asap.input.Quantities;
import io.asap.input.Times;
import io.asap.workload.InputException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Reads the cells of a column as times: dates as they are written, or counts since 1970. */
final class TimeParser {
  /** Counts that start below this are taken to start at the epoch, not to be dates in disguise. */
  private static final double NEAR_EPOCH = 10_000;

  /** A spreadsheet counts days from here. */
  private static final LocalDate SERIAL_ZERO = LocalDate.of(1899, 12, 30);

  /** Like 2503160915. As a count, it would lie after 2039 or before 1983. */
  private static final Pattern SHORT_YEAR_DATE =
      Pattern.compile(
          "(2[2-9]|3\\d)(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])([0-5]\\d){1,2}");

  private final TextTable table;
  private final TextColumn column;
  private final Notation notation;
  private final Times.@Nullable Unit unit;

  /** The cell before, which the rows of one scrape repeat. */
  private @Nullable String text;

  private long earlier;
  private long later;

  TimeParser(TextTable table, TextColumn column, Consumer<String> warnings) {
    this.table = table;
    this.column = column;
    this.notation = column.notation();
    boolean declared = notation.timeUnit() != null || notation.timeFormat() != null;
    this.unit = declared ? notation.timeUnit() : inferUnit(warnings);
  }

  /** Returns seconds if all counts are small and some are close to zero. */
  private Times.@Nullable Unit inferUnit(Consumer<String> warnings) {
    Cell first = table.values(column).findFirst().orElse(null);
    if (first == null) {
      return null;
    } else if (table.values(column).map(Cell::text).allMatch(TimeParser::looksLikeDate)) {
      throw column.fault(
          first.place(),
          ("'%s' could be a date or a count since 1970; set 'time_format', such as yyyyMMddHHmm,"
                  + " or 'time_unit'")
              .formatted(first.text()));
    } else if (counts().allMatch(count -> count < 1e8)
        && counts().anyMatch(count -> count < NEAR_EPOCH)) {
      warnings.accept(
          column.place(first.place()) + ": read as seconds since 1970; 'time_unit' sets the unit");
      return Times.Unit.S;
    }
    return null;
  }

  private static boolean looksLikeDate(String text) {
    return Times.isCompactDate(text) || SHORT_YEAR_DATE.matcher(text).matches();
  }

  private DoubleStream counts() {
    return table
        .values(column)
        .mapToDouble(
            cell ->
                Quantities.isNumber(cell.text()) ? Double.parseDouble(cell.text()) : Double.NaN);
  }

  /** Returns the time of a row, which must have one. */
  long parse(TextRow row, RepeatedHour order) {
    String cell = row.text(column);
    if (!cell.equals(text)) {
      try {
        read(cell);
      } catch (InputException e) {
        throw e.at(column.place(row.place()));
      }
      text = cell;
    }
    return order.resolve(earlier, later);
  }

  private void read(String cell) {
    ZonedDateTime written = notation.writtenTime(cell);
    if (written != null) {
      earlier = written.toInstant().toEpochMilli();
      later = written.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
    } else {
      earlier = counted(cell);
      later = earlier;
    }
  }

  private long counted(String cell) {
    String count = column.has(TextColumn.Hint.SEMICOLONS) ? cell.replace(',', '.') : cell;
    if (!Quantities.isNumber(count) || (unit == null && notation.timeFormat() != null)) {
      throw new InputException(whyNoTime(cell));
    } else if (unit != null) {
      return unit.toMillis(count);
    }
    double number = Double.parseDouble(count);
    return Times.Unit.of(number)
        .orElseThrow(() -> new InputException(whyNoCount(cell, number)))
        .toMillis(count);
  }

  private String whyNoTime(String cell) {
    if (Cell.isMissing(cell)) {
      return "the row has no time; give one or remove it";
    } else if (CharMatcher.inRange('0', '9').matchesNoneOf(cell)
        || (text != null && Character.isLetter(cell.charAt(0)))) {
      return "'%s' is not a time; correct it, or remove the row if it holds totals or a note"
          .formatted(cell);
    } else if (notation.timeFormat() != null) {
      return "'%s' is not a time as 'time_format' describes it; correct one of the two"
          .formatted(cell);
    }
    return ("'%s' is not a time like 2024-05-01 12:00:00; correct it, or describe it in"
            + " 'time_format', such as dd/MM/yyyy HH:mm")
        .formatted(cell);
  }

  private static String whyNoCount(String cell, double number) {
    if (20_000 <= number && number < 80_000) {
      return ("'%s' looks like a spreadsheet's serial date for %s; format the column there as"
              + " yyyy-mm-dd hh:mm:ss and save it again")
          .formatted(cell, SERIAL_ZERO.plusDays((long) number));
    }
    return ("'%s' is no recent time in epoch seconds or milliseconds; set 'time_unit' to s, ms, us"
            + " or ns, or 'time_format' if it is a date such as yyyyMMdd")
        .formatted(cell);
  }
}
