package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Range;
import io.asap.database.Databases;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Replay;
import io.asap.plan.Plan;
import io.asap.workload.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers follow a database whose rows are added, changed and deleted at any time. */
class ChangingDatabaseTest extends PostgresFixture {
  private static final Instant FIRST = Instant.parse("2024-01-01T01:30:00Z");

  /** Rows may change further back than the lateness, and even than the window. */
  @ParameterizedTest
  @ValueSource(strings = {"", "30m", "2h"})
  void answersAreTheDatabasesOwn(String settlesAfter) throws IOException, SQLException {
    if (settlesAfter.isEmpty()) {
      unsettle();
    }
    Files.writeString(file, Files.readString(file).replace("5m", settlesAfter));
    int reach = settlesAfter.equals("30m") ? 1700 : 5000;
    List<String> statements =
        List.of(
            SALES,
            CITIES,
            "SELECT PERCENTILE_DISC(0.9999) WITHIN GROUP (ORDER BY amount) FROM shop.orders WHERE "
                + HOUR,
            "SELECT FLOOR(placed TO HOUR), AVG(store) FROM shop.orders WHERE "
                + HOUR
                + " GROUP BY 1 ORDER BY 1");
    Random random = new Random(1);
    try (Connection holder = connect("01:30:00")) {
      query(holder, SALES);
      for (int minute = 1; minute <= 6; minute++) {
        LocalDateTime now = LocalDateTime.ofInstant(FIRST, ZoneOffset.UTC).plusMinutes(minute);
        String change =
            switch (minute % 3) {
              case 0 -> "DELETE FROM orders WHERE placed = '%s'";
              case 1 -> "INSERT INTO orders VALUES ('%s', 1, 1090)";
              default -> "UPDATE orders SET amount = 2000 WHERE placed = '%s'";
            };
        update(database, change.formatted(now.minusSeconds(900 + random.nextInt(reach - 900))));
        update(database, "UPDATE stores SET city = 'city " + minute + "'");
        try (Connection connection = connect(now.toLocalTime() + ":00")) {
          for (String sql : statements.subList(0, 3)) {
            String own =
                sql.replace("shop.", "").replace("CURRENT_TIMESTAMP", "TIMESTAMP '" + now + "'");
            assertThat(query(connection, sql)).as(own).isEqualTo(query(database, own));
          }
          assertThat(query(connection, statements.get(3)))
              .extracting(row -> row.get(1))
              .containsExactly(1.0, 1.0);
          assertThat(answer(connection, SALES))
              .startsWith(settlesAfter.isEmpty() ? "CALCITE" : "PLAN");
        }
      }
    }
  }

  @Test
  void statesInADataFolderFetchOnlyWhatHadNotSettled() throws SQLException {
    String url =
        "jdbc:asap:workload=%s;data_dir=%s;now=2024-01-01T"
            .formatted(file, file.resolveSibling("states"));
    try (Connection connection = DriverManager.getConnection(url + "01:30:00Z")) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3600, 3600.00]]");
    }
    assertThat(fetched()).isGreaterThanOrEqualTo(3600);
    try (Connection connection = DriverManager.getConnection(url + "01:31:00Z")) {
      assertThat(fetched()).as("settled rows, which the database only counts").isEqualTo(3300);
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3600, 3600.00]]");
    }
    assertThat(fetched()).isLessThan(400);
    update(database, "UPDATE orders SET amount = 3 WHERE placed = '2024-01-01 01:29:00'");
    try (Connection connection = DriverManager.getConnection(url + "01:32:00Z")) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3600, 3602.00]]");
    }
    update(database, "DELETE FROM orders WHERE placed = '2024-01-01 01:00:00'");
    try (Connection connection = DriverManager.getConnection(url + "01:33:00Z")) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[3599, 3601.00]]");
    }
  }

  @Test
  void aRunSeesOneStateOfTheDatabaseAndASingleEvaluationThePresentOne()
      throws IOException, SQLException {
    unsettle();
    recur(SALES);
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    long from = FIRST.toEpochMilli();
    try (Databases databases = engine.data().databases()) {
      List<String> answers = new ArrayList<>();
      engine
          .replay(plan)
          .run(
              Range.closed(from, from + 60_000),
              answer -> {
                answers.add(Arrays.toString(answer.rows().get(0)));
                assertThatCode(() -> update(database, "UPDATE orders SET amount = amount + 1"))
                    .doesNotThrowAnyException();
              });
      assertThat(answers).containsExactly("[3600, 3600.00]", "[3600, 3600.00]");
      assertThat(databases.streams())
          .noneMatch(stream -> stream.settlesAfter(plan.evidence()).isPresent());

      Replay replay = engine.replay(plan);
      Query sales = engine.workload().queries().get(0);
      assertThat(Arrays.toString(replay.evaluate(sales, from).rows().get(0)))
          .isEqualTo("[3600, 10800.00]");
      update(database, "INSERT INTO orders VALUES ('2024-01-01 00:40:00', 1, 1000)");
      assertThat(Arrays.toString(replay.evaluate(sales, from + 60_000).rows().get(0)))
          .isEqualTo("[3601, 11800.00]");
    }
  }

  @Test
  void onlyADatabasesTableSettles() throws IOException {
    Files.writeString(file, Files.readString(file).replace("shop.counted: {", "counted: {"));
    assertThatThrownBy(() -> connect("01:30:00"))
        .hasMessageContainingAll("shop.yaml:2", "SCHEMA.TABLE");
  }

  @Test
  void aLargeWindowMayComeInAnyOrder() throws SQLException {
    update(
        database,
        "INSERT INTO orders SELECT TIMESTAMP '2024-01-01 01:30' - i * INTERVAL '100 ms', 1, 2 FROM generate_series(0, 29999) i");
    try (Connection connection = connect("01:30:00")) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[33600, 63600.00]]");
      assertThat(answer(connection, CITIES)).isEqualTo("STATES [[Oslo, 2.00]]");
      assertThat(answer(connection, CITIES.replace("MAX", "MEDIAN"))).endsWith("[[Oslo, 2.0]]");
    }
  }
}
