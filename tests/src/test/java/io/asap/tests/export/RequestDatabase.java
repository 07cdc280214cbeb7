package io.asap.tests.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/**
 * A database of its own in a real PostgreSQL, whose owner is no superuser. It holds 16 days of
 * seeded requests up to now, whose times have microseconds and often lie on or just before a
 * window's start.
 */
final class RequestDatabase implements AutoCloseable {
  /** So busy a table that roll-ups pay. */
  static final String BUSY =
      "{rows_per_second: 200, distinct: {user_id: 300, endpoint: 8, method: 2, status: 5, latency_ms: 900, bytes: 5000, country: 5, tenant: 3}}";

  final String name = "asap_" + UUID.randomUUID().toString().replace("-", "");
  private final String server = System.getProperty("asap.postgres");
  private final Path folder;
  final Connection owner;

  RequestDatabase(Path folder, String timeType, int rows) throws SQLException {
    assumeTrue(
        server != null,
        "set asap.postgres to a JDBC URL, such as the one that .ci/postgres prints");
    this.folder = folder;
    administer(
        "CREATE ROLE %1$s LOGIN",
        "CREATE ROLE %1$s_guest LOGIN", "CREATE DATABASE %1$s OWNER %1$s");
    owner = connect(name);
    execute(
        owner,
        """
        CREATE TABLE requests (ts %1$s, user_id int, endpoint text, method varchar(8), status int,
          latency_ms float8, bytes bigint, country text, tenant text);
        CREATE TABLE users AS SELECT n AS user_id, (ARRAY['free', 'free', 'pro', 'team'])[1 + n %% 4] AS tier FROM generate_series(0, 279) n;
        CREATE FUNCTION pick(VARIADIC choices anyarray) RETURNS anyelement
          AS 'SELECT choices[1 + floor(random() * cardinality(choices))]' LANGUAGE sql;
        CREATE FUNCTION some_requests(count int, newest timestamptz, span interval) RETURNS SETOF requests AS $$
          SELECT CASE WHEN random() < 0.2
              THEN date_bin(pick(interval '1 min', '5 min', '1 hour', '24 hours'), t, 'epoch') - pick(0, 1, 999) * interval '1 us' ELSE t END,
            CASE WHEN random() < 0.95 THEN floor(random() * random() * 300) END,
            pick('/api/login'::text, '/api/search', '/api/search', '/API/a_b', '/home', '/home', '/it''s', '/health'),
            pick('GET'::text, 'GET', 'POST'), pick(200, 200, 200, 302, 404, 500, 503),
            CASE WHEN random() < 0.95 THEN round(4 * exp(2 + 4 * random())) / 4 END, floor(100 + random() * 1e9),
            pick('US'::text, 'US', 'DE', 'FR', 'IN', NULL), pick('acme'::text, 'globex', 'initech')
          FROM (SELECT newest - span * random() AS t FROM generate_series(1, count)) times $$ LANGUAGE sql;
        SELECT setseed(0.5);
        INSERT INTO requests SELECT * FROM some_requests(%2$d, now() + interval '10 min', '16 days');
        INSERT INTO requests SELECT * FROM some_requests(%2$d / 5, now(), '2 hours');
        INSERT INTO requests SELECT * FROM some_requests(300, '2025-03-16 13:00', '14 hours');
        INSERT INTO requests (endpoint) VALUES ('/timeless');
        ANALYZE
        """
            .formatted(timeType, rows));
  }

  private void administer(String... commands) throws SQLException {
    try (Connection admin = DriverManager.getConnection(server)) {
      for (String command : commands) {
        execute(admin, command.formatted(name));
      }
    }
  }

  String url(String user) {
    return server.replaceFirst("/[^/?]*(\\?.*)?$", "/" + name + "?user=" + user);
  }

  Connection connect(String user) throws SQLException {
    Connection connection = DriverManager.getConnection(url(user));
    execute(connection, "SET TIME ZONE 'UTC'");
    return connection;
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  Path workload(String more) throws IOException {
    return Files.writeString(
        folder.resolve("workload.yaml"),
        "data: [{schema: public, jdbc: {url: \"%s\"}}]\n%s\n".formatted(url(name), more));
  }

  /** Exports some files for a busy table, and returns the report. */
  String export(Path output, Path input) throws IOException {
    return Asap.succeed(
            "export",
            workload("statistics: {public.requests: %s}".formatted(BUSY)),
            input,
            "--to",
            "postgresql",
            "--output",
            output)
        .out();
  }

  void psql(Path script) throws IOException, InterruptedException {
    Process psql =
        new ProcessBuilder(
                "psql", "-X", "-q", "-f", script.toString(), url(name).substring("jdbc:".length()))
            .redirectErrorStream(true)
            .start();
    String output = new String(psql.getInputStream().readAllBytes(), UTF_8);
    assertThat(psql.waitFor()).as(output).isZero();
    assertThat(output).doesNotContain("ERROR");
  }

  @Override
  public void close() throws SQLException {
    owner.close();
    administer("DROP DATABASE %s WITH (FORCE)", "DROP ROLE %1$s, %1$s_guest");
  }
}
