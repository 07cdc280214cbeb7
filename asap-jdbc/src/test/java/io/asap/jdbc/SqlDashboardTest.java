package io.asap.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.TimeRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import org.apache.calcite.rel.core.TableScan;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A request log's dashboard, typed as its author would for PostgreSQL, TimescaleDB and DuckDB. */
@EnabledIfSystemProperty(named = "asap.corpus", matches = ".+")
@EnabledIfSystemProperty(named = "asap.postgres", matches = ".+")
final class SqlDashboardTest {
  private static final Instant NOON = Instant.parse("2025-03-16T12:00:00Z");

  private static RequestLog log;
  private static Path workload;
  private static final Map<String, String> STATEMENTS = new LinkedHashMap<>();

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException, SQLException {
    Path file =
        Path.of(System.getProperty("asap.corpus", ""), "..", "sql-dashboard", "statements.sql")
            .toAbsolutePath();
    assumeTrue(Files.exists(file), "set asap.corpus to the folder beside sql-dashboard");
    Pattern.compile("-- name: (\\w+)\n(.*);")
        .matcher(Files.readString(file))
        .results()
        .forEach(found -> STATEMENTS.put(found.group(1), found.group(2)));
    log = new RequestLog(folder, 12_000);
    workload =
        log.workload(
            "data: %s\nstatistics: {requests: %s}\ninclude: [%s]"
                .formatted(RequestLog.FILES, RequestLog.BUSY, file));
  }

  @AfterAll
  static void drop() throws SQLException {
    if (log != null) {
      log.close();
    }
  }

  @Test
  void everyStatementEqualsPostgresAtAnyMillisecond() throws SQLException {
    assertThat(STATEMENTS).hasSize(32);
    Random random = new Random(1);
    // Rows lie ahead of the first two times, and none ahead of the last.
    List<Instant> times =
        List.of(
            NOON.plusMillis(random.nextInt(60_000)),
            NOON.plusMillis(60_000 + random.nextInt(3_600_000)),
            NOON.plusMillis(43_200_000 + random.nextInt(60_000)));
    try (Connection holder = RequestLog.connect(workload, NOON)) {
      assertThat(holder.getWarnings() == null).isTrue();
      for (Instant now : times) {
        try (Connection asap = RequestLog.connect(workload, now)) {
          STATEMENTS.forEach(
              (name, sql) ->
                  assertThat(check(asap, name, sql, now)).as("%s at %s", name, now).isEmpty());
        }
      }
    }
  }

  private static Optional<String> check(Connection asap, String name, String sql, Instant now) {
    try {
      ResultTable given = ResultTable.of(asap, sql);
      assertThat(given.source())
          .as(name)
          .isIn(
              AnswerSource.Kind.PLAN,
              AnswerSource.Kind.STATES,
              name.equals("g_p95_5m") ? AnswerSource.Kind.RAW : null);
      double share = sql.contains("approx_count") ? 0.02 : sql.contains("approx_") ? 0.01 : 1e-9;
      return given.differenceFrom(
          log.expected(inPostgres(sql), now), sql.matches(".*ORDER BY [^)]*"), share);
    } catch (SQLException e) {
      throw new AssertionError(name, e);
    }
  }

  /** Spells out what only DuckDB has. */
  private static String inPostgres(String sql) {
    return sql.replaceAll("approx_count_distinct\\(", "count(DISTINCT ")
        .replaceAll(
            "approx_quantile\\((\\w+), ([\\d.]+)\\)",
            "percentile_cont($2) WITHIN GROUP (ORDER BY $1)")
        .replaceAll(
            "(.*) QUALIFY (.*) (<= \\d+)",
            "SELECT tenant, endpoint, b FROM (SELECT *, $2 AS rn FROM ($1) g) x WHERE rn $3");
  }

  @Test
  void onlyTheExactPercentileHoldsItsRawRows() {
    Engine engine = Engine.load(List.of(workload), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    assertThat(plan.queries()).hasSize(32);
    assertThat(
            plan.nodes().stream()
                .filter(node -> node.rel() instanceof TimeRange range && !range.slice().isEdge())
                .flatMap(node -> node.queries().stream()))
        .containsExactly("g_p95_5m");
    assertThat(
            plan.nodes().stream()
                .filter(node -> node.rel() instanceof TableScan)
                .map(PlanNode::retainedMillis))
        .allMatch(millis -> millis <= Duration.ofDays(1).toMillis());
  }
}
