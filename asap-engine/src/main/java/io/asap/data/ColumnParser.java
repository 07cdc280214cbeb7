package io.asap.data;

import com.google.common.primitives.Longs;
import io.asap.input.Quantities;
import io.asap.input.Times;
import io.asap.workload.InputException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Infers the type of a column from all its cells, and converts them to Calcite's internal form. */
final class ColumnParser {
  /** These mean NULL among numbers, booleans and times. In a column of text they are text. */
  private static final Set<String> MISSING =
      Set.of("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-");

  private static final Pattern LEADING_ZERO = Pattern.compile("0\\d.*");
  private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");
  private static final Pattern DRESSED_NUMBER =
      Pattern.compile("[-+(']?[$€£]?\\h?-?\\d+([,'’\\h]\\d+)*([.,]\\d+)?\\h?[%$€£)-]?");

  /** Counts that start below this are taken to start at the epoch, not to be dates in disguise. */
  private static final double NEAR_EPOCH = 10_000;

  private final TextColumn column;
  private final Notation notation;
  private final Consumer<String> warnings;
  private final List<String> present;

  ColumnParser(TextColumn column, Notation notation, Consumer<String> warnings) {
    this.column = column;
    this.notation = notation;
    this.warnings = warnings;
    this.present = column.distinct().stream().filter(text -> !MISSING.contains(text)).toList();
  }

  ColumnType infer() {
    if (present.isEmpty()) {
      return ColumnType.VARCHAR;
    } else if (present.stream().allMatch(text -> truth(text) != null)) {
      return ColumnType.BOOLEAN;
    } else if (present.stream().allMatch(text -> writtenTime(text) != null)) {
      return ColumnType.TIMESTAMP;
    } else if (present.stream().anyMatch(ColumnParser::isCode)) {
      return ColumnType.VARCHAR;
    } else if (column.has(TextColumn.Hint.STRINGS)) {
      if (present.stream().allMatch(Quantities::isNumber)) {
        warnings.accept(
            column.place(present.get(0))
                + " is read as text because it has numbers in quotes; give its type in 'columns'");
      }
      return ColumnType.VARCHAR;
    }
    DecimalMark mark = decimalMark();
    if (!reads(mark)) {
      warnIfMostlyNumbers(mark);
      return ColumnType.VARCHAR;
    }
    return present.stream().allMatch(text -> WHOLE.matcher(mark.plain(text)).matches())
        ? ColumnType.BIGINT
        : ColumnType.DOUBLE;
  }

  /** Returns the value by row. */
  IntFunction<? extends @Nullable Object> values(ColumnType type) {
    return switch (type) {
      case BIGINT -> numbers("a whole number", plain -> Longs.tryParse(plain.replace("+", "")));
      case DOUBLE -> doubles();
      case BOOLEAN -> parse("true or false", ColumnParser::truth);
      case TIMESTAMP -> times();
      case VARCHAR -> column.<String>parse(text -> text);
    };
  }

  IntFunction<@Nullable Double> doubles() {
    return numbers("a number", Quantities::sampleValue);
  }

  /** Returns the times of all rows, which must each have one. */
  long[] eventTimes(int rows) {
    IntFunction<@Nullable Long> parsed = times();
    long[] times = new long[rows];
    for (int row = 0; row < rows; row++) {
      Long time = parsed.apply(row);
      if (time == null) {
        throw new InputException(
            column.place(row) + ": the row has no time; give one or remove it");
      }
      times[row] = time;
    }
    return times;
  }

  private <T> IntFunction<@Nullable T> numbers(String kind, Function<String, @Nullable T> parser) {
    DecimalMark mark = decimalMark();
    return parse(
        kind + "; correct it, or set 'decimal' to point or comma if that is the cause",
        text -> {
          String plain = mark.plain(text);
          return plain == null ? null : parser.apply(plain);
        });
  }

  private IntFunction<@Nullable Long> times() {
    Times.Unit fallback = unitOfSmallCounts();
    return parse(
        "a time like 2024-05-01 12:00:00; correct it, or describe it in 'time_format', such as"
            + " dd/MM/yyyy HH:mm",
        text -> {
          Long written = writtenTime(text);
          String count = column.has(TextColumn.Hint.SEMICOLONS) ? text.replace(',', '.') : text;
          return written == null && Quantities.isNumber(count)
              ? Long.valueOf(countedTime(count, fallback))
              : written;
        });
  }

  private long countedTime(String count, Times.@Nullable Unit fallback) {
    Times.Unit unit =
        fallback != null ? fallback : Times.Unit.of(Double.parseDouble(count)).orElse(null);
    if (unit == null) {
      throw new InputException(
          ("'%s' is no recent time in epoch seconds or milliseconds; set 'time_unit' to s, ms, us"
                  + " or ns, or 'time_format' if it is a date such as yyyyMMdd")
              .formatted(count));
    }
    return unit.toMillis(count);
  }

  /** Returns the declared unit, or seconds if all counts are small and some are close to zero. */
  private Times.@Nullable Unit unitOfSmallCounts() {
    if (notation.timeUnit() != null || !present.stream().allMatch(Quantities::isNumber)) {
      return notation.timeUnit();
    }
    DoubleSummaryStatistics counts =
        present.stream().mapToDouble(Double::parseDouble).summaryStatistics();
    if (counts.getMin() >= NEAR_EPOCH || counts.getMax() >= 1e8) {
      return null;
    }
    warnings.accept(
        column.place(present.get(0)) + ": read as seconds since 1970; 'time_unit' sets the unit");
    return Times.Unit.S;
  }

  private @Nullable Long writtenTime(String text) {
    DateTimeFormatter format = notation.timeFormat();
    if (format == null) {
      return Times.iso(text, notation.zone());
    }
    try {
      TemporalAccessor fields = format.parse(text);
      LocalTime time =
          Objects.requireNonNullElse(fields.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
      ZoneId zone =
          Objects.requireNonNullElse(fields.query(TemporalQueries.zone()), notation.zone());
      return ZonedDateTime.of(LocalDate.from(fields), time, zone).toInstant().toEpochMilli();
    } catch (DateTimeException e) {
      return Times.iso(text, notation.zone());
    }
  }

  private <T> IntFunction<@Nullable T> parse(
      String expected, Function<String, @Nullable T> parser) {
    return column.parse(
        text -> {
          T value = parser.apply(text);
          if (value == null && !MISSING.contains(text)) {
            throw new InputException("'" + text + "' is not " + expected);
          }
          return value;
        });
  }

  /** Settles what 1,234 and 1.234 mean from the other cells and the delimiter, or refuses to. */
  private DecimalMark decimalMark() {
    if (notation.decimalMark() != null) {
      return notation.decimalMark();
    }
    boolean semicolons = column.has(TextColumn.Hint.SEMICOLONS);
    Optional<String> withComma = present.stream().filter(text -> text.contains(",")).findFirst();
    if (withComma.isEmpty() && !semicolons) {
      return DecimalMark.POINT;
    } else if (!reads(DecimalMark.COMMA)) {
      return semicolons && withComma.isPresent() && !reads(DecimalMark.POINT)
          ? DecimalMark.COMMA
          : DecimalMark.POINT;
    } else if (!reads(DecimalMark.POINT)) {
      return column.has(TextColumn.Hint.COMMAS) ? DecimalMark.POINT : DecimalMark.COMMA;
    } else if (semicolons && withComma.isPresent()) {
      return DecimalMark.COMMA;
    }
    Optional<String> ambiguous =
        withComma.or(() -> present.stream().filter(text -> text.contains(".")).findFirst());
    if (ambiguous.isPresent()) {
      throw new InputException(
          "%s: '%s' may be a fraction or thousands; set 'decimal' to point or comma"
              .formatted(column.place(ambiguous.get()), ambiguous.get()));
    }
    return DecimalMark.POINT;
  }

  private boolean reads(DecimalMark mark) {
    return present.stream().allMatch(text -> mark.plain(text) != null);
  }

  private void warnIfMostlyNumbers(DecimalMark mark) {
    if (column.share(text -> mark.plain(text) != null || DRESSED_NUMBER.matcher(text).matches())
        > 0.5) {
      String odd =
          present.stream().filter(text -> mark.plain(text) == null).findFirst().orElseThrow();
      warnings.accept(
          "%s is read as text because '%s' is not a number; correct it, or give its type in 'columns'"
              .formatted(column.place(odd), odd));
    }
  }

  /** A number would lose a code's leading zeros, or the last digits of a very long one. */
  private static boolean isCode(String text) {
    return LEADING_ZERO.matcher(text).matches()
        || (text.length() > 18 && WHOLE.matcher(text).matches() && Longs.tryParse(text) == null);
  }

  private static @Nullable Boolean truth(String text) {
    return (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))
        ? Boolean.valueOf(text)
        : null;
  }
}
