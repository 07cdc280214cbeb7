package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A recurring query on a real PostgreSQL, with an order of 1 every second for two hours. It reads a
 * view that draws a number for each row it sends, so the database counts what is fetched.
 */
abstract class PostgresFixture {
  static final String HOUR =
      "placed > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND placed <= CURRENT_TIMESTAMP";
  static final String SALES = "SELECT COUNT(*), SUM(amount) FROM shop.counted WHERE " + HOUR;
  static final String CITIES =
      "SELECT city, MAX(amount) FROM shop.orders JOIN shop.stores USING (store) WHERE "
          + HOUR
          + " GROUP BY city";

  final String schema = "asap_" + UUID.randomUUID().toString().replace("-", "");
  Connection database;
  Path file;

  @BeforeEach
  void createTables(@TempDir Path folder) throws IOException, SQLException {
    String url = System.getProperty("asap.postgres");
    assumeTrue(
        url != null, "set asap.postgres to a JDBC URL, such as the one that .ci/postgres prints");
    database = DriverManager.getConnection(url);
    update(
        database,
        """
        CREATE SCHEMA %1$s;
        SET search_path = %1$s;
        CREATE TABLE stores AS SELECT 1 AS store, 'Oslo'::text AS city, DATE '1969-12-31' AS opened;
        CREATE TABLE orders (placed timestamp, store integer, amount numeric(8, 2));
        INSERT INTO orders SELECT TIMESTAMP '2024-01-01' + i * INTERVAL '1 second', 1, 1 FROM generate_series(1, 7200) i;
        INSERT INTO orders VALUES (NULL, 1, 1);
        CREATE SEQUENCE fetched;
        CREATE VIEW counted AS SELECT placed, amount, nextval('fetched') > 0 AS drawn FROM orders
        """
            .formatted(schema));
    file =
        Files.writeString(
            folder.resolve("shop.yaml"),
            """
        data: [{schema: shop, jdbc: {url: "%s", schema: %s}}]
        evidence: {shop.counted: {settles_after: 5m}, SHOP.Orders: {settles_after: 5m}}
        defaults: {every: 1m}
        queries: [{name: sales, sql: "%s"}, {name: cities, sql: "%s"}]
        """
                .formatted(
                    url + (url.contains("?") ? "&" : "?") + "ApplicationName=" + schema,
                    schema,
                    SALES,
                    CITIES));
  }

  @AfterEach
  void dropTables() throws SQLException {
    if (database != null) {
      update(database, "DROP SCHEMA " + schema + " CASCADE");
      database.close();
    }
  }

  Connection connect(String time) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:workload=%s;now=2024-01-01T%sZ".formatted(file, time));
  }

  /** Returns how many rows were fetched since the last call. */
  long fetched() throws SQLException {
    long rows = (Long) value(database, "SELECT nextval('fetched') - 1");
    update(database, "ALTER SEQUENCE fetched RESTART");
    return rows;
  }

  /** Makes a statement the workload's only query. */
  void recur(String sql) throws IOException {
    String workload = Files.readString(file);
    Files.writeString(
        file,
        workload.replaceFirst("queries:.*", "queries: [{name: only, sql: \"%s\"}]".formatted(sql)));
  }

  /** Takes the declaration that rows settle out of the workload. */
  void unsettle() throws IOException {
    Files.writeString(file, Files.readString(file).replaceFirst("evidence:.*", ""));
  }
}
