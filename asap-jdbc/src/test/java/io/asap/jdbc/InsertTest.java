package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Rows that connections add, and the statements that then see them. */
class InsertTest extends ShopFixture {
  @Test
  void everyConnectionSeesAnInsertWhateverItsTime() throws SQLException {
    try (Connection writer = connect(120);
        Connection reader = connect(120)) {
      query(reader, SALES);
      assertThat(update(writer, order("2024-01-01 01:30:00", 100))).isEqualTo(1);
      assertThat(answer(reader, SALES)).isEqualTo("PLAN [[a, 130, 31], [b, 60, 30]]");
      update(writer, order("2024-01-01 03:00:00", 1000));
      assertThat(answer(reader, TOTAL + "ts > CURRENT_TIMESTAMP - INTERVAL '2' MINUTE"))
          .endsWith("[[1003, 3]]");
      // Before the first row that the states ever had, and too late for them.
      update(writer, order("2023-01-01 00:00:00", 7));
      assertThat(answer(reader, TOTAL + "ts < TIMESTAMP '2024-01-01 00:00:00'"))
          .isEqualTo("TABLES [[7, 1]]");
      assertThat(answer(reader, SALES)).isEqualTo("PLAN [[a, 130, 31], [b, 60, 30]]");
    }
  }

  /** Its plan and its generated code are kept from one execution to the next; its rows are not. */
  @Test
  void aPreparedStatementFollowsItsParametersAndTheTable() throws SQLException {
    String sql =
        "SELECT store, SUM(MOD(amount, CAST(? AS INT))) FROM orders WHERE UPPER(store) = ?"
            + " GROUP BY ROLLUP(store) ORDER BY store";
    try (Connection connection = connect(120);
        PreparedStatement sums = connection.prepareStatement(sql)) {
      sums.setInt(1, 10);
      sums.setString(2, "B");
      assertThat(rows(sums.executeQuery())).hasToString("[[b, 120], [null, 120]]");
      for (int i = 0; i < 3; i++) {
        update(connection, "INSERT INTO orders SELECT ts, store, 7 FROM orders");
      }
      sums.setInt(1, 4);
      sums.setString(2, "A");
      assertThat(rows(sums.executeQuery())).hasToString("[[a, 1320], [null, 1320]]");
    }
  }

  @Test
  void insertTakesQueriesBatchesMetricsAndPlainTables() throws SQLException {
    try (Connection connection = connect(120);
        Statement statement = connection.createStatement();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO stores (city, store) VALUES (?, ?)");
        PreparedStatement cities = connection.prepareStatement(CITIES)) {
      assertThat(rows(cities.executeQuery())).hasToString("[[Oslo, 30]]");
      for (String store : List.of("b", "c")) {
        insert.setString(1, "Bergen");
        insert.setString(2, store);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1);
      statement.addBatch("INSERT INTO orders SELECT ts, 'c', amount FROM orders WHERE store = 'a'");
      statement.addBatch(
          "INSERT INTO orders (ts, store) VALUES (CURRENT_TIMESTAMP, 'a'), (TIMESTAMP '2024-01-01 02:00:00', 'b')");
      assertThat(statement.executeBatch()).containsExactly(60, 2);
      assertThat(rows(cities.executeQuery())).hasToString("[[Bergen, 90], [Oslo, 30]]");

      String sample =
          "INSERT INTO load VALUES (MAP['store', 'a'], TIMESTAMP '2024-01-01 01:10:30', 5)";
      String sum = "SELECT val FROM TABLE(promql('sum(sum_over_time(load[1h]))'))";
      assertThat(value(connection, sum)).isEqualTo(90.0);
      assertThat(statement.executeUpdate(sample)).isEqualTo(1);
      assertThat(statement.executeUpdate(sample)).isZero();
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("already has one");
      assertThat(value(connection, sum)).isEqualTo(95.0);
    }
  }

  @Test
  void aStatementWithASharedPartSeesAnInsertAtTheSameTime() throws SQLException {
    String sql =
        "WITH t AS (SELECT store, MAX(amount) m FROM orders GROUP BY store)"
            + " SELECT MAX(x.m + y.m) FROM t x JOIN t y ON x.store <> y.store";
    try (Connection connection = connect(120)) {
      assertThat(value(connection, sql)).isEqualTo(3L);
      update(connection, order("2024-01-01 01:30:00", 100));
      assertThat(value(connection, sql)).isEqualTo(102L);
    }
  }

  @Test
  void eachRunOfABatchHasItsOwnParameters() throws SQLException {
    String sql = "INSERT INTO stores (store, city) VALUES (?, ?)";
    try (Connection connection = connect(120);
        PreparedStatement insert = connection.prepareStatement(sql)) {
      add(insert, "cleared", "Bergen");
      add(insert, "cleared too", "Bergen");
      insert.clearBatch();
      add(insert, "x", "Bergen");
      add(insert, "y", null);
      assertThat(insert.executeLargeBatch()).containsExactly(1, 1);
      assertThat(insert.executeBatch()).isEmpty();

      add(insert, "z", "Bodø");
      insert.clearParameters();
      insert.setString(1, "unbound");
      insert.addBatch();
      add(insert, "after", "Bodø");
      assertThatThrownBy(insert::executeBatch)
          .hasMessage("parameter 2 has no value; set it")
          .isInstanceOfSatisfying(
              BatchUpdateException.class, e -> assertThat(e.getUpdateCounts()).containsExactly(1));
      try (Connection reader = connect(120)) {
        reader.setReadOnly(true);
        try (PreparedStatement same = reader.prepareStatement(sql)) {
          add(same, "refused", "Bodø");
          assertThatThrownBy(same::executeBatch).hasMessageContaining("read-only");
        }
        assertThat(query(reader, "SELECT store, city FROM stores WHERE store > 'a' ORDER BY store"))
            .hasToString("[[x, Bergen], [y, null], [z, Bodø]]");
      }
    }
  }

  private static void add(PreparedStatement insert, String store, String city) throws SQLException {
    insert.setString(1, store);
    insert.setString(2, city);
    insert.addBatch();
  }

  @Test
  void aFaultyInsertAddsNothing() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThatThrownBy(
              () ->
                  update(
                      connection,
                      "INSERT INTO orders SELECT CASE WHEN store = 'b' THEN ts END, store, amount FROM orders"))
          .hasMessage("orders.ts cannot be NULL; give a value");
      for (String fraction :
          List.of(
              "VALUES (CURRENT_TIMESTAMP, 'a', 2.5)",
              "(amount, ts) VALUES (1.0, CURRENT_TIMESTAMP), (-2.5, CURRENT_TIMESTAMP)")) {
        assertThatThrownBy(() -> update(connection, "INSERT INTO orders " + fraction))
            .hasMessageContainingAll("amount is a BIGINT, which cannot hold", "2.5");
      }
      assertThatThrownBy(() -> update(connection, "DELETE FROM orders"))
          .hasMessageContaining("only take INSERT");
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L);
    }
  }

  @Test
  void textThatIsNoNumberIsRefusedAndAddsNothing() throws SQLException {
    String insert =
        "INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', '1'), (CURRENT_TIMESTAMP, 'a', 'x')";
    try (Connection connection = connect(120);
        PreparedStatement bound =
            connection.prepareStatement("INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', ?)")) {
      bound.setString(1, "x");
      for (ThrowingCallable faulty :
          List.<ThrowingCallable>of(
              () -> update(connection, insert),
              () -> update(connection, "INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', 'x')"),
              () -> update(connection, "INSERT INTO orders SELECT ts, store, 'x' FROM orders"),
              () ->
                  update(
                      connection,
                      "INSERT INTO load VALUES (MAP['a', 'b'], CURRENT_TIMESTAMP, 'x')"),
              () ->
                  query(connection, "SELECT CAST(s AS INTEGER) FROM (VALUES '1', 'x') AS t (s)"))) {
        assertThatThrownBy(faulty)
            .isInstanceOf(SQLException.class)
            .hasMessageMatching(".*('x' is not a number|not a number.*\"x\").*");
      }
      assertThatThrownBy(bound::executeUpdate).isInstanceOf(SQLException.class);
      assertThatThrownBy(
              () -> update(connection, "INSERT INTO orders VALUES ('x', 'a', 1), ('y', 'a', 1)"))
          .isInstanceOf(SQLException.class);
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L);
      assertThat(value(connection, "SELECT COUNT(*) FROM load")).isEqualTo(120L);
    }
  }
}
