package io.asap.data;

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
  /** Finds the first line that names the expected columns, or else the first that is no title. */
  static Optional<CsvHeader> find(List<String> firstLines, List<String> expected) {
    List<CsvHeader> lines =
        IntStream.range(0, firstLines.size())
            .mapToObj(i -> split(i + 1, firstLines.get(i), expected))
            .filter(line -> !line.names.stream().allMatch(String::isEmpty))
            .toList();
    boolean oneColumn = 2 * lines.stream().filter(CsvHeader::isOneCell).count() > lines.size();
    return Stream.concat(
            lines.stream().filter(line -> line.hasAll(expected)),
            lines.stream().filter(line -> oneColumn || !line.isTitle()))
        .findFirst();
  }

  boolean has(String name) {
    return Names.find(name, names).isPresent();
  }

  private boolean hasAll(List<String> expected) {
    return !expected.isEmpty() && expected.stream().allMatch(this::has);
  }

  private boolean isOneCell() {
    return names.size() == 1;
  }

  /** A spreadsheet pads a title with empty cells. */
  private boolean isTitle() {
    return names.stream().skip(1).allMatch(String::isEmpty);
  }

  /** Splits a line on its own, because a title need not be valid CSV, and into the most cells. */
  private static CsvHeader split(int line, String text, List<String> expected) {
    return Stream.of(';', '\t', '|', ',')
        .map(delimiter -> new CsvHeader(line, delimiter, cells(text, delimiter)))
        .filter(cut -> cut.delimiter == ',' || cut.names.size() > 1)
        .max(
            Comparator.comparing((CsvHeader cut) -> cut.hasAll(expected))
                .thenComparingInt(cut -> cut.names.size()))
        .orElseThrow();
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
