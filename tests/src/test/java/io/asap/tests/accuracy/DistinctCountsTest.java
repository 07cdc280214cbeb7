package io.asap.tests.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Range;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.rel.SummaryTumblingWindowChain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds sketched distinct counts of real data to DuckDB's exact ones. */
class DistinctCountsTest {
  @TempDir Path folder;

  private Engine load(
      Path file, String column, int hours, String every, String accuracy, String rest)
      throws IOException {
    String yaml =
        """
        data: [{table: events, files: ['%s'], time: ts}]
        queries:
          - every: %s
            accuracy: {%s}
            sql: >
              SELECT COUNT(DISTINCT %s) FROM events
              WHERE ts > CURRENT_TIMESTAMP - INTERVAL '%d' HOUR(3) AND ts <= CURRENT_TIMESTAMP
        %s
        """
            .formatted(file.toAbsolutePath(), every, accuracy, column, hours, rest);
    return Engine.load(List.of(Files.writeString(folder.resolve("w.yaml"), yaml)), Defaults.NONE);
  }

  private static List<Evaluation> answers(Engine engine) {
    List<Evaluation> answers = new ArrayList<>();
    engine
        .replay(Sketched.plan(engine.workload(), engine.statistics()))
        .run(Range.all(), answers::add);
    return answers;
  }

  @ParameterizedTest
  @CsvSource({
    "nycflights13/flights-h1.csv.gz, tailnum, 168, 1d, hll",
    "nycflights13/flights-h1.csv.gz, tailnum, 168, 1d, theta",
    "apache-access/access.csv.gz, client, 48, 1h, hll",
    "apache-access/access.csv.gz, client, 48, 1h, theta"
  })
  void meetTheirTarget(String name, String column, int hours, String every, String family)
      throws IOException, SQLException {
    String corpus = System.getProperty("asap.corpus");
    assumeTrue(corpus != null, "set asap.corpus to run on real data");
    Path file = Path.of(corpus, "data", name);
    String deployment = "deployment: {families: [" + family + "]}";
    List<Evaluation> answers =
        answers(load(file, column, hours, every, "relative: 0.15", deployment));

    List<Double> errors = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "CREATE TABLE events AS SELECT epoch_ms(ts::TIMESTAMP) AS t, %s AS item FROM read_csv('%s', all_varchar = true)"
              .formatted(column, file));
      try (PreparedStatement count =
          duck.prepareStatement("SELECT COUNT(DISTINCT item) FROM events WHERE t > ? AND t <= ?")) {
        for (Evaluation answer : answers) {
          count.setLong(1, answer.time() - hours * 3_600_000L);
          count.setLong(2, answer.time());
          try (ResultSet exact = count.executeQuery()) {
            assertThat(exact.next()).isTrue();
            double truth = exact.getLong(1);
            errors.add(Math.abs((Long) answer.rows().get(0)[0] - truth) / Math.max(1, truth));
          }
        }
      }
    }
    assertThat(errors)
        .hasSizeGreaterThan(80)
        .allMatch(error -> error <= 0.15)
        .anyMatch(error -> error > 0);
  }

  /** A set holds a whole number in about 16 bytes, and a text in about 80. */
  @ParameterizedTest
  @CsvSource({"bigint, 16", "varchar, 80"})
  void anExactSetIsPricedByTheTypeOfItsValues(String type, double bytesEach) throws IOException {
    String yaml =
        """
        data: [{table: events, time: ts, columns: {ts: timestamp, visitor: %s}}]
        statistics: {events: {rows_per_second: 10000, distinct: {visitor: 1000}}}
        deployment: {lateness: 0s}
        queries:
          - sql: >
              SELECT COUNT(DISTINCT visitor) FROM events
              WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
        """
            .formatted(type);
    Engine engine =
        Engine.load(List.of(Files.writeString(folder.resolve("w.yaml"), yaml)), Defaults.NONE);
    assertThat(engine.planner().explore(engine.workload()).select().nodes())
        .filteredOn(node -> node.rel() instanceof SummaryTumblingWindowChain)
        .singleElement()
        .satisfies(chain -> assertThat(chain.bytes() / 60_000 / bytesEach).isBetween(0.8, 1.25));
  }

  /** A window takes 600,000 rows, but keeps only their five values. */
  @Test
  void aStateIsPricedByItsDistinctValues() throws IOException {
    String yaml =
        """
        data: [{table: events, time: ts, columns: {ts: timestamp, status: varchar}}]
        statistics: {events: {rows_per_second: 10000, distinct: {status: 5}}}
        queries:
          - accuracy: {relative: 0.01}
            sql: >
              SELECT COUNT(DISTINCT status) FROM events
              WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP
        """;
    Engine engine =
        Engine.load(List.of(Files.writeString(folder.resolve("w.yaml"), yaml)), Defaults.NONE);
    assertThat(engine.planner().explore(engine.workload()).select().nodes())
        .filteredOn(node -> node.rel() instanceof SummaryTumblingWindowChain)
        .singleElement()
        .satisfies(chain -> assertThat(chain.bytes()).isBetween(60 * 5 * 8.0, 100_000.0));
  }

  @ParameterizedTest
  @CsvSource({"1000, false", "500, true"})
  void aSketchShowsThatTooFewValuesAreDeclared(int declared, boolean warns) throws IOException {
    Path file =
        Files.write(
            folder.resolve("events.csv"),
            Stream.concat(
                    Stream.of("ts,client"),
                    IntStream.range(0, 1000).mapToObj(i -> "2024-01-01 01:00:00,c" + i))
                .toList());
    String evidence = "evidence: {events.client: {max_distinct: " + declared + "}}";
    assertThat(answers(load(file, "client", 1, "1h", "absolute: 100", evidence)).get(0).warnings())
        .hasSize(warns ? 1 : 0)
        .allMatch(warning -> warning.contains("max_distinct of events.client to be 500"));
  }
}
