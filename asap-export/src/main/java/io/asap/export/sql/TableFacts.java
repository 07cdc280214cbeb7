package io.asap.export.sql;

import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a database's catalog says of a table with a time column.
 *
 * @param blindSpot why triggers could miss some change of it; null if they see all
 * @param isZoned whether the time is a {@code timestamptz}
 * @param needsIndex whether the time column has no index but an export's
 */
record TableFacts(double rows, @Nullable String blindSpot, boolean isZoned, boolean needsIndex) {
  /** How the names of an export's indexes on base tables begin. */
  static final String INDEX_PREFIX = "asap_rollup_time_";

  private static final String CATALOG =
      """
      SELECT c.relkind::text, c.relrowsecurity, a.atttypid = 'timestamptz'::regtype,
        CASE WHEN c.relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))
               THEN 'is partitioned or inherited'
             WHEN c.relpersistence <> 'p' THEN 'is unlogged'
             WHEN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = c.oid) THEN 'is filled by a subscription' END,
        NOT EXISTS (
          SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
          WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum AND i.indisvalid AND i.indpred IS NULL
            AND m.amname = 'btree' AND NOT starts_with(x.relname, ?))
      FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
      WHERE c.oid = ?::regclass AND a.attname = ?
      """;

  /**
   * Reads them.
   *
   * @throws InputException if the table can have no roll-up
   */
  static TableFacts read(SqlEngine engine, Connection database, String table, String time)
      throws SQLException {
    if (engine == SqlEngine.DUCKDB) {
      try (Statement statement = database.createStatement();
          ResultSet count = statement.executeQuery("SELECT count(*) FROM " + table)) {
        count.next();
        return new TableFacts(
            count.getDouble(1), "is in DuckDB, which has no triggers", false, false);
      }
    }
    try (PreparedStatement catalog = database.prepareStatement(CATALOG)) {
      catalog.setString(1, INDEX_PREFIX);
      catalog.setString(2, table);
      catalog.setString(3, time);
      try (ResultSet row = catalog.executeQuery()) {
        if (!row.next() || !Set.of("r", "p").contains(row.getString(1))) {
          throw new InputException(table + " is no table; ask for the table below it");
        } else if (row.getBoolean(2)) {
          throw new InputException(table + " has row-level security");
        } else if (row.getString(1).equals("p") && row.getBoolean(5)) {
          throw new InputException("%s needs an index on %s".formatted(table, time));
        }
        return new TableFacts(
            estimatedRows(database, table), row.getString(4), row.getBoolean(3), row.getBoolean(5));
      }
    }
  }

  /** Returns those of a table that only a file describes, which is taken to be a plain one. */
  static TableFacts assumed(SqlEngine engine, double rows) {
    boolean hasTriggers = engine == SqlEngine.POSTGRESQL;
    return new TableFacts(
        rows, hasTriggers ? null : "is in DuckDB, which has no triggers", false, hasTriggers);
  }

  /** PostgreSQL's planner also has a figure for a table that was never analyzed. */
  private static double estimatedRows(Connection database, String table) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet plan = statement.executeQuery("EXPLAIN SELECT FROM " + table)) {
      plan.next();
      return Double.parseDouble(plan.getString(1).replaceFirst("(?s).* rows=(\\d+).*", "$1"));
    }
  }
}
