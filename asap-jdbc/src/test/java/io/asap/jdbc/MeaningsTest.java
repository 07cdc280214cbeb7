package io.asap.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that stock Calcite gets wrong, in a workload's default dialect. */
final class MeaningsTest {
  private static Connection connection;

  @BeforeAll
  static void connect(@TempDir Path folder) throws IOException, SQLException {
    Files.writeString(
        folder.resolve("t.csv"), "ts,u,x\n2025-03-16 10:00:00.500,1,\n2025-03-16 11:30:00,1,2.5\n");
    Files.writeString(
        folder.resolve("w.csv"),
        """
        ts,k,x,z,tenth,big
        2025-03-03 09:00:00,1,1,0.0,0.1,2147483648
        2025-03-04 09:00:00,2,2,-0.0,0.1,2147483649
        2025-03-05 09:00:00,3,4,0.0,0.1,2147483650
        """);
    Path workload =
        Files.writeString(
            folder.resolve("w.yaml"),
            "data: [{table: t, files: [t.csv], time: ts}, {table: w, files: [w.csv], time: ts}]");
    connection =
        DriverManager.getConnection("jdbc:asap:now=2025-03-16T12:00:00Z;workload=" + workload);
  }

  @AfterAll
  static void close() throws SQLException {
    connection.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      count(DISTINCT u) OVER (ORDER BY ts) FROM t => [1], [1]
      count(*) FROM t WHERE ts >= CURRENT_DATE + INTERVAL '11' HOUR => [1]
      count(DISTINCT window_start) FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(u), INTERVAL '30' MINUTE)) => [2]
      count(*) FROM t WHERE ts <= CAST('2025-03-16 10:00:00.500' AS TIMESTAMP) => [1]
      u, sum(x) AS x FROM t GROUP BY u ORDER BY sum(x) DESC => [1, 2.5]
      lag(x, 1, 0) OVER (ORDER BY ts) FROM t ORDER BY ts => [0.0], [null]
      rank() OVER (), dense_rank() OVER (PARTITION BY u), cume_dist() OVER () FROM t => [1, 1, 1.0], [1, 1, 1.0]
      percent_rank() OVER (ORDER BY k) FROM w ORDER BY k => [0.0], [0.5], [1.0]
      last_value(x) IGNORE NULLS OVER (ORDER BY ts DESC) FROM t => [2.5], [2.5]
      count(*) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' DAY) => [2]
      MEDIAN(x) FROM w WHERE k - 1 > 0 AND 100 / (k - 1) > 1 => [3.0]
      sum(x) OVER (ORDER BY ts RANGE INTERVAL '1' MONTH PRECEDING) FROM w ORDER BY k => [1], [3], [7]
      sum(x) FROM TABLE(TUMBLE(TABLE w, DESCRIPTOR(ts), INTERVAL '1' MONTH)) GROUP BY window_start => [7]
      sum(x) OVER (ORDER BY k DESC RANGE 1 PRECEDING) FROM w ORDER BY k DESC => [4], [6], [3]
      sum(k) OVER (v ROWS 1 PRECEDING) FROM w WINDOW v AS (ORDER BY k) ORDER BY k => [1], [3], [5]
      stddev_pop(tenth) OVER () FROM w => [0.0], [0.0], [0.0]
      round(3 * var_pop(DISTINCT CAST(big AS DOUBLE)), 6), round(3 * covar_pop(big, big), 6) FROM w => [2.0, 2.0]
      ntile(4) OVER (ORDER BY k, ts) FROM (SELECT k, ts FROM w UNION ALL SELECT k + 3, ts FROM w) ORDER BY k => [1], [1], [2], [2], [3], [4]
      nth_value(x, 2) OVER (ORDER BY ts) FROM w ORDER BY k => [null], [2], [2]
      count(*) OVER (PARTITION BY z) FROM w => [3], [3], [3]
      sum(x) OVER (ORDER BY CAST(ts AS DATE) RANGE INTERVAL '1' DAY PRECEDING) FROM w ORDER BY k => [1], [3], [6]
      count(*) FROM w WHERE ts >= '2025-03-04T00:00:00Z' => [2]
      round(corr(k, k), 6), regr_slope(x, k), arg_min(k, nullif(x, 1)) FROM w => [1.0, 1.5, 2]
      regr_slope(x, k) FILTER (WHERE k > 1), arg_min(k, x) FILTER (WHERE k > 1) FROM w => [2.0, 2]
          arg_min(k, x) FILTER (WHERE k > 1) OVER () FROM w => [2], [2], [2]
          sum(x) FILTER (WHERE k > 1) OVER (ORDER BY ts) FROM w ORDER BY k => [null], [2], [6]
      EXTRACT(MINUTE FROM ts + INTERVAL '1' HOUR * 1.5) FROM w WHERE k = 1 => [30]
      """)
  void givesTheRightValue(String select, String rows) throws SQLException {
    assertThat(Jdbc.query(connection, "SELECT " + select)).hasToString("[" + rows + "]");
  }

  @Test
  void aBoundConditionGuardsADivision() throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement("SELECT MEDIAN(x) FROM w WHERE k > ? AND 100 / (k - 1) > 1")) {
      statement.setLong(1, 1);
      assertThat(Jdbc.rows(statement.executeQuery())).hasToString("[[3.0]]");
    }
  }

  @Test
  void postgresSyntaxIsPointedAtWithTheSetting() {
    assertThatThrownBy(
            () ->
                Jdbc.query(
                    connection,
                    "SELECT u FROM t WHERE ts > CURRENT_TIMESTAMP - interval '1 hour' GROUP BY u"))
        .hasMessageContainingAll("column 48", "dialect=postgresql");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      u FROM t WHERE ts > CURRENT_TIMESTAMP - INTERVAL 1 GROUP BY u => column 48: the interval lacks a unit
      u FROM t WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' GROUP BY u => column 48: this use of INTERVAL
      CAST('noon' AS TIME) FROM t => the text 'noon' is not a TIME
      CAST(CAST(u AS VARCHAR) || 'x' AS TIME) FROM t => the text '1x' is not a TIME
      CAST(CAST(u AS VARCHAR) || 'x' AS BOOLEAN) FROM t => the text '1x' is not a BOOLEAN
      """)
  void namesTheCause(String select, String message) {
    assertThatThrownBy(() -> Jdbc.query(connection, "SELECT " + select))
        .hasMessageContaining(message);
  }
}
