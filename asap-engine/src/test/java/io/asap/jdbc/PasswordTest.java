package io.asap.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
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
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(logged, new SimpleFormatter());
    Logger.getLogger("").addHandler(handler);
    try {
      assertThatThrownBy(() -> DriverManager.getConnection("jdbc:asap:workload=" + file))
          .hasMessageContainingAll("w.yaml:1", "url")
          .extracting(Throwables::getStackTraceAsString)
          .asString()
          .doesNotContain("hunter2");
    } finally {
      Logger.getLogger("").removeHandler(handler);
      handler.close();
    }
    assertThat(logged.toString(UTF_8)).doesNotContain("hunter2");
  }
}
