package io.asap.data;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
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

  public StoredTable read(Consumer<String> warnings) {
    TextTable text = TextTable.read(files, time == null ? List.of() : List.of(time), warnings);
    Map<TextColumn, ColumnType> declared = new HashMap<>();
    types.forEach((column, type) -> declared.put(text.declared(column), type));
    TextColumn timeColumn = time == null ? null : text.declared(time);

    List<TextColumn> columns = text.columns();
    List<@Nullable Object[]> rows = new ArrayList<>(text.size());
    for (int row = 0; row < text.size(); row++) {
      rows.add(new Object[columns.size()]);
    }
    Map<String, ColumnType> rowType = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      TextColumn column = columns.get(i);
      ColumnParser parser = new ColumnParser(column, notation, warnings);
      IntFunction<? extends @Nullable Object> values;
      if (column.equals(timeColumn)) {
        long[] times = parser.eventTimes(text.size());
        values = row -> times[row];
        rowType.put(column.name(), ColumnType.TIMESTAMP);
      } else {
        ColumnType type = Objects.requireNonNullElseGet(declared.get(column), parser::infer);
        values = parser.values(type);
        rowType.put(column.name(), type);
      }
      for (int row = 0; row < text.size(); row++) {
        rows.get(row)[i] = values.apply(row);
      }
    }
    if (timeColumn == null) {
      return new StoredTable(name, rowType, rows);
    }
    int position = columns.indexOf(timeColumn);
    rows.sort(Comparator.comparingLong(row -> (Long) requireNonNull(row[position])));
    return new StoredEventTable(name, rowType, rows, position);
  }
}
