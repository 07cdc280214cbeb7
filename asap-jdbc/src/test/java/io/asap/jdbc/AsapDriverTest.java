package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.calcite.adapter.java.ReflectiveSchema;
import org.apache.calcite.jdbc.CalciteConnection;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class AsapDriverTest {
  private static final int REQUESTS = 100_001;
  private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  /** To select one percentile exactly costs less than a sketch does, so there are several. */
  private static final String QUARTILES =
      ", PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY ms), PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY ms) FROM requests";

  private static final String P99 = "PERCENTILE_CONT(0.99) WITHIN GROUP (ORDER BY ms)" + QUARTILES;
  private static final String HINT = "/*+ ACCURACY(relative='0.01') */ ";

  private static String workload;
  private static String model;
  private static double[] millis;

  /** Writes a request for every millisecond, and a model with one view. */
  @BeforeAll
  static void writeFiles(@TempDir Path folder) throws IOException {
    millis = new Random(1).doubles(REQUESTS).map(u -> Math.exp(5 * u)).toArray();
    StringBuilder csv = new StringBuilder("ts,id,host,ms\n");
    for (int i = 0; i < REQUESTS; i++) {
      csv.append("%s,%d,h%d,%s\n".formatted(Instant.ofEpochMilli(START + i), i, i % 3, millis[i]));
    }
    Files.writeString(folder.resolve("requests.csv"), csv);
    Files.writeString(folder.resolve("hosts.csv"), "host,cores\nh0,1\nh1,2\nh2,2\n");
    Files.writeString(
        folder.resolve("load.csv"),
        "t,v,job\n2024-01-01T00:00:01Z,1,api\n2024-01-01T00:00:02Z,4,api\n2024-01-01T00:00:02Z,9,db\n");
    String yaml =
        """
        data:
          - {table: requests, files: [requests.csv], time: ts}
          - {table: hosts, files: [hosts.csv]}
          - {metric: load, files: [load.csv], time: t, value: v}
        evidence: {requests.ms: {min: 0, max: 100}}
        """;
    workload = "jdbc:asap:workload=" + Files.writeString(folder.resolve("w.yaml"), yaml);
    String json =
        """
        {"version": "1.0", "defaultSchema": "S", "schemas": [{"name": "S", "tables": [{"name": "T",
          "type": "view", "sql": "SELECT * FROM (VALUES ('a', 1), ('a', 2), ('b', 7)) AS t(k, x)"}]}]}
        """;
    model = "jdbc:asap:model=" + Files.writeString(folder.resolve("model.json"), json);
  }

  @Test
  void aMedianBesideAnInfinityIsItsValue() throws SQLException {
    try (Connection connection = DriverManager.getConnection(workload)) {
      assertThat(
              Jdbc.value(
                  connection, "SELECT MEDIAN(EXP(id * id * id * 100)) FROM requests WHERE id < 3"))
          .isEqualTo(Math.exp(100));
    }
  }

  @Test
  void aLimitOnARowNumberTakesNanAsTheGreatest() throws SQLException {
    String sql =
        """
        SELECT id FROM (
          SELECT id, ROW_NUMBER() OVER (ORDER BY SQRT(ABS(id - 1) - 1) DESC) AS n
          FROM requests WHERE id < 4)
        WHERE n <= 1
        """;
    try (Connection connection = DriverManager.getConnection(workload)) {
      assertThat(Jdbc.value(connection, sql)).isEqualTo(1L);
    }
  }

  @Test
  void aHintedPercentileRunsOnASketchAndAnUnhintedOneIsExact() throws SQLException {
    double truth = Arrays.stream(millis).sorted().toArray()[99_000];
    try (Connection connection = DriverManager.getConnection(workload)) {
      assertThat((String) value(connection, "EXPLAIN PLAN FOR SELECT " + HINT + P99))
          .contains("SummaryEstimate", "ddsketch", "Guarantee: relative");
      assertThat((Double) value(connection, "SELECT " + HINT + P99))
          .isNotEqualTo(truth)
          .isCloseTo(truth, withinPercentage(1));
      assertThat((String) value(connection, "EXPLAIN PLAN FOR SELECT " + P99))
          .contains("Guarantee: exact");
      assertThat(value(connection, "SELECT " + P99)).isEqualTo(truth);
    }
  }

  @Test
  void aHintOverridesTheConnectionsTarget() throws SQLException {
    try (Connection connection =
        DriverManager.getConnection(workload + ";accuracy=relative=0.01")) {
      assertThat((String) value(connection, "EXPLAIN PLAN FOR SELECT " + P99))
          .contains("Guarantee: relative");
      assertThat(
              (String) value(connection, "EXPLAIN PLAN FOR SELECT /*+ ACCURACY(exact) */ " + P99))
          .contains("Guarantee: exact");
    }
  }

  @Test
  void nowFixesTheClockOfEveryStatement() throws SQLException {
    String recent =
        "SELECT COUNT(*) FROM requests WHERE ts > CURRENT_TIMESTAMP - INTERVAL '2' SECOND";
    try (Connection connection =
        DriverManager.getConnection(workload + ";now=2024-01-01T00:00:10.500Z")) {
      assertThat(value(connection, "SELECT CURRENT_TIMESTAMP"))
          .isEqualTo(new Timestamp(START + 10_500));
      assertThat(value(connection, recent + " AND ts <= CURRENT_TIMESTAMP")).isEqualTo(2000L);
      assertThat(value(connection, recent)).isEqualTo(100_000L - 8500);
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + recent)).contains("(t-2s, +inf]");
    }
  }

  @Test
  void aPreparedStatementTakesNewParameters() throws SQLException {
    String sql =
        """
        SELECT host AS Server, MEDIAN(id) * ? FROM requests
        WHERE ts BETWEEN ? AND ? AND host <> ? GROUP BY host ORDER BY 1 LIMIT ?""";
    try (Connection connection = DriverManager.getConnection(workload);
        PreparedStatement statement = connection.prepareStatement(sql)) {
      assertThat(statement.getMetaData().getColumnLabel(1)).isEqualTo("Server");
      statement.setDouble(1, 2);
      statement.setTimestamp(2, new Timestamp(START + 3));
      statement.setTimestamp(3, new Timestamp(START + 8));
      statement.setString(4, "h1");
      statement.setInt(5, 5);
      assertThat(rows(statement.executeQuery())).hasToString("[[h0, 9.0], [h2, 13.0]]");
      statement.setString(4, "h0");
      statement.setInt(5, 1);
      assertThat(rows(statement.executeQuery())).hasToString("[[h1, 11.0]]");
      statement.setTimestamp(3, null);
      assertThat(rows(statement.executeQuery())).isEmpty();
    }
  }

  @Test
  void aFractionBesideAnIntegerIsKeptOrRefused() throws SQLException {
    String sql = "SELECT COUNT(*) FROM requests WHERE id < ?";
    try (Connection connection = DriverManager.getConnection(workload);
        PreparedStatement whole = connection.prepareStatement(sql);
        PreparedStatement cast =
            connection.prepareStatement(sql.replace("?", "CAST(? AS DOUBLE)"))) {
      assertThat(
              query(
                  connection,
                  "SELECT SUM(CASE WHEN host = 'z' THEN id ELSE 0.5 END), COUNT(*) / 4.0,"
                      + " CASE WHEN MIN(id) < 0 THEN SUM(id * 0.5) ELSE 0.125 END FROM requests"))
          .hasToString("[[50000.5, 25000.25, 0.125]]");
      assertThat(value(connection, sql.replace("?", "2.5"))).isEqualTo(3L);
      assertThatThrownBy(() -> whole.setDouble(1, 2.5)).hasMessageContaining("cannot hold 2.5");
      whole.setDouble(1, 3);
      cast.setDouble(1, 2.5);
      assertThat(rows(whole.executeQuery())).hasToString("[[3]]");
      assertThat(rows(cast.executeQuery())).hasToString("[[3]]");
    }
  }

  @Test
  void aWorkloadHasMetricsAndPlainTables() throws SQLException {
    try (Connection connection = DriverManager.getConnection(workload)) {
      assertThat(
              query(connection, "SELECT labels['job'], AVG(val) FROM load GROUP BY 1 ORDER BY 1"))
          .hasToString("[[api, 2.5], [db, 9.0]]");
      assertThat(value(connection, "SELECT AVG(cores) FROM hosts")).isEqualTo(5.0 / 3);
      assertThat(rows(connection.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})))
          .extracting(row -> row.get(2))
          .containsExactlyInAnyOrder("requests", "hosts", "load");
    }
  }

  @Test
  void aWarningIsOnTheStatementAndItsResult() throws SQLException {
    String onAFalseFact = "SELECT /*+ ACCURACY(absolute='1') */ MEDIAN(ms)" + QUARTILES;
    try (Connection connection = DriverManager.getConnection(workload);
        Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery(onAFalseFact);
      assertThat((Throwable) result.getWarnings()).hasMessageContaining("may not hold");
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("may not hold");
      assertThat(result.getStatement()).isSameAs(statement);
      statement.executeQuery("SELECT 2");
      assertThat((Throwable) statement.getWarnings()).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, AVG(x), SUM(x) FROM t GROUP BY k ORDER BY k",
        "SELECT /*+ NO_HASH_JOIN */ x, SUM(x) OVER (ORDER BY x) FROM t",
        "EXPLAIN PLAN FOR SELECT k, COUNT(DISTINCT x) FROM t GROUP BY k"
      })
  void anUncoveredStatementRunsAsInCalcite(String sql) throws SQLException {
    try (Connection ours = DriverManager.getConnection(model);
        Connection stock = DriverManager.getConnection(model.replace(":asap:", ":calcite:"))) {
      assertThat(query(ours, sql)).isEqualTo(query(stock, sql));
    }
  }

  @Test
  void aModelGainsPercentilesAndKeepsItsTypes() throws SQLException {
    try (Connection connection = DriverManager.getConnection(model + ";lex=MYSQL")) {
      assertThat(query(connection, "SELECT `k`, MEDIAN(x), AVG(x) FROM t GROUP BY k ORDER BY k"))
          .containsExactly(List.of("a", 1.5, 1), List.of("b", 7.0, 7));
      assertThat(
              value(
                  connection,
                  "SELECT COUNT(*) + MEDIAN(`ordinalPosition`) * 0 FROM metadata.columns"))
          .isEqualTo(
              ((Long) value(connection, "SELECT COUNT(*) FROM metadata.columns")).doubleValue());
    }
  }

  /** A schema of Java objects, whose decimals have no declared scale. */
  public static final class Shop {
    public final Sale[] sales = {new Sale("1.5"), new Sale("2.25"), new Sale("4")};
  }

  public static final class Sale {
    public final BigDecimal price;

    Sale(String price) {
      this.price = new BigDecimal(price);
    }
  }

  @Test
  void aPercentileReadsJavaObjects() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:asap:lex=JAVA")) {
      connection
          .unwrap(CalciteConnection.class)
          .getRootSchema()
          .add("shop", new ReflectiveSchema(new Shop()));
      assertThat(
              value(
                  connection,
                  "SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY price DESC) FROM shop.sales"))
          .isEqualTo(new BigDecimal("2.25"));
    }
  }

  @Test
  void aFaultIsOneClearMessage() throws SQLException {
    assertThatThrownBy(() -> DriverManager.getConnection("jdbc:asap:workload=absent.yaml"))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("absent.yaml");
    assertThatThrownBy(() -> DriverManager.getConnection(model + ";accuracy=rnak=0.1"))
        .hasMessageContainingAll("accuracy: ", "rank");
    assertThatThrownBy(() -> DriverManager.getConnection(model + ";now=noon"))
        .hasMessageStartingWith("now: ");
    assertThatThrownBy(() -> DriverManager.getConnection(model + ";acuracy=rank=0.1"))
        .hasMessage("unknown property 'acuracy'; did you mean 'accuracy'?");
    try (Connection connection = DriverManager.getConnection(workload)) {
      assertThatThrownBy(() -> connection.prepareStatement("SELECT value FROM requests"))
          .isInstanceOf(SQLException.class)
          .hasMessageStartingWith("line 1, column 8: unexpected reserved word");
      assertThatThrownBy(() -> query(connection, "SELECT hots FROM requests"))
          .hasMessageEndingWith("did you mean 'host'?");
      assertThatThrownBy(() -> query(connection, "SELECT /*+ ACURACY(rank='0.1') */ " + P99))
          .hasMessageEndingWith("did you mean ACCURACY?");
      assertThatThrownBy(() -> query(connection, "SELECT * FROM TABLE(promql('sum('))"))
          .hasMessageStartingWith("promql('sum('): line 1");
      assertThatThrownBy(() -> query(connection, "SELECT 1 / (id - 5) FROM requests"))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("zero");
    }
  }
}
