package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.database.Databases;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is sent to a database: writes, times and large reads. */
class PushDownTest extends PostgresFixture {
  private Connection connect(boolean byModel) throws IOException, SQLException {
    if (!byModel) {
      return connect("01:30:00");
    }
    String model =
        """
        {"version": "1.0", "schemas": [{"name": "shop", "type": "jdbc", "jdbcUrl": "%s", "jdbcSchema": "%s"}]}
        """
            .formatted(System.getProperty("asap.postgres"), schema);
    return DriverManager.getConnection(
        "jdbc:asap:lex=JAVA;model=" + Files.writeString(file.resolveSibling("model.json"), model));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "model=inline:{version: '1.0', schemas: [{name: 'shop', type: 'jdbc', jdbcUrl: '%s', jdbcSchema: '%s'}]}",
        "model=inline:{version: '1.0', schemas: [{name: 'shop', type: 'custom',"
            + " factory: 'org.apache.calcite.adapter.jdbc.JdbcSchema$Factory',"
            + " operand: {jdbcUrl: '%s', jdbcSchema: '%s'}}]}",
        "schemaType=JDBC;schema=shop;schema.jdbcUrl='%s';schema.jdbcSchema=%s"
      })
  void aModelsNumbersKeepTheirFractions(String url) throws SQLException {
    update(
        database,
        "CREATE TABLE prices (amount numeric, items integer);"
            + " INSERT INTO prices VALUES (4.5, 1), (110.55, 2)");
    try (Connection connection =
        DriverManager.getConnection(
            "jdbc:asap:lex=JAVA;" + url.formatted(System.getProperty("asap.postgres"), schema))) {
      assertThat(value(connection, "SELECT items FROM shop.prices WHERE amount = 4.5"))
          .isEqualTo(1);
      assertThat(value(connection, "SELECT AVG(amount) FROM shop.prices")).isEqualTo(57.525);
      assertThat(value(connection, "SELECT AVG(items) FROM shop.prices")).isEqualTo(1.5);
      update(database, "INSERT INTO stores VALUES (2, '東京')");
      assertThat(value(connection, "SELECT store FROM shop.stores WHERE city IN ('東京', 'Ōsaka')"))
          .isEqualTo(2);
    }
  }

  @Test
  void aModelsViewOverItsDatabaseKeepsFractionsToo() throws SQLException {
    update(database, "CREATE TABLE prices (amount numeric); INSERT INTO prices VALUES (4.5), (5)");
    String model =
        """
        {version: '1.0', schemas: [{name: 'shop', type: 'jdbc', jdbcUrl: '%s', jdbcSchema: '%s'}, {name: 'views',
          tables: [{name: 'cheap', type: 'view', sql: 'SELECT * FROM "shop"."prices" WHERE "amount" < 4.6'}]}]}
        """
            .formatted(System.getProperty("asap.postgres"), schema);
    try (Connection connection =
        DriverManager.getConnection("jdbc:asap:lex=JAVA;model=inline:" + model)) {
      assertThat(value(connection, "SELECT AVG(amount) FROM views.cheap")).isEqualTo(4.5);
    }
  }

  @Test
  void enumsAndRealsAreComparedAsTheDatabaseDoes() throws IOException, SQLException {
    update(
        database,
        """
        CREATE TYPE severity AS ENUM ('info', 'warn', 'error', 'fatal');
        CREATE TABLE logs (level severity, load real);
        INSERT INTO logs VALUES ('info', 0.1), ('warn', 0.3), ('error', 0.3), ('fatal', 0.5)
        """);
    connect(false).close();
    try (Connection connection =
        DriverManager.getConnection("jdbc:asap:dialect=postgresql;workload=" + file)) {
      for (String condition :
          List.of(
              "level > 'info' AND level <= 'fatal'",
              "level NOT BETWEEN 'warn' AND 'error'",
              "level::text < 'g'",
              "load > 0.3",
              "load BETWEEN 0.1 AND 0.3",
              "load = 0.3::real")) {
        String count = "SELECT count(*) FILTER (WHERE " + condition + ") FROM ";
        assertThat(value(connection, count + "shop.logs"))
            .as(condition)
            .isEqualTo(value(database, count + "logs"));
      }
      assertThatThrownBy(() -> value(connection, "SELECT count(*) FROM shop.logs WHERE load = 0.3"))
          .hasMessageContaining("no real holds");
    }
  }

  @Test
  void aModelThatCannotConnectSaysWhy() {
    String url = System.getProperty("asap.postgres") + "&user=absent";
    assertThatThrownBy(
            () ->
                DriverManager.getConnection(
                    "jdbc:asap:schemaType=JDBC;schema.jdbcUrl='" + url + "'"))
        .isInstanceOf(SQLException.class)
        .hasMessageContainingAll("cannot connect", "absent");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteIsRefusedIfTheConnectionIsReadOnlyOrMightRollBack(boolean byModel)
      throws IOException, SQLException {
    String delete = "DELETE FROM shop.orders";
    try (Connection connection = connect(byModel);
        PreparedStatement prepared = connection.prepareStatement(delete)) {
      connection.setReadOnly(true);
      assertThatThrownBy(() -> update(connection, delete)).hasMessageContaining("read-only");
      assertThatThrownBy(prepared::executeUpdate).hasMessageContaining("read-only");
      connection.setReadOnly(false);
      connection.setAutoCommit(false);
      assertThatThrownBy(prepared::execute).hasMessageContaining("setAutoCommit(true)");
      connection.rollback();
      assertThat(value(database, "SELECT COUNT(*) FROM orders")).isEqualTo(7201L);
      connection.setAutoCommit(true);
      assertThat(prepared.executeUpdate()).isEqualTo(7201);
      assertThat(value(database, "SELECT COUNT(*) FROM orders")).isEqualTo(0L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResultIsFetchedInPartsAndClosingEndsItsTransaction(boolean byModel)
      throws IOException, SQLException {
    update(
        database,
        "CREATE VIEW many AS SELECT nextval('fetched') AS n FROM generate_series(1, 100000)");
    try (Connection connection = connect(byModel)) {
      ResultSet result = connection.createStatement().executeQuery("SELECT n FROM shop.many");
      assertThat(result.next()).isTrue();
      assertThat(value(database, "SELECT last_value FROM fetched")).isEqualTo(10_000L);
    }
    update(database, "SET lock_timeout = '20s'; DROP VIEW many");
  }

  /** The view sends its first part of rows, and then sleeps for an hour. */
  @ParameterizedTest
  @CsvSource({"0, true", "0, false", "15000, true", "15000, false"})
  void aTimeoutReachesTheDatabase(int rows, boolean settles) throws IOException, SQLException {
    update(
        database,
        """
        CREATE OR REPLACE VIEW counted AS
        SELECT TIMESTAMP '2024-01-01 01:00' + i * INTERVAL '1 ms' AS placed, 1::numeric(8, 2) AS amount,
          CASE WHEN i > %d THEN pg_sleep(3600)::text = '' END AS drawn FROM generate_series(1, 20000) i
        """
            .formatted(rows));
    if (!settles) {
      unsettle();
    }
    try (Connection connection = connect("01:30:00");
        PreparedStatement statement =
            connection.prepareStatement(settles ? SALES : "SELECT drawn FROM shop.counted")) {
      query(connection, CITIES);
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> rows(statement.executeQuery()))
          .isInstanceOf(SQLTimeoutException.class);
      // A query that still ran would hold a lock on the view.
      update(database, "SET lock_timeout = '20s'; DROP VIEW counted");
      assertThat(query(connection, CITIES)).hasToString("[[Oslo, 1.00]]");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Europe/Oslo", "America/Sao_Paulo"})
  void timesAreTheSameInEveryZone(String zone) throws IOException, SQLException {
    update(
        database,
        """
        CREATE TABLE times (id integer, plain timestamp, zoned timestamptz, dated date);
        INSERT INTO times VALUES
          (1, '2024-03-31 02:30', '2024-10-27 00:30Z', '2017-10-15'),
          (2, '1500-01-01 00:00', '2024-10-27 01:30Z', '1500-01-01'),
          (3, 'infinity', 'infinity', 'infinity'),
          (4, '-infinity', '-infinity', '-infinity');
        INSERT INTO orders VALUES ('infinity', 1, 1), ('-infinity', 1, 1)
        """);
    String joined =
        "SELECT plain, zoned, dated, COUNT(*) FROM shop.times, shop.orders WHERE %s GROUP BY id, 1, 2, 3 ORDER BY id"
            .formatted(HOUR);
    recur(joined);
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try (Connection connection = connect("01:30:00");
        Statement statement = connection.createStatement()) {
      for (String sql : List.of(joined, "SELECT plain, zoned, dated FROM shop.times ORDER BY id")) {
        List<String> shown = new ArrayList<>();
        for (ResultSet result = statement.executeQuery(sql); result.next(); ) {
          shown.add(
              String.join(
                  "|",
                  result.getString(1).substring(0, 19),
                  result.getString(2).substring(0, 19),
                  result.getString(3)));
        }
        assertThat(shown)
            .as(sql)
            .containsExactly(
                "2024-03-31 02:30:00|2024-10-27 00:30:00|2017-10-15",
                "1500-01-01 00:00:00|2024-10-27 01:30:00|1500-01-01",
                "9999-12-31 23:59:59|9999-12-31 23:59:59|9999-12-31",
                "0001-01-01 00:00:00|0001-01-01 00:00:00|0001-01-01");
      }
      try (PreparedStatement bound =
          connection.prepareStatement(
              "SELECT plain, zoned FROM shop.times WHERE plain = ? OR zoned = ? ORDER BY id")) {
        bound.setTimestamp(1, Timestamp.from(Instant.parse("2024-03-31T02:30:00Z")));
        bound.setTimestamp(2, Timestamp.from(Instant.parse("2024-10-27T01:30:00Z")));
        List<List<Object>> found = rows(bound.executeQuery());
        assertThat(found).hasSize(2);
        assertThat(found.get(0).get(0))
            .isEqualTo(Timestamp.from(Instant.parse("2024-03-31T02:30:00Z")));
        assertThat(found.get(1).get(1))
            .isEqualTo(Timestamp.from(Instant.parse("2024-10-27T01:30:00Z")));
      }
    } finally {
      TimeZone.setDefault(own);
    }
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    try (Databases databases = engine.data().databases()) {
      assertThat(databases.times().map(times -> times.upperEndpoint() - times.lowerEndpoint()))
          .containsExactly(7_199_000L);
    }
  }

  @Test
  void aSubqueryInTheDatabaseTakesTheValuesOfAnOuterRow() throws SQLException {
    try (Connection connection =
        DriverManager.getConnection("jdbc:asap:forceDecorrelate=false;workload=" + file)) {
      assertThat(
              query(
                  connection,
                  "SELECT (SELECT COUNT(*) FROM shop.orders WHERE placed <= t AND store = n) FROM (SELECT t, n"
                      + " FROM UNNEST(ARRAY[TIMESTAMP '2024-01-01 00:00:05', TIMESTAMP '2024-01-01 00:00:07']) AS u (t), (VALUES 1) AS v (n))"))
          .hasToString("[[5], [7]]");
    }
  }
}
