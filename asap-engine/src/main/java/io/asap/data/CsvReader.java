package io.asap.data;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.asap.input.Quantities;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads the rows below a CSV header. Blank rows and repeats of the header are passed over. */
final class CsvReader {
  private final Path file;
  private final CsvHeader header;
  private final TextTable table;

  /** By position; null for a column with no name while it is empty. */
  private final List<@Nullable TextColumn> columns = new ArrayList<>();

  private CsvReader(Path file, CsvHeader header, TextTable table) {
    this.file = file;
    this.header = header;
    this.table = table;
    checkNames();
    header.names().forEach(name -> columns.add(name.isEmpty() ? null : column(name)));
  }

  static void read(Path file, String text, CsvHeader header, TextTable table) {
    new CsvReader(file, header, table).readRows(text);
  }

  static String trim(String cell) {
    return CharMatcher.whitespace().trimFrom(cell);
  }

  /** Returns the name given to a column that has none, such as a data frame's index. */
  static String unnamed(int position) {
    return "column " + (position + 1);
  }

  private void checkNames() {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : header.names()) {
      if (!name.isEmpty() && !names.add(name)) {
        throw fault(header.line(), "two columns are named '" + name + "'; rename one");
      }
    }
    if (names.stream().allMatch(Quantities::isNumber)) {
      throw fault(header.line(), "this row holds only numbers; put a header above it");
    }
    Set<String> earlier = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    earlier.addAll(table.names());
    earlier.removeIf(name -> name.equals(unnamed(0)));
    if (!earlier.isEmpty() && !earlier.equals(names)) {
      throw fault(
          header.line(),
          "the columns differ from the earlier files' in %s; give all files the same columns"
              .formatted(Sets.symmetricDifference(earlier, names)));
    }
  }

  private void readRows(String text) {
    int line = header.line() + 1;
    try (StringReader reader = new StringReader(text)) {
      for (int skipped = 0, c = 0; skipped < header.line() && c >= 0; ) {
        c = reader.read();
        skipped += c == '\n' ? 1 : 0;
      }
      CSVParser parser = header.format().parse(reader);
      for (CSVRecord record : parser) {
        addRow(line, record.values());
        line = header.line() + 1 + (int) parser.getCurrentLineNumber();
      }
    } catch (IOException | UncheckedIOException e) {
      throw fault(
          line, "a quoted cell is not closed where it should be; write a quote inside one as \"\"");
    }
  }

  private void addRow(int line, String[] cells) {
    int filled = 0;
    for (int i = 0; i < cells.length; i++) {
      cells[i] = trim(cells[i]);
      filled = cells[i].isEmpty() ? filled : i + 1;
    }
    if (filled == 0 || header.names().equals(Arrays.asList(cells))) {
      return;
    }
    if (filled > columns.size() || lacksCells(cells.length)) {
      throw fault(
          line,
          "the row has %d cells but the header has %d; %s"
              .formatted(
                  cells.length,
                  columns.size(),
                  cells.length < columns.size()
                      ? "complete or remove it"
                      : "quote cells that hold '" + header.delimiter() + "'"));
    }
    int row = table.addRow(line);
    for (int i = 0; i < filled; i++) {
      TextColumn column = columns.get(i);
      if (column == null && !cells[i].isEmpty()) {
        if (i > 0) {
          throw fault(line, unnamed(i) + " has a value but no name; name it in the header");
        }
        column = column(unnamed(i));
        columns.set(i, column);
      }
      if (column != null) {
        column.set(row, cells[i]);
      }
    }
  }

  private boolean lacksCells(int count) {
    return count < columns.size()
        && columns.subList(count, columns.size()).stream().anyMatch(Objects::nonNull);
  }

  private TextColumn column(String name) {
    TextColumn column = table.column(name);
    if (header.delimiter() == ',') {
      column.hint(TextColumn.Hint.COMMAS);
    } else if (header.delimiter() == ';') {
      column.hint(TextColumn.Hint.SEMICOLONS);
    }
    return column;
  }

  private InputException fault(int line, String message) {
    return new InputException(message).at(file + ":" + line);
  }
}
