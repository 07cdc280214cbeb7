package io.asap.data;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.asap.input.Quantities;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Infers the type of a column from all its cells, and converts them to Calcite's internal form. */
final class ColumnParser {
  private final TextTable table;
  private final TextColumn column;
  private final Consumer<String> warnings;
  private @Nullable String oddCell;
  private @Nullable String textCell;

  ColumnParser(TextTable table, TextColumn column, Consumer<String> warnings) {
    this.table = table;
    this.column = column;
    this.warnings = warnings;
  }

  ColumnType infer() {
    NumberSurvey numbers = column.numbers();
    if (!column.hasValues()) {
      return ColumnType.VARCHAR;
    } else if (column.hasOnlyTruths()) {
      return ColumnType.BOOLEAN;
    } else if (column.hasOnlyTimes()) {
      return ColumnType.TIMESTAMP;
    } else if (numbers.hasCodes()
        || (numbers.hasLikelyCodes() && !column.has(TextColumn.Hint.NUMBERS))) {
      return ColumnType.VARCHAR;
    } else if (column.has(TextColumn.Hint.STRINGS)) {
      if (numbers.firstOdd(DecimalMark.POINT).isEmpty()) {
        warnings.accept(
            column.place(column.first().orElseThrow().place())
                + " is read as text because it has numbers in quotes; give its type in 'columns'");
      }
      return ColumnType.VARCHAR;
    }
    DecimalMark mark = numbers.decimalMark(column);
    Optional<Cell> odd = numbers.firstOdd(mark);
    if (odd.isEmpty()) {
      return numbers.isWhole(mark) ? ColumnType.BIGINT : ColumnType.DOUBLE;
    } else if (numbers.isMostlyNumbers()) {
      oddCell =
          "%s is read as text because '%s' is not a number"
              .formatted(column.place(odd.get().place()), odd.get().text());
      warnings.accept(oddCell + "; correct it, or give its type in 'columns'");
    }
    return ColumnType.VARCHAR;
  }

  /** Returns the cells that stand in the way of reading text as numbers, once all are read. */
  NonNumbers nonNumbers() {
    return new NonNumbers(textCell, oddCell);
  }

  /** Returns a reader of this column, which must be given the rows in the files' order. */
  Function<TextRow, ? extends @Nullable Object> values(ColumnType type) {
    return switch (type) {
      case BIGINT -> numbers("a whole number", plain -> Longs.tryParse(plain.replace("+", "")));
      case DOUBLE -> doubles();
      case BOOLEAN -> parse("true or false", TextColumn::truth);
      case TIMESTAMP -> times();
      case VARCHAR -> this::text;
    };
  }

  private @Nullable String text(TextRow row) {
    String text = row.text(column);
    if (textCell == null && !text.isEmpty() && !Quantities.isNumber(text)) {
      textCell = "%s: '%s' is not a number".formatted(column.place(row.place()), text);
    }
    return Strings.emptyToNull(text);
  }

  Function<TextRow, @Nullable Double> doubles() {
    return numbers("a number", Quantities::sampleValue);
  }

  private Function<TextRow, @Nullable Long> times() {
    TimeParser times = new TimeParser(table, column, warnings);
    RepeatedHour order = RepeatedHour.ofTable();
    return row -> Cell.isMissing(row.text(column)) ? null : times.parse(row, order);
  }

  private <T> Function<TextRow, @Nullable T> numbers(
      String kind, Function<String, @Nullable T> parser) {
    DecimalMark mark = column.numbers().decimalMark(column);
    return parse(
        kind + "; correct it, or set 'decimal' to point or comma if that is the cause",
        text -> {
          String plain = mark.plain(text);
          return plain == null ? null : parser.apply(plain);
        });
  }

  private <T> Function<TextRow, @Nullable T> parse(
      String expected, Function<String, @Nullable T> parser) {
    return row -> {
      String text = row.text(column);
      if (Cell.isMissing(text)) {
        return null;
      }
      T value = parser.apply(text);
      if (value == null) {
        throw column.fault(row.place(), "'" + text + "' is not " + expected);
      }
      return value;
    };
  }
}
