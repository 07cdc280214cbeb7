package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.sql.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.apache.calcite.adapter.java.ReflectiveSchema;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement gives what stock Calcite gives on the same rows, however it is cut into parts. */
public class StockCalciteTest {
  private static Connection ours;
  private static Connection stock;

  public static final class Log {
    public final Visit[] visits = {new Visit("a", 0), new Visit("a", 5_400_000), new Visit("b", 0)};
  }

  public static final class Visit {
    public final String host;
    public final Timestamp seen;

    Visit(String host, long millis) {
      this.host = host;
      this.seen = new Timestamp(millis);
    }
  }

  @BeforeAll
  static void connect(@TempDir Path folder) throws IOException, SQLException {
    StringBuilder csv = new StringBuilder("ts,host,n\n");
    Random random = new Random(1);
    for (int i = 0; i < 40; i++) {
      csv.append(
          "%s,%s,%s\n"
              .formatted(
                  Instant.parse("2024-01-01T00:00:00Z").plusSeconds(i * 20L),
                  "abc".charAt(random.nextInt(3)),
                  i % 7 == 0 ? "" : random.nextInt(9)));
    }
    Files.writeString(folder.resolve("e.csv"), csv);
    Path file =
        Files.writeString(folder.resolve("w.yaml"), "data: [{table: e, files: [e.csv], time: ts}]");
    // With a target every aggregate is planned, though no sketch pays on so few rows.
    ours = DriverManager.getConnection("jdbc:asap:accuracy=relative=0.001;workload=" + file);
    stock = DriverManager.getConnection("jdbc:calcite:", Dialect.WORKLOAD.properties());
    rootOf(stock).add("e", rootOf(ours).subSchemas().get("workload").tables().get("e"));
    for (Connection connection : List.of(ours, stock)) {
      rootOf(connection).add("log", new ReflectiveSchema(new Log()));
    }
  }

  private static SchemaPlus rootOf(Connection connection) throws SQLException {
    return connection.unwrap(CalciteConnection.class).getRootSchema();
  }

  @AfterAll
  static void close() throws SQLException {
    ours.close();
    stock.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT host, SUM(x) FROM e, UNNEST(ARRAY[n, n + 1]) AS u(x) GROUP BY host ORDER BY 1",
        "SELECT x FROM (SELECT ARRAY[COUNT(*), SUM(n)] AS a FROM e GROUP BY host) g, UNNEST(g.a) AS u(x) ORDER BY -x",
        "SELECT ts, (SELECT n FROM e i WHERE i.ts < o.ts ORDER BY ts DESC LIMIT 1) FROM e o ORDER BY ts",
        "SELECT EXTRACT(HOUR FROM seen), COUNT(*), MAX(seen) FROM log.visits GROUP BY 1 ORDER BY 1",
        "SELECT seen, SUM(n) FROM e JOIN log.visits v ON e.host = v.host AND ts > seen GROUP BY seen ORDER BY 1",
        "SELECT e.host, COUNT(*) FROM e JOIN (SELECT host FROM log.visits) v ON e.host = v.host GROUP BY 1 ORDER BY 1",
        "WITH RECURSIVE r(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM r WHERE i < (SELECT MAX(n) FROM e)) SELECT SUM(i) FROM r",
        "SELECT host, CARDINALITY(COLLECT(n)), CARDINALITY(ARRAY(SELECT n FROM e)) FROM e GROUP BY host ORDER BY 1",
        "SELECT a.ts, b.ts FROM e a ASOF JOIN e b MATCH_CONDITION b.ts < a.ts ON a.host = b.host ORDER BY 1",
        "SELECT n FROM e ORDER BY ts DESC LIMIT 3",
        "SELECT v.host, n > 4, AVG(n), COUNT(n) FILTER (WHERE n < 7), MIN(ts) FROM (SELECT host FROM log.visits) v"
            + " RIGHT JOIN e ON e.host = v.host GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT COUNT(*), SUM(n), AVG(n) FROM e JOIN (VALUES ('z'), ('y')) v(h) ON host = h",
        "SELECT h, COUNT(*), SUM(n) FROM (VALUES ('z'), ('a')) v(h) LEFT JOIN e ON host = h GROUP BY h ORDER BY h",
        "SELECT h, COUNT(*) FROM (SELECT * FROM e WHERE n > 99), (VALUES ('z'), ('a')) v(h) GROUP BY ROLLUP (h) UNION ALL VALUES ('x', 1) ORDER BY 1 NULLS LAST LIMIT 1",
        "SELECT SUM(12 / n) FROM e JOIN (VALUES (3), (4)) v(k) ON n = k",
        "SELECT window_start, SUM(n) FROM TABLE(HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '3' MINUTE)) GROUP BY 1 ORDER BY 1",
        "SELECT window_start, window_end, host, SUM(n) FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '2' MINUTE))"
            + " WHERE window_end <= TIMESTAMP '2024-01-01 00:09:00' AND window_start > TIMESTAMP '2024-01-01 00:00:00' GROUP BY 1, 2, 3 ORDER BY 1, 3",
        "SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '3' MINUTE, INTERVAL '1' MINUTE))"
            + " WHERE window_start <= TIMESTAMP '2024-01-01 00:07:00' AND window_end > TIMESTAMP '2024-01-01 00:02:00' GROUP BY 1 ORDER BY 1",
        "SELECT window_start, window_end, MAX(n), COUNT(*) FROM TABLE(HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '2' MINUTE,"
            + " INTERVAL '5' MINUTE)) GROUP BY 1, 2 ORDER BY 1",
        "SELECT FLOOR(ts TO MINUTE), SUM(n), COUNT(n) FROM e"
            + " WHERE ts BETWEEN TIMESTAMP '2024-01-01 00:01:20' AND TIMESTAMP '2024-01-01 00:07:00' GROUP BY 1 ORDER BY 1"
      })
  void givesTheSameRows(String sql) throws SQLException {
    assertThat(query(ours, sql)).isNotEmpty().isEqualTo(query(stock, sql));
  }

  @Test
  void hopsMayLeaveGapsThoughCalciteFailsOnThem() throws SQLException {
    String hops = "TABLE(HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' MINUTE, INTERVAL '1' MINUTE))";
    assertThat(
            query(
                ours,
                "SELECT MINUTE(window_end), COUNT(*) FROM " + hops + " GROUP BY 1 ORDER BY 1"))
        .hasToString("[[1, 3], [6, 3], [11, 3]]");
  }

  @Test
  void aPercentileRunsWhereOnlyCalciteCan() throws SQLException {
    assertThat(
            query(
                ours,
                "SELECT MEDIAN(EXTRACT(MINUTE FROM seen)) FROM log.visits GROUP BY seen ORDER BY seen"))
        .hasToString("[[0.0], [30.0]]");
  }

  @Test
  void aBoundTimeKeepsItsMilliseconds() throws SQLException {
    for (Connection connection : List.of(ours, stock)) {
      try (PreparedStatement statement =
          connection.prepareStatement("SELECT COUNT(*) FROM e WHERE ts >= CAST(? AS TIMESTAMP)")) {
        statement.setTimestamp(1, Timestamp.from(Instant.parse("2024-01-01T00:00:20.200Z")));
        assertThat(Jdbc.rows(statement.executeQuery())).hasToString("[[38]]");
      }
    }
  }
}
