package io.asap.jdbc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Connections to a workload of two hours of orders: one a minute, of 1 in store a and 2 in b by
 * turns.
 */
abstract class ShopFixture {
  static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  static final String HOUR =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP";
  static final String SALES =
      "SELECT store, SUM(amount), COUNT(*) FROM orders WHERE "
          + HOUR
          + " GROUP BY store ORDER BY store";
  static final String TOTAL = "SELECT SUM(amount), COUNT(*) FROM orders WHERE ";

  static final String MINUTES =
      "SELECT FLOOR(ts TO MINUTE), MAX(amount) FROM orders WHERE %s GROUP BY FLOOR(ts TO MINUTE) ORDER BY 1";
  static final String CITIES =
      "SELECT city, SUM(amount) FROM orders JOIN stores USING (store) WHERE "
          + HOUR
          + " GROUP BY city ORDER BY city";

  Path file;

  @BeforeEach
  void writeFiles(@TempDir Path folder) throws IOException {
    StringBuilder orders = new StringBuilder("ts,store,amount\n");
    for (int minute = 1; minute <= 120; minute++) {
      orders.append(START.plusSeconds(60L * minute)).append(minute % 2 == 0 ? ",a,1\n" : ",b,2\n");
    }
    Files.writeString(folder.resolve("orders.csv"), orders);
    Files.writeString(folder.resolve("stores.csv"), "store,city\na,Oslo\n");
    file =
        Files.writeString(
            folder.resolve("shop.yaml"),
            """
        data:
          - {table: orders, files: [orders.csv], time: ts}
          - {table: stores, files: [stores.csv]}
          - {metric: load, files: [orders.csv], time: ts, value: amount}
        statistics:
          orders: {rows_per_second: 1000}
          load: {series: 2, scrape_interval: 10ms}
        deployment: {lateness: 5m}
        defaults: {every: 1m}
        queries:
          - {name: sales, sql: "%s"}
          - {name: minutes, sql: "%s"}
          - {name: cities, sql: "%s"}
          - {name: load, promql: "sum by (store) (sum_over_time(load[1h]))"}
          - name: load_in_sql
            sql: SELECT labels, SUM(val) FROM load WHERE %s GROUP BY labels
        """
                .formatted(SALES, MINUTES.formatted(HOUR), CITIES, HOUR));
  }

  Connection connect(int minute) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:workload=" + file + ";now=" + START.plusSeconds(60L * minute));
  }

  static String order(String time, int amount) {
    return "INSERT INTO orders VALUES (TIMESTAMP '%s', 'a', %d)".formatted(time, amount);
  }
}
