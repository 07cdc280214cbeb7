package io.asap.data;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.asap.input.Names;
import io.asap.input.Quantities;
import io.asap.workload.InputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.ProxyReader;
import org.apache.commons.io.input.SequenceReader;

/** Reads the rows of a CSV file. Blank rows and repeats of the header are passed over. */
final class CsvReader {
  /** The name of a first column that has none, such as a data frame's index. */
  static final String INDEX = "column 1";

  private static final int LINES_SEARCHED = 50;

  /** A quote that is never closed would otherwise take the rest of the file into memory. */
  private static final int MAX_ROW_CHARS = 16 << 20;

  private final Path file;
  private final CsvHeader header;
  private final TextTable table;

  /** By position in the file, the index of the table's column; -1 while it has no name. */
  private final int[] columns;

  private long rowChars;

  private CsvReader(Path file, CsvHeader header, TextTable table) {
    this.file = file;
    this.header = header;
    this.table = table;
    checkNames();
    columns =
        header.names().stream().mapToInt(name -> name.isEmpty() ? -1 : column(name)).toArray();
  }

  static void read(
      Path file,
      BufferedReader text,
      List<String> expected,
      TextTable table,
      Consumer<String> warnings) {
    List<String> first = text.lines().limit(LINES_SEARCHED).toList();
    if (first.stream().allMatch(String::isBlank) && text.lines().allMatch(String::isBlank)) {
      warnings.accept(file + ": the file is empty");
      return;
    }
    CsvHeader header =
        CsvHeader.find(first, expected)
            .orElseThrow(
                () -> new InputException(file + ": no header found; name the columns in line 1"));
    for (String name : expected) {
      if (!header.has(name)) {
        throw Names.unknown("column", name, header.names()).at(file + ":" + header.line());
      }
    }
    if (expected.isEmpty() && !first.stream().limit(header.line() - 1).allMatch(String::isBlank)) {
      warnings.accept(
          file + ":" + header.line() + ": taken as the header; the lines above are not read");
    }
    String below =
        first.stream().skip(header.line()).map(line -> line + "\n").collect(Collectors.joining());
    new CsvReader(file, header, table).readRows(new SequenceReader(new StringReader(below), text));
  }

  static String trim(String cell) {
    return CharMatcher.whitespace().trimFrom(cell);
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
    table.columns().forEach(column -> earlier.add(column.name()));
    earlier.remove(INDEX);
    if (!earlier.isEmpty() && !earlier.equals(names)) {
      throw fault(
          header.line(),
          "the columns differ from the earlier files' in %s; give all files the same columns"
              .formatted(Sets.symmetricDifference(earlier, names)));
    }
  }

  private void readRows(Reader text) {
    Reader bounded =
        new ProxyReader(text) {
          @Override
          protected void afterRead(int count) throws IOException {
            rowChars += count;
            if (rowChars > MAX_ROW_CHARS) {
              throw new IOException("the row does not end");
            }
          }
        };
    long line = header.line() + 1L;
    try (CSVParser parser = CsvHeader.format(header.delimiter()).parse(bounded)) {
      for (CSVRecord record : parser) {
        addRow(line, record.values());
        line = header.line() + 1L + parser.getCurrentLineNumber();
        rowChars = 0;
      }
    } catch (IOException | UncheckedIOException e) {
      throw fault(
          line, "a quoted cell is not closed where it should be; write a quote inside one as \"\"");
    }
  }

  private void addRow(long line, String[] cells) {
    int filled = 0;
    for (int i = 0; i < cells.length; i++) {
      cells[i] = trim(cells[i]).replace("\r\n", "\n").replace('\r', '\n');
      filled = cells[i].isEmpty() ? filled : i + 1;
    }
    if (filled == 0 || header.names().equals(Arrays.asList(cells))) {
      return;
    } else if (filled > columns.length || lacksCells(cells.length)) {
      throw fault(
          line,
          "the row has %d cells but the header has %d; %s"
              .formatted(
                  cells.length,
                  columns.length,
                  cells.length < columns.length
                      ? "complete or remove it"
                      : "quote cells that hold '%s', or remove a title above the header"
                          .formatted(header.delimiter())));
    }
    if (columns[0] < 0 && !cells[0].isEmpty()) {
      columns[0] = column(INDEX);
    }
    String[] row = new String[table.columns().size()];
    Arrays.fill(row, "");
    for (int i = 0; i < filled; i++) {
      if (columns[i] >= 0) {
        row[columns[i]] = cells[i];
      } else if (!cells[i].isEmpty()) {
        throw fault(
            line,
            "column "
                + (i + 1)
                + " has a value but no name; name it in the header, or remove a title above that");
      }
    }
    table.addRow(line, Arrays.asList(row));
  }

  private boolean lacksCells(int count) {
    return count < columns.length
        && Arrays.stream(columns, count, columns.length).anyMatch(column -> column >= 0);
  }

  private int column(String name) {
    TextColumn column = table.column(name);
    if (header.delimiter() == ',') {
      column.hint(TextColumn.Hint.COMMAS);
    } else if (header.delimiter() == ';') {
      column.hint(TextColumn.Hint.SEMICOLONS);
    }
    return column.index();
  }

  private InputException fault(long line, String message) {
    return new InputException(message).at(file + ":" + line);
  }
}
