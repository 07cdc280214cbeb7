package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.update;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** States of a day, in a data folder, over an order of 1 every minute for two days. */
class StateFolderTest {
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final String DAY =
      "FROM orders WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY AND ts <= CURRENT_TIMESTAMP";
  private static final String TOTAL = "SELECT SUM(amount) " + DAY;
  private static final String LARGEST_HOUR =
      "SELECT MAX(total) FROM (SELECT SUM(amount) AS total %s GROUP BY FLOOR(ts TO HOUR))"
          .formatted(DAY);

  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(folder.resolve("orders.csv"), "ts,amount\n" + orders(1, 2880));
    Files.writeString(
        folder.resolve("shop.yaml"),
        """
        data: [{table: orders, files: [orders.csv], time: ts}]
        statistics: {orders: {rows_per_second: 1000}}
        defaults: {every: 10m}
        queries: [{name: total, sql: "%s"}, {name: largest, sql: "%s"}]
        """
            .formatted(TOTAL, LARGEST_HOUR));
  }

  private static String orders(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(minute -> START.plusSeconds(60L * minute) + ",1\n")
        .collect(joining());
  }

  private Connection connect(int minute, String dir) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:workload=%s;now=%s;data_dir=%s"
            .formatted(
                folder.resolve("shop.yaml"), START.plusSeconds(60L * minute), folder.resolve(dir)));
  }

  private String totalAt(int minute) throws SQLException {
    try (Connection connection = connect(minute, "states")) {
      return answer(connection, TOTAL);
    }
  }

  @Test
  void theStatesGoOnOnlyWhileTheTableHasTheRowsThatTheyWereGiven() throws Exception {
    assertThat(totalAt(2880)).isEqualTo("PLAN [[1440]]");
    // States that were built now would answer this earlier time. The restored ones are past it.
    assertThat(totalAt(1500)).isEqualTo("TABLES [[1440]]");

    Path file = folder.resolve("orders.csv");
    Files.writeString(file, orders(2881, 2940), StandardOpenOption.APPEND);
    assertThat(totalAt(1500)).isEqualTo("TABLES [[1440]]");
    assertThat(totalAt(2940)).isEqualTo("PLAN [[1440]]");

    Files.writeString(file, Files.readString(file).replace("02T12:00:00Z,1", "02T12:00:00Z,8"));
    assertThat(totalAt(2940)).isEqualTo("PLAN [[1447]]");
  }

  @Test
  void anInsertIntoASealedWindowCountsNowAndInTheNextProcess() throws Exception {
    try (Connection connection = connect(2880, "states")) {
      assertThat(answer(connection, LARGEST_HOUR)).isEqualTo("PLAN [[60]]");
      update(connection, "INSERT INTO orders VALUES (TIMESTAMP '2024-01-02 12:15:30', 5)");
      update(connection, "INSERT INTO orders VALUES (TIMESTAMP '2024-01-03 00:10:00', 1)");
      // The window is sealed again when the next one closes.
      try (Connection later = connect(2890, "states")) {
        assertThat(answer(later, LARGEST_HOUR)).isEqualTo("PLAN [[65]]");
      }
    }
    assertThat(totalAt(1500)).startsWith("TABLES");
    assertThat(totalAt(2890)).isEqualTo("PLAN [[1436]]");
  }

  @Test
  void aDamagedFolderStartsOver() throws Exception {
    assertThat(totalAt(2880)).isEqualTo("PLAN [[1440]]");
    try (Stream<Path> files = Files.list(folder.resolve("states/rocksdb"))) {
      for (Path file : files.filter(it -> it.toString().endsWith(".sst")).toList()) {
        Files.write(file, new byte[10]);
      }
    }
    assertThat(totalAt(1500)).isEqualTo("PLAN [[1440]]");
  }

  @Test
  void aWorkloadHasOneFolder() throws Exception {
    try (Connection first = connect(2880, "states")) {
      assertThatThrownBy(() -> connect(2880, "other")).hasMessageContaining("another data_dir");
      assertThat(answer(first, TOTAL)).isEqualTo("PLAN [[1440]]");
    }
    Files.writeString(Files.createDirectory(folder.resolve("notes")).resolve("a.txt"), "a");
    assertThatThrownBy(() -> connect(2880, "notes"))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("is not a data folder");
  }
}
