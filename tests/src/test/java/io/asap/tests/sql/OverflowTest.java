package io.asap.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An integer that its type cannot hold is an error, whichever way a query is run. */
class OverflowTest {
  private static final String TOO_LARGE = "(?si).*(overflow|out of range).*";

  /** The same rows, with event time and without. */
  private static final List<String> TABLES = List.of("events", "fixed");

  @TempDir static Path folder;

  @BeforeAll
  static void writeRows() throws IOException {
    Files.writeString(
        folder.resolve("rows.csv"),
        """
        ts,k,big
        2025-03-03 09:00:00,1,9223372036854775807
        2025-03-03 09:00:01,2,9223372036854775806
        2025-03-03 09:00:02,3,-9223372036854775808
        """);
  }

  private static Path workload(String sql) throws IOException {
    return Files.writeString(
        folder.resolve("w.yaml"),
        """
        data:
          - {table: events, files: rows.csv, time: ts}
          - {table: fixed, files: rows.csv}
        queries:
          - {name: q, sql: "%s", at: 2025-03-04T00:00:00Z}
        """
            .formatted(sql));
  }

  private static long ask(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      long last = 0;
      while (rows.next()) {
        last = rows.getLong(1);
      }
      return last;
    }
  }

  private static void assertTooLarge(String url, String sql) {
    assertThatThrownBy(() -> ask(url, sql), sql)
        .extracting(thrown -> Throwables.getCausalChain(thrown).toString())
        .asString()
        .matches(TOO_LARGE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT CAST(k AS INTEGER) + 2147483647 FROM #",
        "SELECT k FROM # WHERE big - k > 0",
        "SELECT CAST(CAST(k AS INTEGER) * big AS DECIMAL(30, 2)) FROM #",
        "SELECT -big FROM #",
        "SELECT ABS(big) FROM #",
        "SELECT big / -1 FROM #",
        "SELECT CAST(k * 100 AS SMALLINT) * CAST(k * 100 AS SMALLINT) FROM #",
        "SELECT CAST(big AS INTEGER) FROM #",
        "SELECT k FROM # WHERE k > 2147483647 + 1",
        "SELECT SUM(big) FROM # WHERE k < 3",
        "SELECT SUM(big), LISTAGG(CAST(k AS VARCHAR)) FROM # WHERE k < 3",
        "SELECT SUM(big) OVER (ORDER BY k) FROM #",
        "SELECT k FROM # WHERE k < (SELECT SUM(big) FROM # WHERE k < 3)"
      })
  void isAnError(String template) throws IOException {
    for (String table : TABLES) {
      String sql = template.replace("#", table);
      Path workload = workload(sql);
      assertTooLarge("jdbc:asap:workload=" + workload, sql);
      Asap run = Asap.run("run", workload);
      assertThat(run.out() + run.err()).as(sql).matches(TOO_LARGE);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "SELECT SUM(big) FROM #; 9223372036854775805",
        "SELECT SUM(big) OVER () FROM #; 9223372036854775805",
        "SELECT SUM(CAST(k AS INTEGER) + 2147483644) FROM #; 6442450938",
        "SELECT MAX(ABS(-k) * 7 / 2 - CAST(1 AS TINYINT)) FROM #; 9"
      })
  void resultThatFitsIsGiven(String template, long expected) throws IOException, SQLException {
    for (String table : TABLES) {
      String sql = template.replace("#", table);
      assertThat(ask("jdbc:asap:workload=" + workload(sql), sql)).as(sql).isEqualTo(expected);
    }
  }

  @Test
  void connectionWithoutAWorkloadIsCheckedToo() throws SQLException {
    String twice = " FROM (VALUES (2147483647), (2147483645)) AS t (k)";
    assertTooLarge("jdbc:asap:", "SELECT k + 1" + twice);
    assertTooLarge("jdbc:asap:", "SELECT SUM(k)" + twice);
    assertThat(ask("jdbc:asap:", "SELECT AVG(k)" + twice)).isEqualTo(2147483646);
  }
}
