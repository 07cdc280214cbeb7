package io.asap.data;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.jspecify.annotations.Nullable;

/**
 * A table in CSV or JSON Lines files.
 *
 * @param time the column of event time; null for a table that does not change
 * @param types the types that are declared rather than inferred; with no files, all the columns
 */
public record TableFiles(
    String name,
    List<Path> files,
    @Nullable String time,
    Map<String, ColumnType> types,
    Notation notation) {
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");

  /** Reads the files, and adds the rows that were inserted into the table. */
  public StoredTable read(List<Insertion> inserted, Consumer<String> warnings) {
    Places places = new Places();
    try (TextTable text =
        new TextTable(places, time == null ? List.of() : List.of(time), notation)) {
      text.read(files, warnings);
      if (text.columns().isEmpty() && types.isEmpty()) {
        throw new InputException(
            "%s: the file is empty, so the table '%s' has no columns; add a header, or declare 'columns'"
                .formatted(files.get(0), name));
      }
      return convert(text, inserted, places, warnings);
    }
  }

  private StoredTable convert(
      TextTable text, List<Insertion> inserted, Places places, Consumer<String> warnings) {
    Map<TextColumn, ColumnType> declared = new HashMap<>();
    types.forEach((column, type) -> declared.put(text.declared(column), type));
    TextColumn timeColumn = time == null ? null : text.declared(time);
    if (timeColumn == null && !declared.containsKey(text.columns().get(0))) {
      refuseClosingTotal(text);
    }

    Map<String, ColumnType> rowType = new LinkedHashMap<>();
    Map<String, ColumnParser> parsers = new HashMap<>();
    List<Function<TextRow, ? extends @Nullable Object>> readers = new ArrayList<>();
    for (TextColumn column : text.columns()) {
      if (column.equals(timeColumn)) {
        TimeParser times = new TimeParser(text, column, warnings);
        RepeatedHour order = RepeatedHour.ofTable();
        readers.add(row -> times.parse(row, order));
        rowType.put(column.name(), ColumnType.TIMESTAMP);
      } else {
        ColumnParser parser = new ColumnParser(text, column, warnings);
        ColumnType type = Objects.requireNonNullElseGet(declared.get(column), parser::infer);
        readers.add(parser.values(type));
        rowType.put(column.name(), type);
        parsers.put(column.name(), parser);
      }
    }

    // A view, which is read after the rows.
    Map<String, NonNumbers> nonNumbers = Maps.transformValues(parsers, ColumnParser::nonNumbers);
    RelProtoDataType type =
        StoredTable.rowType(rowType, timeColumn == null ? -1 : timeColumn.index());
    if (timeColumn == null) {
      List<@Nullable Object[]> rows = new ArrayList<>();
      text.rows().forEach(row -> rows.add(values(row, readers)));
      inserted.forEach(insertion -> rows.addAll(insertion.rows(type, warnings)));
      return new StoredTable(name, rowType, nonNumbers, rows);
    }
    TimeSorter<EventRow> sorter = new TimeSorter<>(EventRow.CODEC);
    for (TextRow row : text.rows()) {
      @Nullable Object[] values = values(row, readers);
      sorter.add(
          new EventRow((Long) requireNonNull(values[timeColumn.index()]), row.place(), values));
    }
    for (Insertion insertion : inserted) {
      for (Object[] values : insertion.rows(type, warnings)) {
        sorter.add(
            new EventRow((Long) values[timeColumn.index()], insertion.place(places), values));
      }
    }
    // The merge needs the room.
    text.close();
    return new StoredEventTable(
        name, rowType, nonNumbers, timeColumn.index(), sorter.finish(), places, warnings);
  }

  /** With no time to give it away, a spreadsheet's row of totals would double every sum. */
  private static void refuseClosingTotal(TextTable text) {
    TextRow last = Iterables.getLast(text.rows(), null);
    TextColumn first = text.columns().get(0);
    if (last != null
        && TOTAL.matcher(last.text(first)).matches()
        && text.values(first).filter(cell -> cell.text().equals(last.text(first))).count() == 1) {
      throw first.fault(
          last.place(),
          "'%s' looks like a row of totals; remove the row, or declare the column in 'columns' to keep it"
              .formatted(last.text(first)));
    }
  }

  private static @Nullable Object[] values(
      TextRow row, List<Function<TextRow, ? extends @Nullable Object>> readers) {
    @Nullable Object[] values = new Object[readers.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = readers.get(i).apply(row);
    }
    return values;
  }
}
