package io.asap.tests.export;

import static io.asap.tests.export.RequestDatabase.execute;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ImmutableMap;
import io.asap.tests.cli.Asap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Deploys exports in a real PostgreSQL. The oracle is the original statement in the same snapshot.
 */
final class PostgresExportTest {
  private static final String DAY = "FROM requests WHERE ts > now() - interval '24 hours'";

  private static final ImmutableMap<String, String> SHAPES =
      ImmutableMap.<String, String>builder()
          .put(
              "graph",
              "SELECT date_trunc('hour', ts) t, endpoint, count(*), sum(bytes), avg(status) %s GROUP BY 1, 2 ORDER BY 1 DESC, 2")
          .put(
              "closed",
              "SELECT count(*), min(ts), max(ts) FROM requests WHERE ts BETWEEN date_trunc('hour', now()) - interval '2 days' AND date_trunc('hour', now())")
          .put(
              "open",
              "SELECT count(country), max(country) FROM requests WHERE ts > date_trunc('day', now()) - interval '3 days' AND date_trunc('day', now()) > ts")
          .put(
              "none",
              "SELECT count(*), sum(bytes), avg(latency_ms), count(DISTINCT user_id) %s AND tenant = 'nobody'")
          .put(
              "spread",
              "SELECT method, stddev(latency_ms + 1e6), var_pop(status), variance(bytes + 1000000000000000) %s GROUP BY 1")
          .put(
              "mixed",
              "SELECT country, count(DISTINCT user_id) u, count(DISTINCT tenant) FILTER (WHERE status = 503) t, bool_or(status = 302), max(latency_ms) %s GROUP BY 1")
          .put(
              "ranges",
              "SELECT country, count(*) FILTER (WHERE ts >= now() - interval '3 hours') recent, count(*) n %s GROUP BY 1")
          .put(
              "quotes",
              "SELECT count(*) AS \"a \"\"b\"\" $asap$\" %s AND endpoint IN ('/it''s', '#0 $asap$ :x é\n-- y')")
          .put(
              "limited",
              "SELECT endpoint %s GROUP BY 1 ORDER BY sum(bytes) / count(*) DESC LIMIT 3")
          .put(
              "hidden_key",
              "SELECT count(*) AS endpoint %s GROUP BY requests.endpoint ORDER BY requests.endpoint DESC")
          .put(
              "ordered_below",
              "WITH sums AS (SELECT endpoint, sum(bytes) s %s GROUP BY 1 ORDER BY 2 DESC) SELECT endpoint, s FROM sums LIMIT 3")
          .put("no_measure", "SELECT DISTINCT endpoint, country %s AND status = 302")
          .put(
              "bucket_bound",
              "SELECT count(*) FROM requests WHERE date_trunc('day', ts) = date_trunc('day', now() - interval '1 day')")
          .put(
              "since",
              "SELECT method, count(*) FROM requests WHERE ts > '2025-03-16 02:10:07' GROUP BY 1")
          .put("until_now", "SELECT count(*) FROM requests WHERE ts >= '2025-03-16' AND ts < now()")
          .put(
              "approx_signs",
              "SELECT method, approx_quantile(latency_ms - 55, 0.5) m, approx_quantile(latency_ms - 55, 0.03) p %s GROUP BY 1")
          .buildOrThrow();

  @TempDir Path folder;
  private final Map<String, String> statements = new LinkedHashMap<>();

  private Path out() {
    return folder.resolve("out");
  }

  private String deploy(RequestDatabase database) throws Exception {
    Path file = folder.resolve("dashboard.sql");
    Files.writeString(
        file,
        statements.entrySet().stream()
            .map(it -> "-- name: %s\n%s;\n".formatted(it.getKey(), it.getValue()))
            .collect(joining()));
    String report = database.export(out(), file);
    database.psql(out().resolve("create.sql"));
    return report;
  }

  private void add(String... shapes) {
    Stream.of(shapes).forEach(name -> statements.put(name, SHAPES.get(name).replace("%s", DAY)));
  }

  private String rewritten(String name) throws IOException {
    return Files.readString(out().resolve("queries/" + name + ".sql"));
  }

  /** Spells out what only TimescaleDB and DuckDB have. */
  private static String inPostgres(String sql) {
    return sql.replaceAll("approx_count_distinct\\(", "count(DISTINCT ")
        .replaceAll("time_bucket\\(([^,]+), ts\\)", "date_bin($1, ts, '2000-01-03')")
        .replaceAll(
            "approx_quantile\\(([^,]+), ([\\d.]+)\\)",
            "percentile_cont($2) WITHIN GROUP (ORDER BY $1)")
        .replaceAll(
            "(.*) QUALIFY (.*) (<= \\d+)",
            "SELECT tenant, endpoint, b FROM (SELECT *, $2 AS rn FROM ($1) g) x WHERE rn $3");
  }

  private void assertEqualInSnapshot(Connection reader, String when) throws Exception {
    for (Map.Entry<String, String> each : statements.entrySet()) {
      String sql = each.getValue();
      SqlAnswer expected = SqlAnswer.of(reader, inPostgres(sql));
      SqlAnswer given = SqlAnswer.of(reader, rewritten(each.getKey()));
      double share = sql.contains("approx_count") ? 0.02 : sql.contains("approx_") ? 0.01 : 1e-9;
      given.assertRows(
          expected, sql.matches(".*ORDER BY [^)]*"), share, each.getKey() + " " + when);
      if (inPostgres(sql).equals(sql)) {
        assertThat(given.columns()).as(each.getKey()).isEqualTo(expected.columns());
      }
    }
  }

  private void assertEqual(Connection reader, String when) throws Exception {
    execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    assertEqualInSnapshot(reader, when);
    execute(reader, "COMMIT");
  }

  @Test
  void theDashboardEqualsItsOriginalsThroughEveryKindOfChange() throws Exception {
    Path file =
        Path.of(System.getProperty("asap.corpus", ""), "..", "sql-dashboard", "statements.sql");
    assumeTrue(Files.exists(file), "set asap.corpus to the folder beside sql-dashboard");
    Pattern.compile("-- name: (\\w+)\n(.*);")
        .matcher(Files.readString(file))
        .results()
        .forEach(it -> statements.put(it.group(1), it.group(2)));
    assertThat(statements).hasSize(32);
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 4000)) {
      String report = deploy(database);
      for (String name : statements.keySet()) {
        assertThat(rewritten(name).contains("asap_rollup"))
            .as("%s in %s", name, report)
            .isEqualTo(!name.equals("g_p95_5m"));
      }
      Connection owner = database.owner;
      assertEqual(owner, "at first");
      Random random = new Random(1);
      for (int change = 0; change < 12; change++) {
        execute(owner, change(random, change));
      }
      assertEqual(owner, "with no refresh");
      execute(owner, "BEGIN; SELECT asap_rollup.refresh(); ROLLBACK");
      assertEqual(owner, "after a refresh that failed");
      raceWritersAndRefreshes(database);
      database.psql(out().resolve("refresh.sql"));
      assertEqual(owner, "after a refresh");
      execute(
          owner,
          "TRUNCATE requests; INSERT INTO requests SELECT * FROM some_requests(50, now(), '2 days')");
      assertEqual(owner, "after TRUNCATE");
    }
  }

  private static String change(Random random, int kind) {
    String rows = "bytes %% 97 = %d".formatted(random.nextInt(97));
    return switch (kind % 6) {
      case 0 -> "INSERT INTO requests SELECT * FROM some_requests(20, now(), '9 days')";
      case 1 -> "INSERT INTO requests SELECT * FROM some_requests(5, now(), '2 hours')";
      case 2 ->
          "UPDATE requests SET status = 500, user_id = 7, latency_ms = latency_ms + 3 WHERE "
              + rows;
      case 3 ->
          "UPDATE requests SET ts = ts + interval '%d minutes' WHERE %s"
              .formatted(random.nextInt(-900, 900), rows);
      case 4 -> "DELETE FROM requests WHERE " + rows + " AND status = 200";
      default ->
          "UPDATE users SET tier = pick('free'::text, 'pro', 'new') WHERE user_id % 9 = "
              + random.nextInt(9);
    };
  }

  /** The writer's transactions stay open across refreshes, and some are rolled back. */
  private void raceWritersAndRefreshes(RequestDatabase database) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Integer>> work = new ArrayList<>();
    for (int thread = 0; thread < 4; thread++) {
      int role = thread;
      Random random = new Random(thread);
      work.add(
          threads.submit(
              () -> {
                int rounds = 0;
                try (Connection own = database.connect(database.name)) {
                  for (; !done.get(); rounds++) {
                    String step =
                        role >= 2
                            ? "SELECT asap_rollup.refresh()"
                            : change(random, role == 0 ? rounds : 1);
                    execute(
                        own,
                        "BEGIN; %s; SELECT pg_sleep(%s); %s"
                            .formatted(
                                step,
                                random.nextDouble(0.2),
                                random.nextInt(4) == 0 ? "ROLLBACK" : "COMMIT"));
                  }
                }
                return rounds;
              }));
    }
    try {
      for (int round = 0; round < 3; round++) {
        assertEqual(database.owner, "beside writers and refreshes");
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
    for (Future<Integer> each : work) {
      assertThat(each.get()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamp", "timestamptz"})
  void otherShapesEqualTheirOriginals(String timeType) throws Exception {
    add(SHAPES.keySet().toArray(String[]::new));
    try (RequestDatabase database = new RequestDatabase(folder, timeType, 6000)) {
      String report = deploy(database);
      assertThat(report)
          .doesNotContain("left alone")
          .contains("needs an index on ts", "Writers of public.requests");
      assertEqual(database.owner, "at first");
      try (Connection writer = database.connect(database.name)) {
        execute(
            writer,
            "SET TIME ZONE 'Asia/Kathmandu'; "
                + change(new Random(1), 0)
                + "; "
                + change(new Random(1), 3));
        execute(
            writer,
            "INSERT INTO requests (ts, endpoint, status, bytes) VALUES ('infinity', '/late', 200, 1), ('-infinity', '/early', 200, 1)");
      }
      assertEqual(database.owner, "with no refresh");
      database.psql(out().resolve("refresh.sql"));
      assertEqual(database.owner, "after a refresh");
      assertThat(Asap.succeed("verify", out(), "--against", database.url(database.name)).out())
          .contains("equal", "off by at most");
    }
  }

  @Test
  void theDatabaseAloneOrdersTextsAndComparesReals() throws Exception {
    Map.of(
            "enum",
                "SELECT count(*) FILTER (WHERE level > 'info' AND level <= 'fatal'), count(*) FILTER (WHERE level BETWEEN 'warn' AND 'fatal'), max(level), max(level::text) %s",
            "real",
                "SELECT count(*) FILTER (WHERE share > 0.3), count(*) FILTER (WHERE share BETWEEN 0.1 AND 0.3) %s",
            "json",
                "SELECT body -> 'n' AS n, count(*) %s AND body -> 'one' = '1' GROUP BY 1 ORDER BY 1",
            "serial", "SELECT max(id) %s GROUP BY method",
            "real_list", "SELECT count(*) %s AND share IN (0.1, 0.3)",
            "rounded", "SELECT max(ts)::timestamp(3) %s",
            "padded", "SELECT coalesce(code, 'none'), count(*) %s GROUP BY 1",
            "other_time", "SELECT count(*) FROM requests WHERE ended > now() - interval '1 day'")
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(it -> statements.put(it.getKey(), it.getValue().replace("%s", DAY)));
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 2000)) {
      execute(
          database.owner,
          """
          CREATE TYPE level AS ENUM ('info', 'warn', 'fatal');
          ALTER TABLE requests ADD id serial, ADD level level, ADD share real, ADD body jsonb, ADD code char(5), ADD ended timestamp;
          UPDATE requests SET level = pick('info'::level, 'warn', 'fatal'), share = pick(0.1, 0.2, 0.3, 0.4), code = pick('a'::text, NULL),
            body = jsonb_build_object('n', pick(9, 10), 'one', pick(1::numeric, 1.0)), ended = ts
          """);
      assertThat(deploy(database))
          .contains(
              "for 4 queries",
              "a number that no real holds",
              "a cast that rounds a time",
              "the type varchar instead of bpchar",
              "other_time: it does not bound ts");
      assertEqual(database.owner, "at first");
    }
  }

  @Test
  void verifyAllowsForPostgresRounding() throws Exception {
    statements.put(
        "spread", "SELECT country, tenant, stddev(bytes / 2) %s GROUP BY 1, 2".formatted(DAY));
    statements.put("total", "SELECT sum((latency_ms / 7)::real) " + DAY);
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 4000)) {
      deploy(database);
      assertThat(Asap.succeed("verify", out(), "--against", database.url(database.name)).out())
          .contains("equal");
    }
  }

  @Test
  void aFileStandsForItsTableAlsoBesideAStatementThatReadsAllOfIt() throws Exception {
    Files.writeString(
        folder.resolve("requests.csv"),
        "ts,method\n2025-03-16 01:00:00,GET\n2025-03-16 02:00:00,POST\n");
    String all = "select count(*), count(*) from requests";
    Path workload =
        Files.writeString(
            folder.resolve("files.yaml"),
            """
            data: [{table: requests, files: requests.csv, time: ts}]
            statistics: {requests: {rows_per_second: 200}}
            defaults: {dialect: postgresql, every: 1m}
            queries:
              - {name: recent, sql: "SELECT method, count(*) %s GROUP BY 1"}
              - {name: all, sql: "%s"}
            """
                .formatted(DAY, all));
    assertThat(Asap.succeed("export", workload, "--to", "postgresql", "--output", out()).out())
        .contains("1 roll-up for 1 query");
    assertThat(rewritten("all")).contains(all);
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 500)) {
      database.psql(out().resolve("create.sql"));
      Asap.succeed("verify", out(), "--against", database.url(database.name));
    }
  }

  @Test
  void manyUsersAreCountedByRegistersWithinTheTarget() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("users.sql"),
            "SELECT /*+ ACCURACY(relative='0.05') */ status, count(DISTINCT user_id) %s GROUP BY 1"
                .formatted(DAY));
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 0)) {
      // Each status has about a third more users than the one before, from 1 to 36,000.
      execute(
          database.owner,
          """
          INSERT INTO requests (ts, status, user_id)
          SELECT now() - random() * interval '23 hours', size, 100000 * size + n
          FROM generate_series(0, 40) size, generate_series(1, (1.3 ^ size)::int) n
          """);
      Path workload =
          database.workload(
              "statistics: {public.requests: {rows_per_second: 20000, distinct: {user_id: 5000000, status: 5}}}");
      Asap.succeed("export", workload, file, "--to", "postgresql", "--output", out());
      database.psql(out().resolve("create.sql"));
      assertThat(rewritten("users")).contains("hashtextextended");
      SqlAnswer.of(database.owner, rewritten("users").replaceFirst(";\\s*$", " ORDER BY 1"))
          .assertRows(
              SqlAnswer.of(database.owner, Files.readString(file) + " ORDER BY 1"),
              true,
              0.05,
              "users");
    }
  }

  @Test
  void aWriteThatARefreshCannotSeeYetIsNotLost() throws Exception {
    add("graph");
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 500);
        Connection writer = database.connect(database.name);
        Connection reader = database.connect(database.name)) {
      deploy(database);
      String late =
          "INSERT INTO requests (ts, endpoint) VALUES (date_trunc('hour', now()) - interval '5 hours', '/late')";
      execute(database.owner, late);
      execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      execute(writer, "BEGIN; " + late);
      database.psql(out().resolve("refresh.sql"));
      assertEqualInSnapshot(writer, "in the writer's transaction");
      execute(writer, "COMMIT");
      assertEqualInSnapshot(reader, "in a snapshot from before the refresh");
      execute(reader, "COMMIT");
      assertEqual(reader, "after the commit");
    }
  }

  @Test
  void aRollUpIsReadOnlyWhereThatIsRightAndAllowed() throws Exception {
    add("graph");
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 500);
        Connection guest = database.connect(database.name + "_guest")) {
      Connection owner = database.owner;
      execute(owner, "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC");
      deploy(database);
      for (List<Object> own :
          SqlAnswer.of(
                  owner,
                  "SELECT relname, relkind FROM pg_class WHERE relnamespace = 'asap_rollup'::regnamespace AND relkind IN ('r', 'v')")
              .rows()) {
        String all = "SELECT * FROM asap_rollup." + own.get(0);
        if (own.get(1).equals("v")) {
          assertThatThrownBy(() -> SqlAnswer.of(guest, all))
              .hasMessageContaining("permission to read it is denied");
        } else {
          assertThat(SqlAnswer.of(guest, all).rows()).isEmpty();
        }
      }
      execute(owner, "GRANT SELECT, INSERT ON requests TO PUBLIC");
      execute(guest, change(new Random(1), 1));
      assertEqual(guest, "for a reader of the table");
      Map.of(
              "SET LOCAL TIME ZONE 'Europe/Oslo'", "not in UTC",
              "ALTER TABLE requests ENABLE ROW LEVEL SECURITY", "row-level security",
              "ALTER TABLE requests DISABLE TRIGGER USER; ALTER TABLE requests ENABLE TRIGGER USER",
                  "switched off",
              "CREATE TABLE child () INHERITS (requests)", "inherited",
              "ALTER TABLE requests RENAME TO old; CREATE TABLE requests (LIKE old)",
                  "triggers are missing")
          .forEach(
              (change, reason) -> {
                assertThatThrownBy(
                        () -> execute(owner, "BEGIN; " + change + ";\n" + rewritten("graph")))
                    .hasMessageContaining(reason);
                assertThatCode(() -> execute(owner, "ROLLBACK")).doesNotThrowAnyException();
              });
      execute(
          owner,
          "ALTER TABLE requests DISABLE TRIGGER USER; DELETE FROM requests WHERE status = 200");
      assertThat(Asap.run("verify", out(), "--against", database.url(database.name)).status())
          .isEqualTo(1);
      database.psql(out().resolve("create.sql"));
      assertEqual(owner, "after create.sql has run again");
      execute(owner, "ALTER TABLE requests ENABLE ROW LEVEL SECURITY");
      assertThat(deploy(database)).contains("has row-level security", "nothing to deploy");
    }
  }

  @Test
  void anExportIsRepeatableKeepsWhatIsStillUsedAndDropsWithoutATrace() throws Exception {
    String objects =
        "SELECT oid FROM pg_class UNION ALL SELECT oid FROM pg_proc UNION ALL SELECT oid FROM pg_trigger UNION ALL SELECT oid FROM pg_namespace ORDER BY 1";
    String stored =
        "SELECT oid, relname FROM pg_class WHERE relkind = 'r' AND relname LIKE 'requests\\_%'";
    add("graph", "none");
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 500)) {
      SqlAnswer before = SqlAnswer.of(database.owner, objects);
      deploy(database);
      String script = Files.readString(out().resolve("create.sql"));
      String query = rewritten("graph");
      List<List<Object>> first = SqlAnswer.of(database.owner, stored).rows();
      deploy(database);
      assertThat(out().resolve("create.sql")).hasContent(script);
      assertThat(rewritten("graph")).isEqualTo(query);
      statements.remove("none");
      add("spread");
      deploy(database);
      assertThat(SqlAnswer.of(database.owner, stored).rows())
          .filteredOn(first::contains)
          .singleElement()
          .satisfies(kept -> assertThat(kept.toString()).contains("by_endpoint"));
      assertEqual(database.owner, "after a change of workload");
      database.psql(out().resolve("drop.sql"));
      assertThat(SqlAnswer.of(database.owner, objects)).isEqualTo(before);
    }
  }

  @Test
  void aPartitionedTableNeedsEvidenceThatItsRowsSettle() throws Exception {
    add("graph");
    try (RequestDatabase database = new RequestDatabase(folder, "timestamptz", 2000)) {
      execute(
          database.owner,
          """
          ALTER TABLE requests RENAME TO part; CREATE TABLE requests (LIKE part) PARTITION BY RANGE (ts);
          ALTER TABLE requests ATTACH PARTITION part DEFAULT; CREATE INDEX ON requests (ts)
          """);
      assertThat(deploy(database)).contains("is partitioned", "settles_after");
      Path workload =
          database.workload(
              "statistics: {public.requests: %s}\nevidence: {public.requests: {settles_after: 2h}}"
                  .formatted(RequestDatabase.BUSY));
      Asap.succeed(
          "export",
          workload,
          folder.resolve("dashboard.sql"),
          "--to",
          "postgresql",
          "--output",
          out());
      database.psql(out().resolve("create.sql"));
      assertThat(rewritten("graph")).contains("asap_rollup");
      execute(
          database.owner,
          "DELETE FROM part WHERE ts > now() - interval '110 minutes' AND status = 200");
      assertEqual(database.owner, "with no refresh");
      database.psql(out().resolve("refresh.sql"));
      assertEqual(database.owner, "after a refresh");
    }
  }

  @Test
  void statisticsComeFromASampleSoThatAQuietTableIsLeftAlone() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("q.sql"),
            "SELECT method, count(*) %s GROUP BY 1;\nSELECT bytes, count(*) %1$s GROUP BY 1"
                .formatted(DAY));
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 500)) {
      Object[] export = {
        "export", database.workload(""), file, "--to", "postgresql", "--output", out()
      };
      assertThat(Asap.succeed(export).out()).contains("no roll-up pays", "nothing to deploy");
      execute(
          database.owner,
          "INSERT INTO requests (ts, method, bytes) SELECT now() - n * interval '1 s', 'GET', n FROM generate_series(1, 200000) n; ANALYZE");
      assertThat(Asap.succeed(export).out()).contains("1 roll-up for 1 query", "by_method");
    }
  }

  @Test
  void theDriverReadsTheRollUpsForStatementsAsTheyWereWritten() throws Exception {
    add("graph", "mixed", "spread");
    try (RequestDatabase database = new RequestDatabase(folder, "timestamp", 2000)) {
      deploy(database);
      execute(database.owner, change(new Random(1), 2));
      String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
      statements.put(
          "coarser",
          "SELECT count(*) FROM requests WHERE ts >= now() - interval '5 days' AND endpoint <> '/home'");
      try (Connection asap =
          DriverManager.getConnection(
              "jdbc:asap:dialect=postgresql;now=%s;workload=%s"
                  .formatted(now, database.workload("")))) {
        for (boolean hasTriggers : List.of(true, false)) {
          for (String name : List.of("coarser", "mixed", "spread")) {
            String sql = statements.get(name);
            assertThat(
                    SqlAnswer.of(asap, "EXPLAIN PLAN FOR " + sql)
                        .rows()
                        .toString()
                        .contains("asap_rollup"))
                .as(name)
                .isEqualTo(hasTriggers);
            SqlAnswer.of(asap, sql)
                .assertRows(
                    SqlAnswer.of(
                        database.owner, sql.replace("now()", "'" + now + "'::timestamptz")),
                    false,
                    1e-9,
                    name);
          }
          execute(
              database.owner,
              "ALTER TABLE requests DISABLE TRIGGER USER; DELETE FROM requests WHERE status = 404");
        }
      }
    }
  }
}
