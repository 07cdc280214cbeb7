package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.input.Times;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableFilesTest {
  private static final Notation INFERRED = new Notation(ZoneOffset.UTC, null, null, null);
  private static final String CLEAN =
      "ts,city,x\n2024-03-01 10:00:00,Köln,1.5\n2024-03-01 11:00:00,Bonn,-2\n";
  private static final long TEN = Instant.parse("2024-03-01T10:00:00Z").toEpochMilli();
  private static final List<List<Object>> ROWS =
      List.of(List.of(TEN, "Köln", 1.5), List.of(TEN + 3_600_000, "Bonn", -2.0));

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  static Stream<String> savedForms() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        CLEAN.replace(',', ';').replace('.', ','),
        "sep=;\n" + CLEAN.replace(',', ';'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        "\"Report, 5\" wide\n,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("ts,city,x", "TS,City,X"),
        CLEAN.replace("1.5\n", "1.5\nts,city,x\n"),
        "ts,city,x\n1709287200,Köln,1.5\n1709290800000,Bonn,-2\n",
        "ts,city,x\n2024-03-01T12:00:00.000999+01:00,Bonn,-2\n2024-03-01T10:00Z,\"Köln\",15e-1\n",
        "{\"ts\": 1709287200, \"city\": \"Köln\", \"x\": 1.5}\n\n{\"x\": -2, \"city\": \"Bonn\", \"ts\": \"2024-03-01T11:00:00Z\"}");
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void readsEachSavedFormLikeTheCleanFile(String text) throws IOException {
    assertThat(rows(read(text, "ts"))).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-8"})
  void readsGzippedTextInEachEncoding(String charset) throws IOException {
    Path file = folder.resolve("t.csv");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(CLEAN.getBytes(charset));
    }
    assertThat(rows(read(List.of(file), "ts", INFERRED))).isEqualTo(ROWS);
  }

  @Test
  void namesTheLineThatIsNotUtf8() throws IOException {
    Path file = Files.write(folder.resolve("t.csv"), CLEAN.getBytes(StandardCharsets.ISO_8859_1));
    assertThatThrownBy(() -> read(List.of(file), "ts", INFERRED))
        .hasMessageContaining("t.csv:2: this is not valid UTF-8");
  }

  @Test
  void namesTheEncodingOfUtf16WithoutItsMark() throws IOException {
    Path file = Files.write(folder.resolve("t.csv"), CLEAN.getBytes(StandardCharsets.UTF_16LE));
    assertThatThrownBy(() -> read(List.of(file), "ts", INFERRED))
        .hasMessageContaining("t.csv:1: this is not valid UTF-8 text; save the file as UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          +4712345678 +4798765432 | [+4712345678, +4798765432] | VARCHAR
          +4712345678 22334455    | [+4712345678, 22334455]    | VARCHAR
          1234 12E3 5678          | [1234, 12E3, 5678]         | VARCHAR
          40e12 77777             | [40e12, 77777]             | VARCHAR
          -007 12                 | [-007, 12]                 | VARCHAR
          +5 3                    | [5, 3]                     | BIGINT
          +12345678 -1            | [12345678, -1]             | BIGINT
          1e3 5                   | [1000.0, 5.0]              | DOUBLE
          1E+03 5                 | [1000.0, 5.0]              | DOUBLE
          12E3 0.5                | [12000.0, 0.5]             | DOUBLE
          """)
  void keepsCodesAsText(String cells, String values, ColumnType type) throws IOException {
    StoredTable table = read("x\n" + cells.replace(' ', '\n'), null);
    assertThat(table.columns()).containsEntry("x", type);
    assertThat(table.rows()).extracting(row -> row[0]).hasToString(values);
  }

  @ParameterizedTest
  @CsvSource({
    "yyyyMMddHH, 2025031609, 2025-03-16T09:00:00Z",
    "yyyyMMddHHmm, 202503160915, 2025-03-16T09:15:00Z",
    "yyMMddHHmm, 2503160915, 2025-03-16T09:15:00Z"
  })
  void readsACompactDateOnlyByItsFormat(String pattern, String cell, Instant time)
      throws IOException {
    assertThatThrownBy(() -> read("ts,x\n" + cell + ",1", "ts"))
        .hasMessageContaining("t.csv:2: column 'ts': '" + cell + "' could be a date or a count");
    Path file = folder.resolve("t.csv");
    Notation declared =
        new Notation(ZoneOffset.UTC, DateTimeFormatter.ofPattern(pattern), null, null);
    assertThat(read(List.of(file), "ts", declared).rows().get(0)[0]).isEqualTo(time.toEpochMilli());

    Files.writeString(file, "ts,x\n" + cell.replace("0316", "1316") + ",1");
    assertThatThrownBy(() -> read(List.of(file), "ts", declared))
        .hasMessageContaining("is not a time as 'time_format' describes it");
  }

  @Test
  void readsCountsOfWhichOnlySomeLookLikeDates() throws IOException {
    assertThat(read("ts,x\n2025031609,1\n2025031669,2", "ts").rows())
        .extracting(row -> row[0])
        .containsExactly(2025031609000L, 2025031669000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\uFEFF", "\r\n \r\n", "[]"})
  void saysThatAFileIsEmpty(String text) {
    assertThatThrownBy(() -> read(text, "ts")).hasMessageContaining("t.csv: the file is empty");
  }

  @Test
  void passesOverAnEmptyFileAmongOthers() throws IOException {
    Path empty = Files.writeString(folder.resolve("a.csv"), "");
    Path full = Files.writeString(folder.resolve("b.csv"), CLEAN);
    assertThat(rows(read(List.of(empty, full), "ts", INFERRED))).isEqualTo(ROWS);
    assertThat(warnings).singleElement().asString().endsWith("a.csv: the file is empty");
  }

  @Test
  void refusesTheTotalsOfATableWithoutTime() throws IOException {
    assertThatThrownBy(() -> read("store,x\na,1\nb,2\nTotal,3\n", null))
        .hasMessageContaining(
            "t.csv:4: column 'store': 'Total' looks like a row of totals; remove");
    assertThat(read("brand,x\nTotal,1\nShell,2\nTotal,3\n", null).rows()).hasSize(3);
  }

  @Test
  void namesAQuoteThatStaysOpenInALargeFile() {
    String text =
        "ts,x\n2024-01-01,\"a\n" + ("2024-01-02," + "b".repeat(999) + "\n").repeat(20_000);
    assertThatThrownBy(() -> read(text, "ts"))
        .hasMessageContaining("t.csv:2: a quoted cell is not closed");
  }

  @Test
  void infersTypesFromEveryRow() throws IOException {
    StoredTable table =
        read(
            "n,x,zip,ok,day,word,big\n"
                + "1,1,10115,true,2024-03-01,a,1\n".repeat(5000)
                + "NA,0.5,01067,FALSE,,NA,12345678901234567890\n",
            null);
    assertThat(table.columns().values())
        .hasToString("[BIGINT, DOUBLE, VARCHAR, BOOLEAN, TIMESTAMP, VARCHAR, VARCHAR]");
    assertThat(table.rows().get(5000))
        .containsExactly(null, 0.5, "01067", false, null, "NA", "12345678901234567890");
    assertThat(table).isNotInstanceOf(EventTable.class);
    assertThat(warnings).isEmpty();
  }

  @Test
  void keepsJsonStringsAsTextAndMissingKeysAsNull() throws IOException {
    assertThat(
            rows(
                read(
                    "{\"id\": \"7\"}\n{\"id\": \"8\", \"n\": 1, \"o\": {\"a\": [1]}}\n{\"n\": null}",
                    null)))
        .containsExactly(
            Arrays.asList("7", null, null),
            List.of("8", 1L, "{\"a\":[1]}"),
            Arrays.asList(null, null, null));
    assertThat(warnings).singleElement().asString().contains("'id' is read as text");
  }

  @Test
  void findsTheHeaderOfATableWithoutTime() throws IOException {
    assertThat(
            rows(read("Airports;\n\ncode;height\nEWR;5,5\nJFK;1.004,25\nLGA;2\u00A0000\n", null)))
        .containsExactly(List.of("EWR", 5.5), List.of("JFK", 1004.25), List.of("LGA", 2000.0));
    assertThat(warnings).singleElement().asString().contains("t.csv:3: taken as the header");
  }

  @Test
  void takesAHeaderThatLeavesTheIndexUnnamed() throws IOException {
    assertThat(rows(read(",code\n0,EWR\n1,JFK\n", null)))
        .containsExactly(List.of("EWR", 0L), List.of("JFK", 1L));
  }

  @Test
  void warnsOfAStrayWordAmongNumbers() throws IOException {
    assertThat(read("x\n1\n2\noops\n", null).columns()).containsEntry("x", ColumnType.VARCHAR);
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("t.csv:4: column 'x' is read as text because 'oops'");
  }

  @Test
  void joinsFilesByColumnNameAndSortsStably() throws IOException {
    Path a = Files.writeString(folder.resolve("a.csv"), "ts,x\n2024-01-02,1\n2024-01-01,2\n");
    Path b = Files.writeString(folder.resolve("b.csv"), "X;TS\n3;2024-01-01\n");
    assertThat(read(List.of(a, b), "ts", INFERRED).rows())
        .extracting(row -> row[1])
        .containsExactly(2L, 3L, 1L);

    Files.writeString(b, "ts,y\n2024-01-01,3\n");
    assertThatThrownBy(() -> read(List.of(a, b), "ts", INFERRED))
        .hasMessageContaining("b.csv:1: the columns differ");
  }

  @Test
  void followsTheDeclaredNotation() throws IOException {
    Path file =
        Files.writeString(folder.resolve("t.csv"), "ts,x\n2024-03-01 05:00,\"1,234\"\n5000,7\n");
    Notation notation =
        new Notation(ZoneId.of("America/New_York"), null, Times.Unit.MS, DecimalMark.POINT);
    assertThat(rows(read(List.of(file), "ts", notation)))
        .containsExactly(List.of(5000L, 7L), List.of(TEN, 1234L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ts,x~2024-01-01,"a~b"~2024-01-02      | t.csv:4: the row has 1 cells but the header has 2
          ts,x~~2024-01-01,1,2                  | t.csv:3: the row has 3 cells but the header has 2
          ts,x~2024-01-01,"a~2024-01-02,b       | t.csv:2: a quoted cell is not closed
          ts,x~2024-01-01,1~,2                  | t.csv:3: column 'ts': the row has no time
          ts,x~2024-02-30,1                     | t.csv:2: column 'ts': '2024-02-30' is not a time
          ts,x~01/02/2024,1                     | describe it in 'time_format'
          ts,x~45660.385,1                      | '45660.385' looks like a spreadsheet's serial date for 2025-01-03
          ts;x~45660,385;1                      | serial date for 2025-01-03
          ts,x~20240301,1                       | '20240301' could be a date or a count
          ts,x~2024,1~2025,2                    | '2024' could be a date or a count
          ts,x~12345678,1                       | '12345678' is no recent time
          ts,x~2024-01-01,1~Total,1             | t.csv:3: column 'ts': 'Total' is not a time; correct it, or remove the row
          ts,x~1709287200,1~Sum of 1 row,1      | remove the row
          ts,x~2024-01-01,"1,234"               | t.csv:2: column 'x': '1,234' may be a fraction or thousands
          ts;x~2024-01-01;1.234                 | '1.234' may be a fraction or thousands
          ts,x,X~2024-01-01,1,2                 | t.csv:1: two columns are named 'X'
          tz,x~2024-01-01,1                     | t.csv:1: unknown column 'ts'; did you mean 'tz'?
          {"ts": 1709287200~{"ts": 1709287200}  | t.csv:1: invalid JSON
          {"ts": 1709287200, "ts": 1}           | t.csv:1: column 'ts' is given twice
          """)
  void namesThePlaceAndCauseOfAFault(String lines, String message) {
    assertThatThrownBy(() -> read(lines.replace('~', '\n'), "ts"))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  private StoredTable read(String text, String time) throws IOException {
    return read(List.of(Files.writeString(folder.resolve("t.csv"), text)), time, INFERRED);
  }

  private StoredTable read(List<Path> files, String time, Notation notation) {
    return new TableFiles("t", files, time, Map.of(), notation).read(List.of(), warnings::add);
  }

  private static List<List<Object>> rows(StoredTable table) {
    return table.rows().stream().map(Arrays::asList).toList();
  }
}
