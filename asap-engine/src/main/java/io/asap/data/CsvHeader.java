package io.asap.data;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.asap.input.Names;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/**
 * The header of a CSV file, found below any title, and the delimiter that goes with it.
 *
 * @param line counted from 1
 * @param names empty where a column has no name
 */
record CsvHeader(int line, char delimiter, List<String> names) {
  private static final String DELIMITERS = ",;\t|";
  private static final int LINES_SEARCHED = 50;

  CSVFormat format() {
    return format(delimiter);
  }

  /**
   * Finds the first line that names the expected columns, or else the first as wide as the rows.
   */
  static CsvHeader find(Path file, String text, List<String> expected, Consumer<String> warnings) {
    List<String> lines = text.lines().limit(LINES_SEARCHED).toList();
    List<CsvHeader> likeliest =
        DELIMITERS
            .chars()
            .mapToObj(delimiter -> split(lines, (char) delimiter))
            .max(Comparator.comparingInt(CsvHeader::regularity))
            .orElseThrow();
    if (!expected.isEmpty()) {
      Optional<CsvHeader> naming =
          Stream.concat(
                  likeliest.stream(),
                  DELIMITERS
                      .chars()
                      .boxed()
                      .flatMap(d -> split(lines, (char) d.intValue()).stream()))
              .filter(header -> expected.stream().allMatch(header::has))
              .findFirst();
      if (naming.isPresent()) {
        return naming.get();
      }
    }
    int width = usualWidth(likeliest);
    CsvHeader header =
        likeliest.stream()
            .filter(line -> 2 * line.filled() > width)
            .findFirst()
            .orElseThrow(
                () -> new InputException(file + ": no header found; name the columns in line 1"));
    for (String name : expected) {
      if (!header.has(name)) {
        throw Names.unknown("column", name, header.names).at(file + ":" + header.line);
      }
    }
    if (!header.equals(likeliest.get(0))) {
      warnings.accept(
          file + ":" + header.line + ": taken as the header; the lines above are not read");
    }
    return header;
  }

  private boolean has(String name) {
    return Names.find(name, names).isPresent();
  }

  private long filled() {
    return names.stream().filter(name -> !name.isEmpty()).count();
  }

  /** Scores a delimiter by how many lines it cuts into the same number of cells, then by that. */
  private static int regularity(List<CsvHeader> lines) {
    int width = usualWidth(lines);
    int alike = (int) lines.stream().filter(line -> line.names.size() == width).count();
    return width < 2 ? 0 : alike * 1000 + width;
  }

  private static int usualWidth(List<CsvHeader> lines) {
    Multiset<Integer> widths = HashMultiset.create(Lists.transform(lines, l -> l.names.size()));
    return widths.elementSet().stream()
        .max(Comparator.<Integer>comparingInt(widths::count).thenComparingInt(width -> width))
        .orElse(0);
  }

  /** Splits each line on its own, because a title need not be valid CSV. */
  private static List<CsvHeader> split(List<String> lines, char delimiter) {
    return IntStream.range(0, lines.size())
        .mapToObj(i -> new CsvHeader(i + 1, delimiter, cells(lines.get(i), delimiter)))
        .filter(line -> line.filled() > 0)
        .toList();
  }

  private static List<String> cells(String line, char delimiter) {
    try (CSVParser parser = CSVParser.parse(line, format(delimiter))) {
      return parser.stream().flatMap(row -> row.stream().map(CsvReader::trim)).toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  private static CSVFormat format(char delimiter) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }
}
