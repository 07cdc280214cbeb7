package io.asap.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Target;
import io.asap.jdbc.AnswerSource;
import io.asap.plan.Plan;
import io.asap.workload.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random aggregate queries, planned together as recurring ones, agree with DuckDB. */
class GeneratedQueriesTest {
  private static final int WORKLOADS = Integer.getInteger("asap.workloads", 12);
  private static final int QUERIES = 6;
  private static final double ERROR = 0.05;

  @Test
  void agreeWithDuckDb(@TempDir Path folder) throws IOException, SQLException {
    Flights flights = new Flights(folder, 8);
    int onStates = 0;
    try (DuckDb oracle = new DuckDb(flights)) {
      for (int seed = 0; seed < WORKLOADS; seed++) {
        QueryGenerator generator = new QueryGenerator(seed);
        List<Query> queries =
            IntStream.range(0, QUERIES)
                .mapToObj(i -> flights.hourly("q" + i, generator.next(), Target.EXACT))
                .toList();
        Plan plan = seed % 4 == 0 ? flights.plan(queries) : flights.planAsIfBusy(queries);
        onStates +=
            (int)
                queries.stream()
                    .filter(q -> !Flights.windowStates(plan, q.name()).isEmpty())
                    .count();
        // The first evaluation comes before any row, and others fall in the night.
        flights.replay(
            plan,
            7 * 24,
            17,
            (time, answers) -> {
              for (Query query : queries) {
                Rows.assertEqual(
                    query.text() + " at " + Instant.ofEpochMilli(time),
                    answers.apply(query.name()),
                    oracle.rows(query.text(), time));
              }
            });
      }
    }
    assertThat(onStates)
        .as("queries that read window states")
        .isGreaterThan(WORKLOADS * QUERIES / 5);
  }

  @Test
  void areExactThroughJdbcWithNoTarget(@TempDir Path folder) throws IOException, SQLException {
    Flights flights = new Flights(folder, 5);
    List<String> statements = Stream.generate(new QueryGenerator(-2)::next).limit(40).toList();
    declare(flights, statements.subList(0, 20), "exact");
    long now = Flights.NEW_YEAR + 88 * Flights.HOUR;
    String url =
        "jdbc:asap:workload=%s;now=%s".formatted(flights.workload(), Instant.ofEpochMilli(now));
    List<AnswerSource> sources = new ArrayList<>();
    try (DuckDb oracle = new DuckDb(flights);
        Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        Rows.assertEqual(
            sql,
            Rows.of(statement.executeQuery(sql)),
            oracle.rows(sql, now, now + 48 * Flights.HOUR));
        sources.add(statement.unwrap(AnswerSource.class));
      }
    }
    assertThat(sources)
        .allMatch(source -> source.guarantee().isExact())
        .filteredOn(source -> source.kind() == AnswerSource.Kind.PLAN)
        .hasSizeGreaterThanOrEqualTo(10);
  }

  /** Makes statements the recurring queries of a workload that is busy enough to keep states. */
  private static void declare(Flights flights, List<String> statements, String accuracy)
      throws IOException {
    String recurring =
        IntStream.range(0, statements.size())
            .mapToObj(i -> "  - {name: q%d, sql: \"%s\"}\n".formatted(i, statements.get(i)))
            .collect(joining());
    Files.writeString(
        flights.workload(),
        "statistics: {flights: {rows_per_second: 100}}\ndefaults: {every: 1h, accuracy: %s}\nqueries:\n%s"
            .formatted(accuracy, recurring),
        StandardOpenOption.APPEND);
  }

  /** Half of the statements are recurring queries, and the others take what states they find. */
  @Test
  void areWithinTheirTargetThroughJdbc(@TempDir Path folder) throws IOException, SQLException {
    Flights flights = new Flights(folder, 5);
    QueryGenerator generator = new QueryGenerator(-1);
    List<String> statements =
        Stream.concat(
                Stream.generate(generator::nextSketchable).limit(QUERIES),
                Stream.generate(generator::next).limit(QUERIES))
            .toList();
    declare(flights, statements.subList(0, QUERIES), "{relative: " + ERROR + "}");
    long now = Flights.NEW_YEAR + 88 * Flights.HOUR;
    String url =
        "jdbc:asap:workload=%s;accuracy=relative=%s;now=%s"
            .formatted(flights.workload(), ERROR, Instant.ofEpochMilli(now));
    List<AnswerSource> sources = new ArrayList<>();
    List<Double> errors = new ArrayList<>();
    try (DuckDb oracle = new DuckDb(flights);
        Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        List<List<Object>> ours = Rows.of(statement.executeQuery(sql));
        List<List<Object>> theirs = oracle.rows(sql, now, now + 48 * Flights.HOUR);
        AnswerSource source = statement.unwrap(AnswerSource.class);
        sources.add(source);
        if (source.guarantee().isExact()) {
          Rows.assertEqual(sql, ours, theirs);
        } else {
          errors.addAll(Rows.relativeErrors(sql, ours, theirs));
        }
      }
    }
    assertThat(sources)
        .filteredOn(
            source -> source.kind() == AnswerSource.Kind.PLAN && !source.guarantee().isExact())
        .as("statements that the plan answers from sketches")
        .hasSizeGreaterThanOrEqualTo(QUERIES / 2);
    assertThat(errors).anyMatch(error -> error > 0);
    assertThat(errors)
        .filteredOn(error -> error > ERROR)
        .hasSizeLessThanOrEqualTo(errors.size() / 100);
  }
}
