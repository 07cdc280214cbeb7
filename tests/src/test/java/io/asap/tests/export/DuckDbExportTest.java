package io.asap.tests.export;

import static io.asap.tests.export.RequestDatabase.execute;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Deploys exports in a DuckDB file. The oracle is the original statement in the same transaction.
 */
final class DuckDbExportTest {
  private static final String ROWS =
      """
      SELECT (now() - to_microseconds((hash(n) %% %d)::bigint))::timestamp AS ts, nullif(hash(n, 1) %% 300, 7)::integer AS user_id,
        ['/api/a', '/API/b', '/home'][1 + n %% 3] AS endpoint, ['GET', 'POST'][1 + n %% 2] AS method, [200, 200, 404, 500, 503][1 + n %% 5] AS status,
        nullif(hash(n, 2) %% 900, 3) / 4 AS latency_ms, (hash(n, 3) %% 1000000000)::bigint AS bytes,
        ['US', 'DE', NULL][1 + n %% 11 %% 3] AS country, ['acme', 'globex', 'initech'][1 + n %% 7 %% 3] AS tenant
      FROM range(%d) numbers(n)
      """;

  @TempDir Path folder;

  private String url() {
    return "jdbc:duckdb:" + folder.resolve("requests.duckdb");
  }

  private Connection open() throws SQLException {
    Connection database = DriverManager.getConnection(url());
    execute(database, "SET TimeZone = 'UTC'");
    return database;
  }

  private String export(Path statements, String evidence) throws IOException {
    Path workload =
        Files.writeString(
            folder.resolve("workload.yaml"),
            "data: [{schema: public, jdbc: {url: \"%s\"}}]\nstatistics: {public.requests: %s}\n%s"
                .formatted(url(), RequestDatabase.BUSY.replace("200", "20000"), evidence));
    return Asap.succeed(
            "export", workload, statements, "--to", "duckdb", "--output", folder.resolve("out"))
        .out();
  }

  private String script(String name) throws IOException {
    return Files.readString(folder.resolve("out/" + name + ".sql"));
  }

  @Test
  void theDashboardEqualsItsOriginalsWhileRecentRowsChange() throws Exception {
    Path file =
        Path.of(System.getProperty("asap.corpus", ""), "..", "sql-dashboard", "statements.sql");
    assumeTrue(Files.exists(file), "set asap.corpus to the folder beside sql-dashboard");
    try (Connection database = open()) {
      execute(
          database,
          "CREATE TABLE requests AS "
              + ROWS.formatted(Duration.ofDays(16).toSeconds() * 1_000_000, 20_000));
      execute(
          database,
          "CREATE TABLE users AS SELECT n::integer AS user_id, ['free', 'pro'][1 + n % 2] AS tier FROM range(280) numbers(n)");
    }
    assertThat(export(file, ""))
        .contains("DuckDB, which has no triggers", "settles_after: 10m", "nothing to deploy");
    String evidence = "evidence: {public.requests: {settles_after: 3h}}";
    assertThat(export(file, evidence))
        .contains(
            "for 28 queries",
            "by_method, err_filter: no roll-up pays",
            "status_class: DuckDB and PostgreSQL may differ on '/ between integers'");
    try (Connection database = open()) {
      for (String step :
          List.of(
              script("create"),
              "INSERT INTO requests "
                  + ROWS.formatted(Duration.ofHours(2).toSeconds() * 1_000_000, 500)
                  + "; DELETE FROM requests WHERE ts > now() - interval '170 minutes' AND bytes % 3 = 0",
              script("refresh") + script("create"))) {
        execute(database, step);
        execute(database, "BEGIN");
        for (MatchResult each :
            Pattern.compile("-- name: (\\w+)\n(.*);")
                .matcher(Files.readString(file))
                .results()
                .toList()) {
          String sql = each.group(2);
          String exact =
              sql.replace("approx_count_distinct(", "count(DISTINCT ")
                  .replace("approx_quantile", "quantile_cont");
          SqlAnswer expected = SqlAnswer.of(database, exact);
          SqlAnswer given =
              SqlAnswer.of(
                  database,
                  sql.equals(exact) || script("queries/" + each.group(1)).contains("asap_rollup")
                      ? script("queries/" + each.group(1))
                      : exact);
          given.assertRows(
              expected,
              sql.matches(".*ORDER BY [^)]*"),
              sql.contains("approx_count") ? 0.02 : sql.equals(exact) ? 1e-9 : 0.01,
              each.group(1));
          if (sql.equals(exact)) {
            assertThat(given.columns()).as(each.group(1)).isEqualTo(expected.columns());
          }
        }
        execute(database, "COMMIT; SET TimeZone = 'Europe/Oslo'");
        assertThatThrownBy(() -> SqlAnswer.of(database, script("queries/today")))
            .hasMessageContaining("need a session in UTC");
        execute(database, "SET TimeZone = 'UTC'");
      }
    }
    Asap.succeed("verify", folder.resolve("out"), "--against", url());
    try (Connection database = open()) {
      execute(database, "DELETE FROM requests WHERE status = 404");
    }
    Asap broken = Asap.run("verify", folder.resolve("out"), "--against", url());
    assertThat(broken.status()).isEqualTo(1);
    assertThat(broken.out()).contains("FAILED: it has");

    export(
        Files.writeString(
            folder.resolve("one.sql"),
            "SELECT count(*) FROM requests WHERE ts > now() - interval '7 days'"),
        evidence);
    try (Connection database = open()) {
      String tables =
          "SELECT table_name FROM information_schema.tables WHERE table_schema = 'asap_rollup'";
      execute(database, script("create"));
      assertThat(SqlAnswer.of(database, tables).rows()).hasSize(3);
      execute(database, script("drop"));
      assertThat(SqlAnswer.of(database, tables).rows()).isEmpty();
    }
  }

  /** In another zone a range may miss every stored window, and DuckDB then skips the table. */
  @Test
  void aSessionInAnotherZoneIsRefusedAlsoWhereItFindsNoWindow() throws Exception {
    String range =
        "FROM requests WHERE ts >= now() - interval '7 days' AND ts < now() - interval '164 hours'";
    try (Connection database = open()) {
      execute(
          database,
          """
          CREATE TABLE requests AS
          SELECT now() - interval '167 hours' + to_seconds(n) AS ts, ['acme', 'globex'][1 + n % 2] AS tenant
          FROM range(3600) numbers(n)
          """);
    }
    Map<String, String> statements =
        Map.of(
            "total", "SELECT count(*) AS n " + range,
            "tenants", "SELECT tenant, count(*) AS n " + range + " GROUP BY 1 ORDER BY 1 LIMIT 1",
            "acme", "SELECT count(*) AS n " + range + " AND tenant = 'acme'",
            "week",
                "SELECT tenant, count(*) AS n FROM requests WHERE ts > now() - interval '7 days' GROUP BY 1");
    Path file =
        Files.writeString(
            folder.resolve("q.sql"),
            statements.keySet().stream()
                .sorted()
                .map(name -> "-- name: %s\n%s;\n".formatted(name, statements.get(name)))
                .collect(joining()));
    assertThat(export(file, "evidence: {public.requests: {settles_after: 3h}}"))
        .contains("for 4 queries");
    try (Connection database = open()) {
      execute(database, script("create"));
      for (String name : statements.keySet()) {
        String rewritten = script("queries/" + name);
        execute(database, "SET TimeZone = 'UTC'");
        SqlAnswer.of(database, rewritten)
            .assertRows(SqlAnswer.of(database, statements.get(name)), false, 0, name);
        for (String zone : List.of("America/Los_Angeles", "Europe/Oslo", "Asia/Tokyo")) {
          execute(database, "SET TimeZone = '" + zone + "'");
          assertThatThrownBy(() -> SqlAnswer.of(database, rewritten), "%s in %s", name, zone)
              .hasMessageContaining("need a session in UTC");
        }
      }
    }
  }

  @Test
  void aTimeWithAZoneAndAFloatKeepTheirMeaning() throws Exception {
    String week = "FROM requests WHERE ts > now() - interval '7 days'";
    List<String> statements =
        List.of(
            "-- name: q0\nSELECT date_trunc('day', ts) AS d, extract(hour FROM ts) AS h, count(*) AS n, max(ts) AS latest %s GROUP BY 1, 2",
            "-- name: q1\nSELECT (ts AT TIME ZONE 'Asia/Tokyo')::date AS d, count(*) FILTER (WHERE share > 0.3) AS n %s GROUP BY 1",
            "-- name: q2\nSELECT floor(share * 10) AS tenth, count(*) AS n %s GROUP BY 1");
    try (Connection database = open()) {
      execute(
          database,
          "CREATE TABLE requests AS SELECT ts::timestamptz AS ts, (bytes %% 10 / 10)::float AS share FROM (%s)"
              .formatted(ROWS.formatted(Duration.ofDays(9).toSeconds() * 1_000_000, 2000)));
    }
    Path file =
        Files.writeString(
            folder.resolve("q.sql"), String.join(";\n", statements).replace("%s", week));
    assertThat(export(file, "evidence: {public.requests: {settles_after: 3h}}"))
        .contains("for 2 queries", "may differ on 'arithmetic on a FLOAT'");
    try (Connection database = open()) {
      execute(database, script("create") + "BEGIN");
      for (int i = 0; i < 2; i++) {
        SqlAnswer expected = SqlAnswer.of(database, statements.get(i).replace("%s", week));
        SqlAnswer given = SqlAnswer.of(database, script("queries/q" + i));
        given.assertRows(expected, false, 0, statements.get(i));
        assertThat(given.columns()).isEqualTo(expected.columns());
      }
    }
  }
}
