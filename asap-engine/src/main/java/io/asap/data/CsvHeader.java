package io.asap.data;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.asap.input.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
  /**
   * Finds the first line that names the expected columns, or else the first as wide as the rows.
   */
  static Optional<CsvHeader> find(List<String> firstLines, List<String> expected) {
    List<CsvHeader> lines =
        Stream.of(',', ';', '\t', '|')
            .map(delimiter -> split(firstLines, delimiter))
            .max(Comparator.comparingInt(CsvHeader::regularity))
            .orElseThrow();
    int width = usualWidth(lines);
    return Stream.concat(
            lines.stream()
                .filter(line -> !expected.isEmpty() && expected.stream().allMatch(line::has)),
            lines.stream().filter(line -> 2 * line.filled() > width))
        .findFirst();
  }

  boolean has(String name) {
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

  static CSVFormat format(char delimiter) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }
}
