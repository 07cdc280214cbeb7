package io.asap.jdbc;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Joiner;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/**
 * The same seeded requests and users in CSV files and in a real PostgreSQL, which is the oracle.
 * They span 16 days from 1 March 2025, in which New York's clocks go forward. Latencies are
 * quarters, so that their sums are exact in any order.
 */
final class RequestLog implements AutoCloseable {
  static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
  static final long MILLIS = Duration.ofDays(16).toMillis();
  static final String FILES =
      "[{table: requests, files: [requests.csv], time: ts}, {table: users, files: [users.csv]}]";

  /** So busy a table that states are worth keeping. */
  static final String BUSY =
      "{rows_per_second: 200, distinct: {user_id: 300, endpoint: 8, method: 2, status: 5, latency_ms: 900, bytes: 5000, country: 5, tenant: 3}}";

  private static final String COLUMNS =
      "ts,user_id,endpoint,method,status,latency_ms,bytes,country,tenant";

  private final Path folder;
  private final String url = System.getProperty("asap.postgres");
  private final String schema = "asap_" + UUID.randomUUID().toString().replace("-", "");
  private final Connection postgres;

  RequestLog(Path folder, int rows) throws IOException, SQLException {
    assumeTrue(
        url != null, "set asap.postgres to a JDBC URL, such as the one that .ci/postgres prints");
    this.folder = folder;
    Random random = new Random(1);
    String requests =
        Stream.generate(() -> request(random, (long) (random.nextDouble() * MILLIS)))
            .limit(rows)
            .sorted()
            .collect(joining("\n", COLUMNS + "\n", "\n"));
    String users =
        IntStream.range(0, 280)
            .mapToObj(user -> user + "," + pick(random, "free", "free", "pro", "team"))
            .collect(joining("\n", "user_id,tier\n", "\n"));
    Files.writeString(folder.resolve("requests.csv"), requests);
    Files.writeString(folder.resolve("users.csv"), users);
    postgres = DriverManager.getConnection(url);
    Jdbc.update(
        postgres,
        """
        CREATE SCHEMA %1$s;
        SET search_path = %1$s;
        SET TIME ZONE 'UTC';
        SET jit = off;
        CREATE TABLE requests (ts timestamp NOT NULL, user_id bigint, endpoint text COLLATE "C", method text COLLATE "C", status bigint,
          latency_ms float8, bytes bigint, country text COLLATE "C", tenant text COLLATE "C");
        CREATE INDEX ON requests (ts);
        CREATE TABLE users (user_id bigint, tier text COLLATE "C");
        CREATE FUNCTION time_bucket(interval, timestamp) RETURNS timestamp
          AS 'SELECT date_bin($1, $2, timestamp ''2000-01-03'')' LANGUAGE sql IMMUTABLE
        """
            .formatted(schema));
    CopyManager copy = postgres.unwrap(PGConnection.class).getCopyAPI();
    copy.copyIn("COPY requests FROM STDIN CSV HEADER", new StringReader(requests));
    copy.copyIn("COPY users FROM STDIN CSV HEADER", new StringReader(users));
    Jdbc.update(postgres, "ANALYZE requests, users");
  }

  /** Returns a line of CSV. One in five lies on a round time, or a millisecond before one. */
  static String request(Random random, long millis) {
    long round = pick(random, 60_000L, 300_000L, 3_600_000L, 86_400_000L);
    long time =
        random.nextInt(5) == 0 ? Math.max(1, millis - millis % round) - random.nextInt(2) : millis;
    return Joiner.on(',')
        .join(
            text(START.plusMillis(time)),
            random.nextInt(20) == 0 ? "" : random.nextInt(1 + random.nextInt(300)),
            pick(
                random,
                "/api/login",
                "/api/search",
                "/api/search",
                "/API/a_b",
                "/home",
                "/home",
                "/static/app.js",
                "/health"),
            pick(random, "GET", "GET", "POST"),
            pick(random, 200, 200, 200, 200, 302, 404, 500, 503),
            random.nextInt(15) == 0
                ? ""
                : Math.rint(4 * Math.exp(4 + 0.8 * random.nextGaussian())) / 4,
            100 + random.nextInt(50_000),
            pick(random, "US", "US", "DE", "FR", "IN", ""),
            pick(random, "acme", "globex", "initech"));
  }

  @SafeVarargs
  static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static String text(Instant time) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT)
        .withZone(ZoneOffset.UTC)
        .format(time);
  }

  /** Returns the {@code data} of a workload that reads the database. */
  String database() {
    return "[{schema: public, jdbc: {url: \"%s\", schema: %s}}]".formatted(url, schema);
  }

  /** Writes a workload, from which no earlier test's rows are left. */
  Path workload(String yaml) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "workload", ".yaml"), yaml);
  }

  static Connection connect(Path workload, Instant now) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:dialect=postgresql;workload=%s;now=%s".formatted(workload, now));
  }

  Connection postgres() {
    return postgres;
  }

  /** Returns PostgreSQL's answer at a time. */
  ResultTable expected(String sql, Instant now) throws SQLException {
    return ResultTable.of(
        postgres,
        sql.replace("now()", "('%s+00'::timestamptz)".formatted(text(now)))
            .replace("current_date", "('%s'::date)".formatted(text(now))));
  }

  @Override
  public void close() throws SQLException {
    try (postgres) {
      Jdbc.update(postgres, "DROP SCHEMA " + schema + " CASCADE");
    }
  }
}
