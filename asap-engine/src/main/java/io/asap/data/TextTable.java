package io.asap.data;

import static java.util.Objects.requireNonNull;

import io.asap.input.Names;
import io.asap.input.TextFiles;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The cells of a source's files before they have types, and the place of each row. */
final class TextTable {
  private static final Pattern JSON = Pattern.compile("\\s*(\\[\\s*)?\\{\\s*[\"}]");

  private final Map<String, TextColumn> columns = new LinkedHashMap<>();
  private final NavigableMap<Integer, Path> fileByFirstRow = new TreeMap<>();
  private final IntList lines = new IntArrayList();

  /**
   * Reads CSV and JSON Lines files.
   *
   * @param expected columns that every file must have, by which a header is told from a title
   */
  static TextTable read(List<Path> files, List<String> expected, Consumer<String> warnings) {
    TextTable table = new TextTable();
    for (Path file : files) {
      String text = TextFiles.read(file);
      table.fileByFirstRow.put(table.size(), file);
      if (text.isBlank()) {
        warnings.accept(file + ": the file is empty");
      } else if (JSON.matcher(text).lookingAt()) {
        JsonLinesReader.read(file, text, table);
      } else {
        CsvReader.read(file, text, CsvHeader.find(file, text, expected, warnings), table);
      }
    }
    return table;
  }

  int size() {
    return lines.size();
  }

  /** Starts a row, whose cells are empty until they are set, and returns its index. */
  int addRow(int line) {
    lines.add(line);
    return lines.size() - 1;
  }

  List<TextColumn> columns() {
    return List.copyOf(columns.values());
  }

  List<String> names() {
    return List.copyOf(columns.keySet());
  }

  /** Returns the column with a name, in any case, and adds it if it is new. */
  TextColumn column(String name) {
    return columns.computeIfAbsent(
        Names.find(name, columns.keySet()).orElse(name), key -> new TextColumn(key, this::place));
  }

  /** Returns a column that the source names, which must be there unless there are no rows. */
  TextColumn declared(String name) {
    if (size() > 0 && Names.find(name, columns.keySet()).isEmpty()) {
      throw Names.unknown("column", name, columns.keySet()).at(place(0));
    }
    return column(name);
  }

  String place(int row) {
    return requireNonNull(fileByFirstRow.floorEntry(row)).getValue() + ":" + lines.getInt(row);
  }
}
