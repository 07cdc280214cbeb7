package io.asap.tests.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The oracle: DuckDB, which reads the files itself and sees the flights up to a given time. */
final class DuckDb implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckDb(Flights flights) throws SQLException {
    run("SET threads = 1");
    run("CREATE TABLE year AS FROM read_csv('%s')".formatted(flights.files()));
    run("CREATE TABLE airlines AS FROM read_csv('%s')".formatted(flights.airlines()));
  }

  /** Returns a query's rows at an evaluation time, with timestamps as milliseconds. */
  List<List<Object>> rows(String sql, long time) throws SQLException {
    return rows(sql, time, time);
  }

  /** Returns a query's rows at an evaluation time, when the flights are known up to another. */
  List<List<Object>> rows(String sql, long time, long known) throws SQLException {
    String now = "epoch_ms(" + time + ")";
    run("CREATE OR REPLACE VIEW flights AS FROM year WHERE ts <= epoch_ms(" + known + ")");
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql.replace("CURRENT_TIMESTAMP", now))) {
      return Rows.of(result);
    }
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
