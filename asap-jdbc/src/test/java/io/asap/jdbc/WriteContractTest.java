package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions and batches, as JDBC specifies them. */
class WriteContractTest extends ShopFixture {
  private static final String COUNT = "SELECT COUNT(*) FROM orders";
  private static final String ORDER = order("2024-01-01 01:30:00", 1);

  @Test
  void onlyAConnectionWithoutAutoCommitEndsTransactionsAndItOnlyReads() throws SQLException {
    Connection closed;
    try (Connection connection = connect(120)) {
      assertThat(connection.getAutoCommit()).isTrue();
      assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
      assertThatThrownBy(connection::rollback).isInstanceOf(SQLException.class);
      connection.setAutoCommit(false);
      assertThatThrownBy(() -> update(connection, ORDER))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("auto-commit");
      connection.rollback();
      assertThat(value(connection, COUNT)).isEqualTo(120L);
      connection.commit();
      closed = connection;
    }
    assertThatThrownBy(closed::commit).isInstanceOf(SQLException.class);
  }

  @Test
  void aReadOnlyConnectionInsertsNothing() throws SQLException {
    try (Connection connection = connect(120)) {
      connection.setReadOnly(true);
      assertThatThrownBy(() -> update(connection, ORDER)).hasMessageContaining("read-only");
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + ORDER)).startsWith("Insert");
      assertThat(value(connection, COUNT)).isEqualTo(120L);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO nowhere VALUES (1)",
        "INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', 'x')",
        COUNT
      })
  void aBatchThatFailsSaysWhatWasDone(String faulty) throws SQLException {
    try (Connection connection = connect(120);
        Statement statement = connection.createStatement()) {
      for (String sql : List.of(ORDER, ORDER + ", (CURRENT_TIMESTAMP, 'b', 1)", faulty, ORDER)) {
        statement.addBatch(sql);
      }
      assertThatThrownBy(statement::executeBatch)
          .isInstanceOfSatisfying(
              BatchUpdateException.class,
              e -> assertThat(e.getUpdateCounts()).containsExactly(1, 2));
      assertThat(statement.executeBatch()).isEmpty();
    }
    try (Connection connection = connect(120)) {
      assertThat(value(connection, COUNT)).isEqualTo(123L);
    }
  }

  @Test
  void soDoesAPreparedOne() throws SQLException {
    try (Connection connection = connect(120);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO orders VALUES (?, 'a', 1)")) {
      for (Timestamp time : Arrays.asList(Timestamp.from(START), null, Timestamp.from(START))) {
        insert.setTimestamp(1, time);
        insert.addBatch();
      }
      assertThatThrownBy(insert::executeLargeBatch)
          .isInstanceOfSatisfying(
              BatchUpdateException.class,
              e -> assertThat(e.getLargeUpdateCounts()).containsExactly(1));
      assertThat(value(connection, COUNT)).isEqualTo(121L);
    }
  }
}
