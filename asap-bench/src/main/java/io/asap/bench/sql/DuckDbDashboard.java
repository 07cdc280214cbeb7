package io.asap.bench.sql;

import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** The dashboard on a DuckDB in memory, with its default settings. */
final class DuckDbDashboard implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");
  private final DuckDBAppender appender;

  DuckDbDashboard() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE events"
              + " (ts TIMESTAMP, service VARCHAR, path VARCHAR, user_id BIGINT, latency DOUBLE)");
    }
    appender = connection.unwrap(DuckDBConnection.class).createAppender("events");
  }

  void add(List<RequestEvents.Event> events) throws SQLException {
    for (RequestEvents.Event event : events) {
      appender
          .beginRow()
          .appendEpochMicros(1000 * event.time())
          .append(event.service())
          .append(event.path())
          .append(event.user())
          .append(event.latency())
          .endRow();
    }
    appender.flush();
  }

  Map<Panel.Query, List<Object[]>> refresh(long now, boolean exact) throws SQLException {
    Map<Panel.Query, List<Object[]>> answers = new HashMap<>();
    for (Panel.Query query : Panel.QUERIES) {
      answers.put(
          query, rows(exact ? exact(query.panel()) : approximate(query.panel()), query, now));
    }
    return answers;
  }

  /** Both percentiles come from one state, which is faster than a call for each. */
  private static String exact(Panel panel) {
    return panel == Panel.LATENCY ? byService("quantile_cont(latency, [0.5, 0.99])") : panel.sql;
  }

  private static String approximate(Panel panel) {
    return switch (panel) {
      case LATENCY -> byService("approx_quantile(latency, [0.5, 0.99])");
      case USERS -> byService("approx_count_distinct(user_id)");
      case PATHS -> byService("approx_top_k(path, 10)");
      case TOTALS -> panel.sql;
    };
  }

  private static String byService(String measure) {
    return "SELECT service, " + measure + " FROM %s GROUP BY service";
  }

  /**
   * Returns more paths than the panel shows, since a sketch may choose one that is nearly there.
   */
  List<Object[]> leadingPaths(Panel.Query query, long now) throws SQLException {
    return rows(Panel.PATHS.sql.replace("<= 10", "<= 200"), query, now);
  }

  private List<Object[]> rows(String sql, Panel.Query query, long now) throws SQLException {
    return rows(sql.formatted(query.rows("epoch_ms(" + now + ")")));
  }

  /** Runs a query. The elements of a list become columns. */
  private List<Object[]> rows(String sql) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= columns; i++) {
          Object value = result.getObject(i);
          row.addAll(
              value instanceof Array list ? List.of((Object[]) list.getArray()) : List.of(value));
        }
        rows.add(row.toArray());
      }
    }
    return rows;
  }

  /** Returns what it holds between queries. */
  long bytes() throws SQLException {
    return ((Number) rows("SELECT SUM(memory_usage_bytes) FROM duckdb_memory()").get(0)[0])
        .longValue();
  }

  @Override
  public void close() throws SQLException {
    appender.close();
    connection.close();
  }
}
