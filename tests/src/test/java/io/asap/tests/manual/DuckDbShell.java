package io.asap.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Runs the script on standard input in a DuckDB file, as {@code duckdb FILE} does, and prints its
 * last result.
 */
final class DuckDbShell {
  private DuckDbShell() {}

  public static void main(String[] args) throws IOException, SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:" + args[0]);
        Statement statement = database.createStatement()) {
      if (statement.execute(new String(System.in.readAllBytes(), UTF_8))) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          System.out.println(rows.getString(1));
        }
      }
    }
  }
}
