package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Inserted rows outlive their connections and their process. */
class DurableInsertTest extends ShopFixture {
  private static final String ALL = TOTAL + "TRUE";

  private Path log() {
    return file.resolveSibling("shop.yaml.inserts");
  }

  private void insert(String sql) throws SQLException {
    try (Connection connection = connect(120)) {
      update(connection, sql);
    }
  }

  private String ask(String sql) throws SQLException {
    try (Connection connection = connect(120)) {
      return query(connection, sql).toString();
    }
  }

  @Test
  void theNextConnectionHasThem() throws SQLException {
    insert(order("2024-01-01 01:30:00.250", 100));
    insert("INSERT INTO stores VALUES ('b', 'Tromsø 東京\n\"N\"'), ('NA', NULL)");
    insert(
        "INSERT INTO load VALUES (MAP['store', 'c'], CURRENT_TIMESTAMP, EXP(1000)), (MAP['store', 'd'], CURRENT_TIMESTAMP, NULL)");
    assertThat(ask(SALES)).isEqualTo("[[a, 130, 31], [b, 60, 30]]");
    assertThat(ask(TOTAL + "ts = TIMESTAMP '2024-01-01 01:30:00.250'")).isEqualTo("[[100, 1]]");
    assertThat(ask("SELECT * FROM stores"))
        .isEqualTo("[[a, Oslo], [b, Tromsø 東京\n\"N\"], [NA, null]]");
    assertThat(ask("SELECT val FROM load WHERE labels['store'] > 'b' ORDER BY 1"))
        .isEqualTo("[[Infinity], [null]]");
  }

  /** Inserts an order, and stops its JVM without closing anything. */
  static final class Crash {
    private Crash() {}

    public static void main(String[] args) throws SQLException {
      update(
          DriverManager.getConnection("jdbc:asap:workload=" + args[0]),
          order("2024-01-01 01:30:00", 100));
      Runtime.getRuntime().halt(7);
    }
  }

  @Test
  void anotherProcessSeesThemAtOnceThoughTheirsIsKilled()
      throws IOException, InterruptedException, SQLException {
    try (Connection connection = connect(120)) {
      update(connection, order("2024-01-01 01:30:00", 1000));
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 1030, 31], [b, 60, 30]]");
      Process other =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Crash.class.getName(),
                  file.toString())
              .redirectErrorStream(true)
              .start();
      String printed = new String(other.getInputStream().readAllBytes(), UTF_8);
      assertThat(other.waitFor()).as(printed).isEqualTo(7);
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 1130, 32], [b, 60, 30]]");
    }
    assertThat(ask(ALL)).isEqualTo("[[1280, 122]]");
  }

  @Test
  void aStatementThatWasCutOffIsLeftOutWhole() throws IOException, SQLException {
    insert(order("2024-01-01 01:30:00", 100));
    String line = Files.readString(log());
    Files.writeString(log(), line + line.substring(0, line.length() - 3));
    assertThat(ask(ALL)).isEqualTo("[[280, 121]]");
    insert(order("2024-01-01 01:30:00", 1));
    assertThat(ask(ALL)).isEqualTo("[[281, 122]]");
  }

  @Test
  void theFileMayBeEditedAndADamagedLineIsNamed() throws IOException, SQLException {
    insert(order("2024-01-01 01:30:00", 100));
    String line = Files.readString(log()).strip();
    Files.writeString(log(), "\uFEFF" + line + "\r\n\r\n" + line);
    insert(order("2024-01-01 01:30:00", 1));
    assertThat(ask(ALL)).isEqualTo("[[381, 123]]");
    Files.writeString(log(), line + "\n{\n" + line + "\n");
    assertThatThrownBy(() -> ask(ALL)).hasMessageContaining("shop.yaml.inserts:2");
  }

  @Test
  void theyOutliveAChangeOfTheWorkload() throws IOException, SQLException {
    insert("INSERT INTO stores VALUES ('b', 'Bergen')");
    String workload = Files.readString(file);
    Files.writeString(file, "data: [{table: orders, files: [orders.csv], time: ts}]");
    try (Connection connection = connect(120)) {
      assertThat((Throwable) connection.getWarnings()).hasMessageContaining("rows of 'stores'");
      update(connection, order("2024-01-01 01:30:00", 1));
    }
    Files.writeString(file, workload);
    Files.writeString(file.resolveSibling("stores.csv"), "City,staff,Store\nOslo,3,a\n");
    assertThat(ask("SELECT * FROM stores")).isEqualTo("[[Oslo, 3, a], [Bergen, null, b]]");
  }

  @Test
  void aRowThatCannotBeStoredIsRefused() throws IOException, SQLException {
    Files.createSymbolicLink(log(), file.resolveSibling("absent").resolve("log"));
    try (Connection connection = connect(120)) {
      assertThatThrownBy(() -> update(connection, order("2024-01-01 01:30:00", 1)))
          .hasMessageContainingAll("no row was added", "shop.yaml.inserts");
      assertThat(query(connection, ALL)).hasToString("[[180, 120]]");
    }
  }
}
