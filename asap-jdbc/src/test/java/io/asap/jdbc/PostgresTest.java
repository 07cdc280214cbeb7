package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Range;
import io.asap.database.DatabaseStream;
import io.asap.database.Databases;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recurring queries on a database. */
class PostgresTest extends PostgresFixture {
  @Test
  void theSecondEvaluationFetchesOnlyTheNewestWindowAndCountsALateCommit() throws SQLException {
    try (Connection first = connect("01:30:00");
        Connection second = connect("01:31:00")) {
      assertThat(answer(first, SALES)).isEqualTo("PLAN [[3600, 3600.00]]");
      assertThat(fetched()).isEqualTo(3600);
      // It equals a row that was fetched before, but for a part of a millisecond.
      update(database, "INSERT INTO orders VALUES ('2024-01-01 01:27:00.0004', 1, 1)");
      assertThat(answer(second, SALES)).isEqualTo("PLAN [[3601, 3601.00]]");
      assertThat(fetched()).isEqualTo(60 + 300 + 1);
      assertThat(answer(second, SALES)).isEqualTo("PLAN [[3601, 3601.00]]");
      assertThat(fetched()).isEqualTo(300 + 1);
    }
  }

  @Test
  void aChangeCountsIfItIsOfAnUnsettledRowOrMadeThroughTheDriver() throws SQLException {
    try (Connection connection = connect("01:30:00")) {
      query(connection, SALES);
      update(database, "UPDATE orders SET amount = 11 WHERE placed = '2024-01-01 01:00:00'");
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3600, 3600.00]]");
      update(database, "DELETE FROM orders WHERE placed = '2024-01-01 01:29:00'");
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3599, 3609.00]]");
      assertThat(
              update(
                  connection,
                  "INSERT INTO shop.orders VALUES (TIMESTAMP '2024-01-01 00:45:00', 1, 20)"))
          .isEqualTo(1);
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3600, 3629.00]]");
      assertThat(query(connection, CITIES)).hasToString("[[Oslo, 20.00]]");
    }
  }

  @Test
  void otherStatementsReadTheDatabaseAndNoConnectionOutlivesTheLast()
      throws SQLException, InterruptedException {
    String others =
        "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = '" + schema + "'";
    try (Connection connection = connect("01:30:00")) {
      assertThat(answer(connection, "SELECT COUNT(*) FROM shop.orders"))
          .isEqualTo("CALCITE [[7201]]");
      assertThat(answer(connection, SALES.replace("'1' HOUR", "'2' HOUR")))
          .isEqualTo("CALCITE [[5400, 5400.00]]");
      assertThat(answer(connection, SALES.replace(" AND placed <= CURRENT_TIMESTAMP", "")))
          .isEqualTo("STATES [[5400, 5400.00]]");
      fetched();
      assertThat(
              query(
                  connection,
                  "SELECT MEDIAN(amount) FROM shop.counted WHERE drawn AND placed <= TIMESTAMP '2024-01-01 00:00:10'"))
          .hasToString("[[1.0]]");
      assertThat(fetched()).isEqualTo(10);
      query(connection, "SELECT * FROM shop.stores");
      assertThat((Long) value(database, others)).isPositive();
    }
    // A server process ends a moment after its client has left.
    for (int i = 0; i < 200 && !value(database, others).equals(0L); i++) {
      Thread.sleep(50);
    }
    assertThat(value(database, others)).isEqualTo(0L);
  }

  @Test
  void aReplayReadsTheDatabase() throws SQLException {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    long from = Instant.parse("2024-01-01T01:30:00Z").toEpochMilli();
    List<String> answers = new ArrayList<>();
    assertThat(engine.emptyMetrics()).isEmpty();
    assertThat(engine.data().times()).contains(Range.closed(from - 5_399_000, from + 1_800_000));
    fetched();
    try (Databases databases = engine.data().databases()) {
      assertThat(databases.streams())
          .extracting(DatabaseStream::name)
          .containsExactly("shop.counted", "shop.orders");
      engine
          .replay(engine.planner().explore(engine.workload()).select())
          .run(
              Range.closed(from, from + 60_000),
              answer -> answers.add(Arrays.toString(answer.rows().get(0))));
    }
    assertThat(answers)
        .containsExactly("[3600, 3600.00]", "[Oslo, 1.00]", "[3600, 3600.00]", "[Oslo, 1.00]");
    assertThat(fetched()).isEqualTo(3600 + 60);
  }

  @Test
  void aFixedClockHoldsInWhatIsPushedDown() throws SQLException {
    try (Connection connection = connect("01:30:00.500")) {
      assertThat(
              answer(
                  connection, "SELECT COUNT(*) FROM shop.orders WHERE placed <= CURRENT_TIMESTAMP"))
          .isEqualTo("CALCITE [[5400]]");
      assertThat(
              query(
                  connection,
                  "SELECT MEDIAN(amount), COUNT(*) FROM shop.orders WHERE CAST(placed AS DATE) = CURRENT_DATE"))
          .hasToString("[[1.0, 7200]]");
    }
  }

  @Test
  void aFaultySourceSaysItsPlaceAndCure() throws IOException {
    String workload = Files.readString(file);
    Files.writeString(file, workload.replace("schema: " + schema, "password_env: ASAP_UNSET"));
    assertThatThrownBy(() -> connect("01:30:00"))
        .hasMessageContainingAll("shop.yaml:1", "no ASAP_UNSET");
    Files.writeString(file, workload.replace("jdbc:postgresql", "jdbc:unknown"));
    assertThatThrownBy(() -> connect("01:30:00"))
        .hasMessageContainingAll("shop.yaml:1", "cannot connect to 'shop'", "class path");
  }

  @Test
  void aNumericWithoutAScaleKeepsItsFraction() throws IOException, SQLException {
    update(database, "ALTER TABLE orders ADD tax numeric DEFAULT 1.2551");
    String sql =
        "SELECT SUM(tax), MIN(tax), MAX(tax), PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY tax)"
            + " FROM shop.orders WHERE "
            + HOUR;
    recur(sql);
    try (Connection connection = connect("01:30:00")) {
      assertThat(answer(connection, sql)).isEqualTo("PLAN [[4518.3600, 1.2551, 1.2551, 1.2551]]");
      assertAgrees(connection, "SUM(COALESCE(tax, 0) * 2)", "TRUE");
      assertAgrees(connection, "COALESCE(SUM(tax), 0) + 1", "TRUE");
      assertAgrees(connection, "COUNT(*)", "CAST(tax AS DECIMAL(12, 4)) = 1.2551");
    }
  }

  /** Each measure is computed by the database, from the rows of a window, and by a plan. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void numbersKeepTheirDigitsWhereTypesMeet(boolean settles) throws IOException, SQLException {
    if (!settles) {
      unsettle();
    }
    update(
        database,
        """
        ALTER TABLE orders ADD tax numeric, ADD big bigint, ADD wide numeric(38, 22);
        UPDATE orders SET big = EXTRACT(SECOND FROM placed);
        UPDATE orders SET tax = NULLIF(big, 7) * 0.05, wide = big * 1e14 + 1e-22;
        UPDATE orders SET tax = 1.3 WHERE big = 8
        """);
    List<String> measures =
        List.of(
            "COUNT(*) FILTER (WHERE tax > 1.3)",
            "COUNT(*) FILTER (WHERE tax = 1.3)",
            "COUNT(*) FILTER (WHERE tax > 1)",
            "COUNT(*) FILTER (WHERE tax IN (1.35, 2, 0.051))",
            "COUNT(*) FILTER (WHERE tax BETWEEN 0.51 AND 1.26)",
            "COUNT(*) FILTER (WHERE tax > amount)",
            "COUNT(*) FILTER (WHERE tax * 30 > big + 0.5)",
            "COUNT(*) FILTER (WHERE big >= 1.5)",
            "COUNT(*) FILTER (WHERE wide > 100000000000000)",
            "COUNT(DISTINCT COALESCE(tax, 1.3))",
            "SUM(COALESCE(tax, 0.125))",
            "SUM(CASE WHEN big < 9 THEN tax ELSE amount END)",
            "SUM(CASE WHEN big < 9 THEN big ELSE 0.5 END)",
            "SUM(tax * tax + 0.001)",
            "SUM(tax / 8)",
            "SUM(CAST(tax AS DECIMAL(6, 2)))",
            "SUM(wide)",
            "MAX(wide + 0.5)",
            "CASE WHEN SUM(amount) < 0 THEN SUM(amount) ELSE 0.125 END");
    String all = "SELECT " + String.join(", ", measures) + " FROM shop.orders WHERE ";
    String fixed =
        "placed > TIMESTAMP '2024-01-01 00:30:00' AND placed <= TIMESTAMP '2024-01-01 01:30:00'";
    List<Object> expected = query(database, all.replace("shop.", "") + fixed).get(0);
    recur(all + HOUR);
    try (Connection connection = connect("01:30:00")) {
      for (String window : List.of(HOUR, fixed)) {
        assertThat(query(connection, all + window).get(0))
            .as(window)
            .usingElementComparator(Comparator.comparing(n -> new BigDecimal(n.toString())))
            .containsExactlyElementsOf(expected);
      }
      update(connection, "INSERT INTO shop.orders (store, tax) VALUES (2, 1.375)");
      update(connection, "UPDATE shop.orders SET tax = tax + 0.25 WHERE tax = 1.375");
      assertThat((BigDecimal) value(database, "SELECT tax FROM orders WHERE store = 2"))
          .isEqualByComparingTo("1.625");
    }
  }

  @Test
  void onlyTheColumnsThatAreReadAreFetched() throws IOException, SQLException {
    update(
        database,
        "CREATE VIEW risky AS SELECT placed, amount, 1 / (store - 1) AS fails FROM orders");
    Files.writeString(file, Files.readString(file).replace("counted", "risky"));
    try (Connection connection = connect("01:30:00")) {
      assertThat(answer(connection, SALES.replace("counted", "risky")))
          .isEqualTo("PLAN [[3600, 3600.00]]");
    }
  }

  @Test
  void aRowJustAheadOfTheClockWaitsForItsTime() throws SQLException {
    update(database, "DELETE FROM orders WHERE placed > '2024-01-01 01:30:00'");
    update(database, "INSERT INTO orders VALUES ('2024-01-01 01:30:00.050', 1, 1)");
    String open = SALES.replace(" AND placed <= CURRENT_TIMESTAMP", "");
    try (Connection connection = connect("01:30:00")) {
      query(connection, SALES);
      fetched();
      assertThat(answer(connection, open)).isEqualTo("STATES [[3601, 3601.00]]");
      assertThat(fetched()).isLessThan(400);
    }
  }

  @Test
  void windowsOverATableFetchOnlyTheirRange() throws SQLException {
    try (Connection connection = connect("01:30:00")) {
      assertThat(
              query(
                  connection,
                  "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE shop.counted, DESCRIPTOR(placed), INTERVAL '1' MINUTE))"
                      + " WHERE drawn AND window_start >= TIMESTAMP '2024-01-01 01:58:00' GROUP BY window_start ORDER BY window_start"))
          .hasToString("[[60], [60], [1]]");
      assertThat(fetched()).isLessThan(400);
    }
  }

  @Test
  void jsonIsReadAsText() throws SQLException {
    update(database, "ALTER TABLE stores ADD more jsonb DEFAULT '{\"floor\": \"top\"}'");
    try (Connection connection = connect("01:30:00")) {
      assertThat(value(connection, "SELECT JSON_VALUE(more, '$.floor') FROM shop.stores"))
          .isEqualTo("top");
    }
  }

  @Test
  void textOutsideLatin1ReachesTheDatabase() throws SQLException {
    try (Connection connection = connect("01:30:00")) {
      update(connection, "INSERT INTO shop.stores VALUES (2, '東京', NULL)");
      assertThat(value(database, "SELECT city FROM stores WHERE store = 2")).isEqualTo("東京");
      assertThat(
              value(
                  connection,
                  "SELECT city || 'へ' FROM shop.stores WHERE city LIKE '東%' AND city <> 'да'"))
          .isEqualTo("東京へ");
    }
  }

  @Test
  void aPaddedCharEqualsItsText() throws IOException, SQLException {
    update(database, "ALTER TABLE orders ADD code char(3) DEFAULT 'a'");
    update(database, "ALTER TABLE stores ADD code char(3) DEFAULT 'a'");
    String sql =
        "SELECT COUNT(*) FILTER (WHERE code = 'a'), COUNT(*) FILTER (WHERE code IN ('a', 'bcd')),"
            + " COUNT(*) FILTER (WHERE code <> 'a') FROM shop.orders WHERE "
            + HOUR;
    recur(sql);
    try (Connection connection = connect("01:30:00")) {
      assertThat(answer(connection, sql)).isEqualTo("PLAN [[3600, 3600, 0]]");
      assertThat(
              query(
                  connection,
                  "SELECT city, COUNT(*) FROM shop.orders o JOIN shop.stores s ON o.code = s.code"
                      + " WHERE s.code = 'a' AND "
                      + HOUR
                      + " GROUP BY city"))
          .hasToString("[[Oslo, 3600]]");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void trailingBlanksCountOnlyWhereTheyDoInTheDatabase(boolean settles)
      throws IOException, SQLException {
    if (!settles) {
      unsettle();
    }
    update(database, "ALTER TABLE orders ADD code char(3) DEFAULT 'a', ADD note text DEFAULT 'a '");
    String sql = "SELECT COUNT(*) FROM shop.orders WHERE code = 'a ' AND " + HOUR;
    recur(sql);
    try (Connection connection = connect("01:30:00");
        PreparedStatement bound = connection.prepareStatement(sql.replace("'a '", "?"))) {
      assertThat(answer(connection, sql)).isEqualTo(settles ? "PLAN [[3600]]" : "CALCITE [[3600]]");
      bound.setString(1, "a ");
      assertThat(Jdbc.rows(bound.executeQuery())).hasToString("[[3600]]");
      for (String condition :
          List.of(
              "code = 'a '",
              "'a  ' = code",
              "code = 'a     '",
              "code <> 'a '",
              "code >= 'a '",
              "code IN ('a ', 'bcd')",
              "code NOT IN ('a  ', 'bcd')",
              "code BETWEEN 'a ' AND 'b '",
              "code IS DISTINCT FROM 'a '",
              "CASE code WHEN 'a ' THEN TRUE END",
              "COALESCE(code, 'b') = 'a '",
              "CAST(code AS VARCHAR) = 'a '",
              "note = 'a '",
              "note = 'a'")) {
        assertAgrees(connection, "COUNT(*)", condition);
      }
    }
  }

  /** Compares a measure of the hour up to 01:30 with the database's own. */
  private void assertAgrees(Connection connection, String measure, String condition)
      throws SQLException {
    String sql = "SELECT %s FROM shop.orders WHERE %s AND %s".formatted(measure, condition, HOUR);
    Object expected =
        value(
            database,
            sql.replace("shop.", "").replace("CURRENT_TIMESTAMP", "TIMESTAMP '2024-01-01 01:30'"));
    assertThat(value(connection, sql)).as(sql).isEqualTo(expected);
  }

  @Test
  void aWindowThatEndsInTheFutureCountsNewRows() throws IOException, SQLException {
    String sql = SALES + " + INTERVAL '1' DAY";
    recur(sql);
    try (Connection first = connect("01:30:00");
        Connection second = connect("01:31:00")) {
      assertThat(answer(first, sql)).isEqualTo("PLAN [[5400, 5400.00]]");
      update(database, "INSERT INTO orders VALUES ('2024-01-01 01:30:30', 1, 7)");
      assertThat(answer(second, sql)).isEqualTo("PLAN [[5341, 5347.00]]");
    }
  }

  @Test
  void theDatabaseWorksInUtcWhateverTheZoneOfTheJvm() throws SQLException {
    update(database, "CREATE VIEW zones AS SELECT current_setting('TimeZone') AS name");
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    try (Connection connection = connect("01:30:00")) {
      assertThat(value(connection, "SELECT name FROM shop.zones")).isEqualTo("UTC");
    } finally {
      TimeZone.setDefault(own);
    }
  }
}
