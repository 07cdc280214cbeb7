package io.asap.bench.sql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.rocksdb.Options;

/**
 * A request log's dashboard in PostgreSQL, as typed and as exported. Each of an hour's ticks adds a
 * minute of rows and runs the refresh. Some ticks then ask every exact statement at an arbitrary
 * millisecond.
 */
public final class RollUpSuite implements Suite {
  private static final long NOON = Instant.parse("2025-03-16T12:00:00Z").toEpochMilli();
  private static final int SINGLE_INSERTS = 2000;

  /** The rows of some minutes, in order of time and shaped like {@link RequestRows}. */
  private static final String ROWS =
      """
      INSERT INTO requests
      SELECT timestamp '%s' + floor(n * 60000.0::float8 / %2$d) * interval '1 ms',
        CASE WHEN random() < 0.05 THEN NULL WHEN random() < 0.5 THEN least(1e15, (1 - random()) ^ -2 - 0.5)::bigint %% 2000 ELSE floor(random() * 2000) END,
        (ARRAY['/api/login', '/api/search', '/api/cart', '/api/checkout', '/home', '/static/app.js', '/health', '/api/user'])
          [width_bucket(random() * 42, '{0,3,12,16,17,29,37,39}'::float8[])],
        CASE WHEN random() < 0.667 THEN 'GET' ELSE 'POST' END,
        (ARRAY[200, 302, 404, 500, 503])[width_bucket(random() * 100, '{0,85,90,96,99}'::float8[])],
        CASE WHEN random() >= 0.01 THEN round(100 * exp(4 + 0.8 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))) / 100 END,
        100 + floor(random() * 49900), (ARRAY['US', 'US', 'DE', 'FR', 'IN', 'BR', NULL])[1 + floor(random() * 7)],
        (ARRAY['acme', 'globex', 'initech'])[1 + floor(random() * 3)]
      FROM generate_series(0, %2$d * %3$d - 1) n
      """;

  private final Map<String, String> statements = new LinkedHashMap<>();
  private final ListMultimap<String, Double> originalTimes = ArrayListMultimap.create();
  private final ListMultimap<String, Double> rewrittenTimes = ArrayListMultimap.create();
  private final List<Double> refreshTimes = new ArrayList<>();

  @Override
  public void run(Options options) throws IOException, SQLException, InterruptedException {
    Path file =
        options
            .corpus()
            .map(it -> it.toAbsolutePath().resolveSibling("sql-dashboard/statements.sql"))
            .filter(Files::exists)
            .orElse(null);
    if (file == null || options.postgres().isEmpty()) {
      System.err.println(
          "rollups: left out; it needs --postgres, and sql-dashboard beside the --corpus folder");
      return;
    }
    Pattern.compile("-- name: (\\w+)\n(.*);")
        .matcher(Files.readString(file))
        .results()
        .filter(found -> !found.group(2).contains("approx_"))
        .forEach(found -> statements.put(found.group(1), found.group(2)));
    String name = "asap_bench_" + ProcessHandle.current().pid();
    String url = options.postgres().get().replaceFirst("/[^/?]*(\\?|$)", "/" + name + "$1");
    try (Connection server = DriverManager.getConnection(options.postgres().get())) {
      execute(server, "CREATE DATABASE " + name);
      try (Connection database = DriverManager.getConnection(url)) {
        measure(options, database, url);
      } finally {
        execute(server, "DROP DATABASE " + name + " WITH (FORCE)");
      }
    }
  }

  private void measure(Options options, Connection database, String url)
      throws IOException, SQLException, InterruptedException {
    long count = options.quick() ? 200_000 : Math.round(20_000_000 * options.size().scale());
    long perMinute = count / Duration.ofDays(16).toMinutes();
    System.err.println("rollups: loading");
    execute(
        database,
        """
        SET TIME ZONE 'UTC'; SELECT setseed(0);
        CREATE TABLE requests (ts timestamp NOT NULL, user_id int, endpoint text, method text, status int, latency_ms float8, bytes int, country text, tenant text);
        CREATE TABLE users AS SELECT n AS user_id, (ARRAY['free', 'free', 'pro', 'team'])[1 + floor(random() * 4)] AS tier FROM generate_series(0, 1899) n;
        """
            + ROWS.formatted(
                RequestRows.text(RequestRows.START),
                perMinute,
                (NOON - RequestRows.START) / RequestRows.MINUTE));
    execute(database, "CREATE INDEX ON requests (ts)");
    execute(database, "VACUUM ANALYZE");
    double[] alone = writes(database, perMinute);
    Path out = export(options.scratch(), url);
    long start = System.nanoTime();
    checkState(
        new ProcessBuilder(
                    "psql",
                    "-Xqf",
                    out.resolve("create.sql").toString(),
                    url.substring("jdbc:".length()))
                .inheritIO()
                .start()
                .waitFor()
            == 0,
        "create.sql failed");
    double create = Refresh.millisSince(start);
    double[] logged = writes(database, perMinute);
    System.err.println("rollups: ticks");
    Random random = new Random(1);
    for (int tick = 0; tick < 60; tick++) {
      long minute = NOON + tick * RequestRows.MINUTE;
      execute(database, ROWS.formatted(RequestRows.text(minute), perMinute, 1));
      refreshTimes.add(execute(database, Files.readString(out.resolve("refresh.sql"))));
      // Seven is prime to each width, so the edges take all lengths.
      if (tick % 7 == 3) {
        ask(database, out, minute + RequestRows.MINUTE + random.nextInt(1000), tick % 21 == 10);
      }
    }
    report(count);
    Table costs = new Table("What the roll-ups cost", "Figure", "Without", "With");
    costs.row(
        "An INSERT of one row, µs", Table.figure(alone[0] * 1000), Table.figure(logged[0] * 1000));
    costs.row("An INSERT of an hour's rows, ms", Table.figure(alone[1]), Table.figure(logged[1]));
    costs.row("A refresh, mean ms", "", Table.figure(Stats.meanOf(refreshTimes)));
    costs.row("A refresh, longest ms", "", Table.figure(Collections.max(refreshTimes)));
    costs.row("create.sql, s", "", Table.figure(create / 1000));
    String size =
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text ";
    costs.row(
        "Disk",
        megabytes(database, size + "= 'public'"),
        megabytes(database, size + "IN ('public', 'asap_rollup')"));
  }

  private static String megabytes(Connection database, String query) throws SQLException {
    return Table.mebibytes(((Number) Graphs.ask(database, query).get(0).get(0)).doubleValue());
  }

  private Path export(Path scratch, String url) throws IOException {
    Files.writeString(
        scratch.resolve("graphs.sql"),
        statements.entrySet().stream()
            .map(each -> "-- name: %s%n%s;%n".formatted(each.getKey(), each.getValue()))
            .collect(joining()));
    Path workload =
        Files.writeString(
            scratch.resolve("graphs.yaml"),
            "data: [{schema: public, jdbc: {url: \"%s\"}}]%ninclude: [graphs.sql]%n"
                .formatted(url));
    Path out = scratch.resolve("out");
    checkState(
        Main.run(
                List.of(
                    "export",
                    workload.toString(),
                    "--to",
                    "postgresql",
                    "--output",
                    out.toString()),
                System.err,
                System.err)
            == 0);
    return out;
  }

  /**
   * Returns the median milliseconds of an insert of one row and of an hour's rows, which are rolled
   * back.
   */
  private static double[] writes(Connection database, long perMinute) throws SQLException {
    List<Double> singles = new ArrayList<>();
    List<Double> bulks = new ArrayList<>();
    execute(database, "BEGIN; CREATE TEMP TABLE hour AS SELECT * FROM requests WHERE false");
    execute(
        database,
        ROWS.replace("INTO requests", "INTO hour")
            .formatted(RequestRows.text(NOON), perMinute, 60));
    try (PreparedStatement one =
        database.prepareStatement(
            "INSERT INTO requests VALUES ('2025-03-16 12:00', 1, '/home', 'GET', 200, 1, 1, 'US', 'acme')")) {
      for (int i = 0; i < SINGLE_INSERTS; i++) {
        long start = System.nanoTime();
        one.executeUpdate();
        singles.add(Refresh.millisSince(start));
      }
    }
    for (int i = 0; i < 5; i++) {
      bulks.add(execute(database, "INSERT INTO requests SELECT * FROM hour"));
    }
    execute(database, "ROLLBACK");
    execute(database, "VACUUM (INDEX_CLEANUP ON)");
    return new double[] {Quantiles.median().compute(singles), Quantiles.median().compute(bulks)};
  }

  private void ask(Connection database, Path out, long now, boolean compares)
      throws IOException, SQLException {
    String time = "timestamptz '%s+00'".formatted(RequestRows.text(now));
    UnaryOperator<String> at =
        sql -> sql.replace("now()", time).replaceAll("(?i)current_date", "(" + time + ")::date");
    for (Map.Entry<String, String> each : statements.entrySet()) {
      String rewritten = Files.readString(out.resolve("queries/" + each.getKey() + ".sql"));
      if (!compares && !rewritten.contains("asap_rollup")) {
        continue;
      }
      long start = System.nanoTime();
      List<List<Object>> given = Graphs.ask(database, at.apply(rewritten));
      rewrittenTimes.put(each.getKey(), Refresh.millisSince(start));
      if (compares) {
        start = System.nanoTime();
        List<List<Object>> expected = Graphs.ask(database, at.apply(inPostgres(each.getValue())));
        originalTimes.put(each.getKey(), Refresh.millisSince(start));
        Graphs.check(each.getKey(), given, expected);
      }
    }
  }

  /** Spells out what only TimescaleDB and DuckDB have. */
  private static String inPostgres(String sql) {
    return sql.replaceAll("time_bucket\\(([^,]+), ts\\)", "date_bin($1, ts, '2000-01-03')")
        .replaceAll(
            "(.*) QUALIFY (.*) (<= \\d+)",
            "SELECT tenant, endpoint, b FROM (SELECT *, $2 AS rn FROM ($1) g) x WHERE rn $3");
  }

  private void report(long count) {
    Table table =
        new Table(
            "SQL graphs on %,d rows in PostgreSQL, mean ms".formatted(count),
            "Statement",
            "Original",
            "Rewritten",
            "Faster by");
    double refresh = Stats.meanOf(refreshTimes) / statements.size();
    double logs = 0;
    double logsWithRefresh = 0;
    for (String name : statements.keySet()) {
      double original = Stats.meanOf(originalTimes.get(name));
      double rewritten = Stats.meanOf(rewrittenTimes.get(name));
      logs += Math.log(original / rewritten);
      logsWithRefresh += Math.log(original / (rewritten + refresh));
      table.row(
          name, Table.figure(original), Table.figure(rewritten), Table.times(original / rewritten));
    }
    table.row("The geometric mean", "", "", Table.times(Math.exp(logs / statements.size())));
    table.row(
        "The same, each with an equal share of a refresh",
        "",
        "",
        Table.times(Math.exp(logsWithRefresh / statements.size())));
  }

  private static double execute(Connection database, String sql) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
    return Refresh.millisSince(start);
  }
}
