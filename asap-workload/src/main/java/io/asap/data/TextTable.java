package io.asap.data;

import com.google.common.collect.Streams;
import io.asap.input.Names;
import io.asap.input.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * The rows of a source's files before they have types. A column's type depends on all its cells, so
 * the rows wait in a spool, and each file is read only once.
 */
final class TextTable implements AutoCloseable {
  private static final Pattern JSON = Pattern.compile("\\s*(\\[\\s*]\\s*$|(\\[\\s*)?\\{\\s*[\"}])");
  private static final int JSON_PEEK_CHARS = 4096;

  private final Places places;
  private final List<String> expected;
  private final Notation notation;
  private final Map<String, TextColumn> byName = new LinkedHashMap<>();
  private final ScratchFile scratch = new ScratchFile();
  private final Spool<TextRow> rows = new Spool<>(scratch, TextRow.CODEC);
  private List<TextColumn> columns = List.of();
  private long file;
  private long size;

  /**
   * Creates an empty table.
   *
   * @param expected columns that every file must have, by which a header is told from a title
   */
  TextTable(Places places, List<String> expected, Notation notation) {
    this.places = places;
    this.expected = expected;
    this.notation = notation;
  }

  /** Reads CSV and JSON Lines files. */
  void read(List<Path> files, Consumer<String> warnings) {
    for (Path path : files) {
      file = places.add(path.toString());
      try (BufferedReader text = TextFiles.open(path)) {
        if (isJson(text)) {
          JsonLinesReader.read(path, text, this);
        } else {
          CsvReader.read(path, text, expected, this, warnings);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    rows.flush();
  }

  private static boolean isJson(BufferedReader text) throws IOException {
    char[] start = new char[JSON_PEEK_CHARS];
    text.mark(start.length + 1);
    int length = IOUtils.read(text, start);
    text.reset();
    return JSON.matcher(new String(start, 0, length)).lookingAt();
  }

  /** Adds a row of the file that is being read, with its cells in the order of the columns. */
  void addRow(long line, List<String> cells) {
    for (int i = 0; i < cells.size(); i++) {
      columns.get(i).observe(cells.get(i), file + line);
    }
    rows.add(new TextRow(file + line, cells));
    size++;
  }

  Iterable<TextRow> rows() {
    return rows;
  }

  /** Returns the cells of a column that do not mean NULL. */
  Stream<Cell> values(TextColumn column) {
    return Streams.stream(rows)
        .map(row -> new Cell(row.text(column), row.place()))
        .filter(cell -> !Cell.isMissing(cell.text()));
  }

  List<TextColumn> columns() {
    return columns;
  }

  /** Returns the column with a name, in any case, and adds it if it is new. */
  TextColumn column(String name) {
    TextColumn column = byName.get(Names.find(name, byName.keySet()).orElse(name));
    if (column == null) {
      boolean typeIsOpen = Names.find(name, expected).isEmpty();
      column = new TextColumn(name, columns.size(), places, notation, typeIsOpen);
      byName.put(name, column);
      columns = List.copyOf(byName.values());
    }
    return column;
  }

  /** Returns a column that the source names, which must be there unless there are no rows. */
  TextColumn declared(String name) {
    if (size > 0 && Names.find(name, byName.keySet()).isEmpty()) {
      throw Names.unknown("column", name, byName.keySet())
          .at(places.name(rows.iterator().next().place()));
    }
    return column(name);
  }

  @Override
  public void close() {
    scratch.close();
  }
}
