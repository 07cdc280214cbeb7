package io.asap.bench.sql;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import com.sun.management.ThreadMXBean;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;

/** Exact statements that no workload has, through ASAP's driver and Calcite's on the same table. */
final class OneOff {
  private static final long SPAN = Duration.ofHours(1).toMillis();

  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final int FEWEST_RUNS = 5;
  private static final int MOST_ROUNDS = 10;

  /** The code is warm once the compiler is at work for less than this share of a round. */
  private static final double WARM_SHARE = 0.2;

  private record Case(String name, String sql) {}

  /** What one execution takes, or the median of many. */
  private record Cost(double millis, double allocatedBytes) {
    static Cost medianOf(List<Cost> runs) {
      return new Cost(
          Quantiles.median().compute(Lists.transform(runs, Cost::millis)),
          Quantiles.median().compute(Lists.transform(runs, Cost::allocatedBytes)));
    }
  }

  private static final ImmutableList<Case> CASES =
      ImmutableList.of(
          new Case(
              "50 groups", "SELECT service, COUNT(*), SUM(latency) FROM events GROUP BY service"),
          new Case("By path", "SELECT path, COUNT(*), MAX(latency) FROM events GROUP BY path"),
          new Case(
              "Filtered",
              "SELECT service, AVG(latency * 1000) FROM events"
                  + " WHERE latency > 0.1 AND service <> 'service-7' GROUP BY service"),
          new Case(
              "Half an hour",
              "SELECT service, COUNT(DISTINCT user_id) FROM events"
                  + " WHERE ts > TIMESTAMP '2025-01-01 00:30:00' GROUP BY service"));

  private final Suite.Options options;

  OneOff(Suite.Options options) {
    this.options = options;
  }

  void run() throws IOException, SQLException {
    Table table =
        new Table(
            "SQL one-off exact GROUP BY, warm, CPU time of the asking thread",
            "Rows",
            "Query",
            "Statement",
            "Calcite",
            "ASAP",
            "Time",
            "Calcite allocates",
            "ASAP allocates");
    for (int rows : options.quick() ? List.of(10_000) : List.of(1_000_000, 10_000)) {
      try (Connection asap = DriverManager.getConnection("jdbc:asap:workload=" + write(rows));
          Connection calcite = DriverManager.getConnection("jdbc:calcite:caseSensitive=false")) {
        SchemaPlus tables = requireNonNull(rootOf(asap).subSchemas().get("workload"));
        rootOf(calcite).add("events", requireNonNull(tables.tables().get("events")));

        for (Case one : CASES) {
          for (boolean prepared : List.of(false, true)) {
            List<Cost> costs = measure(List.of(calcite, asap), one.sql, prepared);
            table.row(
                "%,d".formatted(rows),
                one.name,
                prepared ? "prepared" : "new",
                Table.figure(costs.get(0).millis) + " ms",
                Table.figure(costs.get(1).millis) + " ms",
                Table.times(costs.get(1).millis / costs.get(0).millis),
                Table.mebibytes(costs.get(0).allocatedBytes),
                Table.mebibytes(costs.get(1).allocatedBytes));
          }
        }
      }
    }
  }

  private static SchemaPlus rootOf(Connection connection) throws SQLException {
    return connection.unwrap(CalciteConnection.class).getRootSchema();
  }

  private Path write(int rows) throws IOException {
    try (Writer csv = Files.newBufferedWriter(options.scratch().resolve("events.csv"))) {
      csv.write("ts,service,path,user_id,latency\n");
      for (RequestEvents.Event e : new RequestEvents(rows, SPAN).through(Long.MAX_VALUE)) {
        csv.write(
            Joiner.on(',')
                .join(
                    Instant.ofEpochMilli(e.time()),
                    e.service(),
                    e.path(),
                    e.user(),
                    e.latency() + "\n"));
      }
    }
    return Files.writeString(
        options.scratch().resolve("one-off.yaml"),
        "data: [{table: events, files: [events.csv], time: ts}]");
  }

  /**
   * Returns each connection's median in the first round in which the code is warm. They take turns,
   * so that both meet the same noise.
   */
  private List<Cost> measure(List<Connection> connections, String sql, boolean prepared)
      throws SQLException {
    try (PreparedStatement first = connections.get(0).prepareStatement(sql);
        PreparedStatement second = connections.get(1).prepareStatement(sql)) {
      List<Asker> sides =
          prepared
              ? List.of(() -> read(first.executeQuery()), () -> read(second.executeQuery()))
              : List.of(() -> ask(connections.get(0), sql), () -> ask(connections.get(1), sql));
      CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
      takeTurns(sides, sql);
      for (int round = 2; ; round++) {
        long compiled = compiler.getTotalCompilationTime();
        long start = System.nanoTime();
        List<Cost> costs = takeTurns(sides, sql);
        if (options.quick()
            || round == MOST_ROUNDS
            || compiler.getTotalCompilationTime() - compiled
                < WARM_SHARE * Refresh.millisSince(start)) {
          return costs;
        }
      }
    }
  }

  private interface Asker {
    Map<Object, double[]> ask() throws SQLException;
  }

  private List<Cost> takeTurns(List<Asker> sides, String sql) throws SQLException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    List<List<Cost>> costs = List.of(new ArrayList<>(), new ArrayList<>());
    long end = threads.getCurrentThreadCpuTime() + ROUND.toNanos();
    do {
      List<Map<Object, double[]>> answers = new ArrayList<>();
      for (int side = 0; side < 2; side++) {
        long allocated = threads.getCurrentThreadAllocatedBytes();
        long start = threads.getCurrentThreadCpuTime();
        answers.add(sides.get(side).ask());
        costs
            .get(side)
            .add(
                new Cost(
                    (threads.getCurrentThreadCpuTime() - start) / 1e6,
                    (double) (threads.getCurrentThreadAllocatedBytes() - allocated)));
      }
      check(sql, answers.get(0), answers.get(1));
    } while (!options.quick()
        && (costs.get(0).size() < FEWEST_RUNS || threads.getCurrentThreadCpuTime() < end));
    return costs.stream().map(Cost::medianOf).toList();
  }

  private static Map<Object, double[]> ask(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return read(statement.executeQuery(sql));
    }
  }

  private static Map<Object, double[]> read(ResultSet result) throws SQLException {
    try (result) {
      Map<Object, double[]> groups = new HashMap<>();
      int measures = result.getMetaData().getColumnCount() - 1;
      while (result.next()) {
        double[] values = new double[measures];
        for (int i = 0; i < measures; i++) {
          values[i] = result.getDouble(i + 2);
        }
        groups.put(result.getString(1), values);
      }
      return groups;
    }
  }

  private static void check(String sql, Map<Object, double[]> theirs, Map<Object, double[]> ours) {
    checkState(ours.keySet().equals(theirs.keySet()), "other groups: %s", sql);
    theirs.forEach(
        (key, expected) -> {
          double[] given = requireNonNull(ours.get(key));
          for (int i = 0; i < expected.length; i++) {
            checkState(Math.abs(given[i] / expected[i] - 1) < 1e-9, "%s differs: %s", key, sql);
          }
        });
  }
}
