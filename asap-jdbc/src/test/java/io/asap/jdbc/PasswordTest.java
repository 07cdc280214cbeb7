package io.asap.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No error and no log line repeats a password. None of these URLs gets as far as a socket. */
class PasswordTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://localhost:5432?password=hunter2",
        "jdbc:postgresql://localhost:99999/shop?password=hunter2",
        "jdbc:postgresql://localhost:port/shop?password=hunter2",
        "jdbc:postgresql://localhost:99999/shop?password=hunter2%",
        "jdbc:postgresql://localhost:99999/shop;password=hunter2",
        "jdbc:postgresql://app:hunter2@localhost:99999/shop",
        "jdbc:postgresql://app:hunter2?@localhost:99999/shop",
        "jdbc:postgres://localhost:99999/shop?password=hunter2",
        "postgresql://app:hunter2@localhost:99999/shop"
      })
  void aFaultyUrlIsNotShown(String url, @TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("w.yaml"), "data: [{schema: shop, jdbc: {url: '" + url + "'}}]");
    assertRefused("workload=" + file, "w.yaml:1", "url");

    for (String schema :
        List.of(
            "type: jdbc, jdbcUrl: '%s'",
            "type: jdbc, jdbcDriver: org.postgresql.Driver, jdbcUrl: '%s'",
            "type: custom, factory: org.apache.calcite.adapter.jdbc.JdbcSchema$Factory, operand: {jdbcUrl: '%s'}")) {
      String model = "{version: '1.0', schemas: [{name: shop, " + schema.formatted(url) + "}]}";
      assertRefused("model=" + Files.writeString(folder.resolve("m.yaml"), model), "shop", "url");
    }
    assertRefused("schemaType=JDBC;schema.jdbcUrl='" + url + "'", "url");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "url: 'jdbc:x:?password=hunter2",
        "'jdbc:x:?password=hunter2'",
        "url: x, password:hunter2"
      })
  void aMistypedSourceIsNotShown(String keys, @TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(folder.resolve("w.yaml"), "data: [{schema: s, jdbc: {\n" + keys + "}}]");
    assertRefused("workload=" + file, "w.yaml:");
  }

  @Test
  void aModelThatDoesNotParseIsNotShown(@TempDir Path folder) throws IOException {
    assertRefused("model=inline:{schemas: [{jdbcPassword: hunter2}]}", "line 1");
    Path file = Files.writeString(folder.resolve("m.yaml"), "schemas:\n- jdbcPassword: 'hunter2");
    assertRefused("model=" + file, "line 2");
  }

  private static void assertRefused(String properties, String... words) {
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(logged, new SimpleFormatter());
    PrintStream out = System.out;
    Logger.getLogger("").addHandler(handler);
    System.setOut(new PrintStream(logged, true, UTF_8));
    try {
      assertThatThrownBy(() -> DriverManager.getConnection("jdbc:asap:" + properties))
          .hasMessageContainingAll(words)
          .extracting(Throwables::getStackTraceAsString)
          .asString()
          .doesNotContain("hunter2");
    } finally {
      System.setOut(out);
      Logger.getLogger("").removeHandler(handler);
      handler.close();
    }
    assertThat(logged.toString(UTF_8)).doesNotContain("hunter2");
  }
}
