package io.asap.bench.sql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import com.sun.management.OperatingSystemMXBean;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.workload.Deployment;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A request log's dashboard as its author typed it, through both drivers. A tick adds a minute of
 * rows, and asks every exact statement at an arbitrary millisecond. DuckDB takes every tick's rows,
 * but is asked at a few ticks only, at which ASAP's answers are checked.
 */
final class Graphs {
  private static final long NOON = Instant.parse("2025-03-16T12:00:00Z").toEpochMilli();
  private static final String ADDING = "adding rows";

  /** It needs every raw row of its range, so it is reported apart. */
  private static final String PERCENTILE = "g_p95_5m";

  /** The time that a caller waits, and the CPU time of all threads, the compiler's included. */
  private record Lap(double millis, double cpuMillis) {}

  private static final class Watch {
    private final OperatingSystemMXBean system =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private long cpu = system.getProcessCpuTime();
    private long start = System.nanoTime();

    Lap lap() {
      double millis = Refresh.millisSince(start);
      long before = cpu;
      cpu = system.getProcessCpuTime();
      start = System.nanoTime();
      return new Lap(millis, (cpu - before) / 1e6);
    }
  }

  private final Suite.Options options;
  private final String objective;
  private final long count;
  private final RequestRows rows;
  private final Map<String, String> statements = new LinkedHashMap<>();

  /** For each statement, its times at each tick after the first. */
  private final ListMultimap<String, Lap> asapTimes = ArrayListMultimap.create();

  private final ListMultimap<String, Lap> duckTimes = ArrayListMultimap.create();

  Graphs(Suite.Options options, Deployment.Objective objective) {
    this.options = options;
    this.objective = objective.name().toLowerCase(Locale.ROOT);
    this.count = options.quick() ? 100_000 : Math.round(20_000_000 * options.size().scale());
    this.rows = new RequestRows(count);
  }

  void run(Path file) throws IOException, SQLException {
    Pattern.compile("-- name: (\\w+)\n(.*);")
        .matcher(Files.readString(file))
        .results()
        .filter(found -> !found.group(2).contains("approx_"))
        .forEach(found -> statements.put(found.group(1), found.group(2)));
    Path workload = write();
    int ticks = options.quick() ? 2 : 40;
    Random random = new Random(1);
    try (Connection duck = loadDuckDb()) {
      System.err.println("sql: ASAP");
      long before = Refresh.heapBytes();
      Watch watch = new Watch();
      // The workload lives as long as one of its connections does.
      try (Connection holder = connect(workload, NOON)) {
        for (String sql : statements.values()) {
          ask(holder, sql);
        }
        Lap load = watch.lap();
        System.err.println("sql: ticks");
        for (int tick = 1; tick <= ticks; tick++) {
          long minute = NOON + (tick - 1) * RequestRows.MINUTE;
          long now = minute + RequestRows.MINUTE + random.nextInt(1000);
          try (Connection asap = connect(workload, now)) {
            tick(asap, duck, rows.minute(minute), now, tick % Math.min(ticks, 10) == 0);
          }
        }
        report(load, Refresh.heapBytes() - before);
      }
    }
  }

  private Path write() throws IOException {
    Files.writeString(options.scratch().resolve("users.csv"), rows.users());
    try (Writer csv = Files.newBufferedWriter(options.scratch().resolve("requests.csv"))) {
      csv.write(RequestRows.COLUMNS + "\n");
      for (long minute = RequestRows.START; minute < NOON; minute += RequestRows.MINUTE) {
        for (List<String> row : rows.minute(minute)) {
          csv.append(String.join(",", row)).append('\n');
        }
      }
    }
    Files.writeString(
        options.scratch().resolve("graphs.sql"),
        statements.entrySet().stream()
            .map(each -> "-- name: %s%n%s;%n".formatted(each.getKey(), each.getValue()))
            .collect(joining()));
    return Files.writeString(
        options.scratch().resolve(objective + ".yaml"),
        """
        data: [{table: requests, files: [requests.csv], time: ts}, {table: users, files: [users.csv]}]
        include: [graphs.sql]
        deployment: {objective: %s}
        """
            .formatted(objective));
  }

  private Connection loadDuckDb() throws SQLException {
    System.err.println("sql: DuckDB");
    Connection duck = DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = duck.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'; SET integer_division = true");
      for (String table : List.of("requests", "users")) {
        statement.execute(
            "CREATE TABLE %s AS FROM '%s'"
                .formatted(table, options.scratch().resolve(table + ".csv")));
      }
    }
    return duck;
  }

  private static Connection connect(Path workload, long now) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:dialect=postgresql;workload=%s;now=%s"
            .formatted(workload, Instant.ofEpochMilli(now)));
  }

  private void tick(
      Connection asap, Connection duck, List<List<String>> cells, long now, boolean compares)
      throws SQLException {
    List<@Nullable Object[]> added = cells.stream().map(Graphs::valuesOf).toList();
    Watch watch = new Watch();
    insert(asap, added);
    asapTimes.put(ADDING, watch.lap());
    append(duck, added);
    duckTimes.put(ADDING, watch.lap());
    Map<String, List<List<Object>>> answers = new HashMap<>();
    for (Map.Entry<String, String> each : statements.entrySet()) {
      answers.put(each.getKey(), ask(asap, each.getValue()));
      asapTimes.put(each.getKey(), watch.lap());
    }
    if (!compares) {
      return;
    }
    String time = "TIMESTAMP '%s'".formatted(RequestRows.text(now));
    for (Map.Entry<String, String> each : statements.entrySet()) {
      String sql = each.getValue().replace("now()", time).replace("current_date", time + "::date");
      watch.lap();
      List<List<Object>> expected = ask(duck, sql);
      duckTimes.put(each.getKey(), watch.lap());
      check(each.getKey(), requireNonNull(answers.get(each.getKey())), expected);
    }
  }

  private static void insert(Connection asap, List<@Nullable Object[]> added) throws SQLException {
    try (PreparedStatement insert =
        asap.prepareStatement("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
      for (@Nullable Object[] row : added) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static @Nullable Object[] valuesOf(List<String> cells) {
    return IntStream.range(0, cells.size()).mapToObj(i -> valueOf(cells.get(i), i)).toArray();
  }

  private static @Nullable Object valueOf(String cell, int column) {
    return cell.isEmpty()
        ? null
        : switch (column) {
          case 0 -> Timestamp.from(Instant.parse(cell.replace(' ', 'T') + "Z"));
          case 1, 4, 6 -> Long.valueOf(cell);
          case 5 -> Double.valueOf(cell);
          default -> cell;
        };
  }

  private static void append(Connection duck, List<@Nullable Object[]> added) throws SQLException {
    try (DuckDBAppender appender =
        duck.unwrap(DuckDBConnection.class).createAppender("main", "requests")) {
      for (@Nullable Object[] row : added) {
        appender.beginRow();
        for (Object value : row) {
          if (value instanceof Timestamp time) {
            appender.append(LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC));
          } else if (value instanceof Long number) {
            appender.append(number.longValue());
          } else if (value instanceof Double number) {
            appender.append(number.doubleValue());
          } else if (value instanceof String text) {
            appender.append(text);
          } else {
            appender.appendNull();
          }
        }
        appender.endRow();
      }
    }
  }

  static List<List<Object>> ask(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<Object>> table = new ArrayList<>();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        Object[] row = new Object[width];
        for (int i = 0; i < width; i++) {
          row[i] = result.getObject(i + 1);
        }
        table.add(Arrays.asList(row));
      }
      return table;
    }
  }

  static void check(String name, List<List<Object>> given, List<List<Object>> expected) {
    List<Object> ours = cells(given);
    List<Object> theirs = cells(expected);
    checkState(
        ours.size() == theirs.size(), "%s has %s rows for %s", name, given.size(), expected.size());
    for (int i = 0; i < ours.size(); i++) {
      boolean isSame =
          (ours.get(i) instanceof Double own && theirs.get(i) instanceof Double other)
              ? Math.abs(own - other) <= 1e-9 * Math.abs(other)
              : ours.get(i).equals(theirs.get(i));
      checkState(isSame, "%s has %s for %s", name, ours.get(i), theirs.get(i));
    }
  }

  /** Returns the cells of the sorted rows, in one form for both drivers. */
  private static List<Object> cells(List<List<Object>> table) {
    return table.stream()
        .map(
            row ->
                row.stream()
                    .<Object>map(
                        cell ->
                            cell instanceof Number number
                                ? (Object) number.doubleValue()
                                : String.valueOf(cell).replace(" 00:00:00.0", ""))
                    .toList())
        .sorted(Comparator.comparing(Object::toString))
        .flatMap(List::stream)
        .toList();
  }

  private void report(Lap load, long bytes) {
    Table table =
        new Table(
            "SQL graphs on %,d rows through JDBC, objective %s, median ms"
                .formatted(count, objective),
            "Statement",
            "DuckDB",
            "ASAP",
            "Faster by");
    List<String> inTick =
        Stream.concat(Stream.of(ADDING), statements.keySet().stream())
            .filter(name -> !name.equals(PERCENTILE))
            .toList();
    ToDoubleFunction<List<Lap>> median =
        laps -> Quantiles.median().compute(Lists.transform(laps, Lap::millis));
    inTick.forEach(name -> row(table, name, List.of(name), median));
    row(table, "A tick: all of the above", inTick, median);
    row(
        table,
        "A tick, by the mean",
        inTick,
        laps -> Stats.meanOf(Lists.transform(laps, Lap::millis)));
    row(
        table,
        "A tick's CPU, by the mean",
        inTick,
        laps -> Stats.meanOf(Lists.transform(laps, Lap::cpuMillis)));
    row(table, PERCENTILE, List.of(PERCENTILE), median);
    System.out.printf(
        "%nASAP's first refresh, with loading, took %s s, and %s s of CPU. It holds %s.%n",
        Table.figure(load.millis / 1000),
        Table.figure(load.cpuMillis / 1000),
        Table.mebibytes((double) bytes));
  }

  private void row(
      Table table, String title, List<String> names, ToDoubleFunction<List<Lap>> typical) {
    double duck = names.stream().map(duckTimes::get).mapToDouble(typical).sum();
    double asap = names.stream().map(asapTimes::get).mapToDouble(typical).sum();
    table.row(title, Table.figure(duck), Table.figure(asap), Table.times(duck / asap));
  }
}
