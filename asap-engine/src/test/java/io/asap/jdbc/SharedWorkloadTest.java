package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.update;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Interval;
import io.asap.workload.EventTable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Connections to a workload of two hours of orders: one a minute, of 1 in store a and 2 in b by
 * turns.
 */
class SharedWorkloadTest {
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final String HOUR =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP";
  private static final String SALES =
      "SELECT store, SUM(amount), COUNT(*) FROM orders WHERE "
          + HOUR
          + " GROUP BY store ORDER BY store";
  private static final String TOTAL = "SELECT SUM(amount), COUNT(*) FROM orders WHERE ";

  private static final String MINUTES =
      "SELECT FLOOR(ts TO MINUTE), MAX(amount) FROM orders WHERE %s GROUP BY FLOOR(ts TO MINUTE) ORDER BY 1";
  private static final String CITIES =
      "SELECT city, SUM(amount) FROM orders JOIN stores USING (store) WHERE "
          + HOUR
          + " GROUP BY city ORDER BY city";

  private Path file;

  @BeforeEach
  void writeFiles(@TempDir Path folder) throws IOException {
    StringBuilder orders = new StringBuilder("ts,store,amount\n");
    for (int minute = 1; minute <= 120; minute++) {
      orders.append(START.plusSeconds(60L * minute)).append(minute % 2 == 0 ? ",a,1\n" : ",b,2\n");
    }
    Files.writeString(folder.resolve("orders.csv"), orders);
    Files.writeString(folder.resolve("stores.csv"), "store,city\na,Oslo\n");
    file =
        Files.writeString(
            folder.resolve("shop.yaml"),
            """
        data:
          - {table: orders, files: [orders.csv], time: ts}
          - {table: stores, files: [stores.csv]}
          - {metric: load, files: [orders.csv], time: ts, value: amount}
        statistics:
          orders: {rows_per_second: 1000}
          load: {series: 2, scrape_interval: 10ms}
        deployment: {lateness: 5m}
        defaults: {every: 1m}
        queries:
          - {name: sales, sql: "%s"}
          - {name: minutes, sql: "%s"}
          - {name: cities, sql: "%s"}
          - {name: load, promql: "sum by (store) (sum_over_time(load[1h]))"}
          - name: load_in_sql
            sql: SELECT labels, SUM(val) FROM load WHERE %s GROUP BY labels
        """
                .formatted(SALES, MINUTES.formatted(HOUR), CITIES, HOUR));
  }

  private Connection connect(int minute) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:asap:workload=" + file + ";now=" + START.plusSeconds(60L * minute));
  }

  private static String order(String time, int amount) {
    return "INSERT INTO orders VALUES (TIMESTAMP '%s', 'a', %d)".formatted(time, amount);
  }

  @Test
  void aStatementReadsThePlanOrItsStatesOrElseTheTables() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
      assertThat(
              answer(
                  connection,
                  TOTAL + "ts > CURRENT_TIMESTAMP - INTERVAL '10' MINUTE AND store = 'b'"))
          .isEqualTo("STATES [[10, 5]]");
      assertThat(
              answer(
                  connection,
                  "SELECT COUNT(DISTINCT amount) FROM orders WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' MINUTE"))
          .isEqualTo("RAW [[1]]");
      assertThat(answer(connection, TOTAL + "TRUE")).isEqualTo("TABLES [[180, 120]]");
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + SALES))
          .contains("SummaryTumblingWindowChain", "Guarantee: exact", "Source: plan");
      try (Connection earlier = connect(10)) {
        assertThat(answer(earlier, SALES)).isEqualTo("TABLES [[a, 5, 5], [b, 10, 5]]");
      }
    }
  }

  @Test
  void everyConnectionSeesAnInsertWhateverItsTime() throws SQLException {
    try (Connection writer = connect(120);
        Connection reader = connect(120)) {
      query(reader, SALES);
      assertThat(update(writer, order("2024-01-01 01:30:00", 100))).isEqualTo(1);
      assertThat(answer(reader, SALES)).isEqualTo("PLAN [[a, 130, 31], [b, 60, 30]]");
      update(writer, order("2024-01-01 03:00:00", 1000));
      assertThat(answer(reader, TOTAL + "ts > CURRENT_TIMESTAMP - INTERVAL '2' MINUTE"))
          .endsWith("[[1003, 3]]");
      // Before the first row that the states ever had, and too late for them.
      update(writer, order("2023-01-01 00:00:00", 7));
      assertThat(answer(reader, TOTAL + "ts < TIMESTAMP '2024-01-01 00:00:00'"))
          .isEqualTo("TABLES [[7, 1]]");
      assertThat(answer(reader, SALES)).isEqualTo("PLAN [[a, 130, 31], [b, 60, 30]]");
    }
  }

  /** Its plan and its generated code are kept from one execution to the next; its rows are not. */
  @Test
  void aPreparedStatementFollowsItsParametersAndTheTable() throws SQLException {
    String sql =
        "SELECT store, SUM(MOD(amount, CAST(? AS INT))) FROM orders WHERE UPPER(store) = ?"
            + " GROUP BY ROLLUP(store) ORDER BY store";
    try (Connection connection = connect(120);
        PreparedStatement sums = connection.prepareStatement(sql)) {
      sums.setInt(1, 10);
      sums.setString(2, "B");
      assertThat(rows(sums.executeQuery())).hasToString("[[b, 120], [null, 120]]");
      for (int i = 0; i < 3; i++) {
        update(connection, "INSERT INTO orders SELECT ts, store, 7 FROM orders");
      }
      sums.setInt(1, 4);
      sums.setString(2, "A");
      assertThat(rows(sums.executeQuery())).hasToString("[[a, 1320], [null, 1320]]");
    }
  }

  /** A statement reads the rows that it was lent after it has let others at the tables. */
  @Test
  void lentRowsAreThoseOfTheMomentOfLending() {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    EventRows rows = new EventRows(engine.data());
    EventTable orders = (EventTable) engine.schema().tables().get("orders");
    long now = START.plusSeconds(7200).toEpochMilli();
    rows.add(orders, new Object[] {now, "a", 10L});
    PlanRuntime runtime = new PlanRuntime(engine.planner().baseline(engine.workload()));
    rows.load(Map.of("orders", new Interval(0, now)), runtime, () -> {});

    rows.add(orders, new Object[] {now - 1, "a", 100L});
    assertThat(runtime.evaluate("sales", now).rows())
        .containsExactly(new Object[] {"a", 40L, 31L}, new Object[] {"b", 60L, 30L});

    runtime.addRow("orders", new Object[] {now - 1, "b", 1000L});
    runtime.advanceTo(now);
    assertThat(runtime.evaluate("sales", now).rows())
        .containsExactly(new Object[] {"a", 40L, 31L}, new Object[] {"b", 1060L, 31L});
  }

  @Test
  void insertTakesQueriesBatchesMetricsAndPlainTables() throws SQLException {
    try (Connection connection = connect(120);
        Statement statement = connection.createStatement();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO stores (city, store) VALUES (?, ?)");
        PreparedStatement cities = connection.prepareStatement(CITIES)) {
      assertThat(rows(cities.executeQuery())).hasToString("[[Oslo, 30]]");
      for (String store : List.of("b", "c")) {
        insert.setString(1, "Bergen");
        insert.setString(2, store);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1);
      statement.addBatch("INSERT INTO orders SELECT ts, 'c', amount FROM orders WHERE store = 'a'");
      statement.addBatch(
          "INSERT INTO orders (ts, store) VALUES (CURRENT_TIMESTAMP, 'a'), (TIMESTAMP '2024-01-01 02:00:00', 'b')");
      assertThat(statement.executeBatch()).containsExactly(60, 2);
      assertThat(rows(cities.executeQuery())).hasToString("[[Bergen, 90], [Oslo, 30]]");

      String sample =
          "INSERT INTO load VALUES (MAP['store', 'a'], TIMESTAMP '2024-01-01 01:10:30', 5)";
      String sum = "SELECT val FROM TABLE(promql('sum(sum_over_time(load[1h]))'))";
      assertThat(value(connection, sum)).isEqualTo(90.0);
      assertThat(statement.executeUpdate(sample)).isEqualTo(1);
      assertThat(statement.executeUpdate(sample)).isZero();
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("already has one");
      assertThat(value(connection, sum)).isEqualTo(95.0);
    }
  }

  @Test
  void aFaultyInsertAddsNothing() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThatThrownBy(
              () ->
                  update(
                      connection,
                      "INSERT INTO orders SELECT CASE WHEN store = 'b' THEN ts END, store, amount FROM orders"))
          .hasMessage("orders.ts cannot be NULL; give a value");
      assertThatThrownBy(() -> update(connection, "DELETE FROM orders"))
          .hasMessageContaining("only take INSERT");
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L);
    }
  }

  @Test
  void textThatIsNoNumberIsRefusedAndAddsNothing() throws SQLException {
    String insert =
        "INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', '1'), (CURRENT_TIMESTAMP, 'a', 'x')";
    try (Connection connection = connect(120);
        PreparedStatement bound =
            connection.prepareStatement("INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', ?)")) {
      bound.setString(1, "x");
      for (ThrowingCallable faulty :
          List.<ThrowingCallable>of(
              () -> update(connection, insert),
              () -> update(connection, "INSERT INTO orders VALUES (CURRENT_TIMESTAMP, 'a', 'x')"),
              () -> update(connection, "INSERT INTO orders SELECT ts, store, 'x' FROM orders"),
              () ->
                  update(
                      connection,
                      "INSERT INTO load VALUES (MAP['a', 'b'], CURRENT_TIMESTAMP, 'x')"),
              () ->
                  query(connection, "SELECT CAST(s AS INTEGER) FROM (VALUES '1', 'x') AS t (s)"))) {
        assertThatThrownBy(faulty)
            .isInstanceOf(SQLException.class)
            .hasMessageContainingAll("not a number", "\"x\"");
      }
      assertThatThrownBy(bound::executeUpdate).isInstanceOf(SQLException.class);
      assertThatThrownBy(
              () -> update(connection, "INSERT INTO orders VALUES ('x', 'a', 1), ('y', 'a', 1)"))
          .isInstanceOf(SQLException.class);
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L);
      assertThat(value(connection, "SELECT COUNT(*) FROM load")).isEqualTo(120L);
    }
  }

  @Test
  void aBoundRangeReadsTheStates() throws SQLException {
    try (Connection connection = connect(120);
        PreparedStatement statement = connection.prepareStatement(TOTAL + "ts > ? AND ts <= ?")) {
      for (int minutes : List.of(10, 20)) {
        statement.setTimestamp(1, Timestamp.from(START.plusSeconds(60 * 80)));
        statement.setTimestamp(2, Timestamp.from(START.plusSeconds(60L * (80 + minutes))));
        assertThat(answer(statement.executeQuery()))
            .isEqualTo("STATES [[%d, %d]]", minutes * 3 / 2, minutes);
      }
    }
  }

  @Test
  void aDashboardsRangeByMinuteReadsTheStates() throws SQLException {
    try (Connection connection = connect(120);
        PreparedStatement statement =
            connection.prepareStatement(MINUTES.formatted("ts BETWEEN ? AND ?"))) {
      for (int late : List.of(0, 7)) {
        statement.setTimestamp(1, Timestamp.from(START.plusSeconds(60 * 70 + late)));
        statement.setTimestamp(2, Timestamp.from(START.plusSeconds(60 * 100 + late)));
        assertThat(rows(statement.executeQuery()))
            .isEqualTo(
                IntStream.rangeClosed(late == 0 ? 70 : 71, 100)
                    .mapToObj(
                        minute ->
                            List.of(
                                Timestamp.from(START.plusSeconds(60L * minute)), 1L + minute % 2))
                    .toList());
        assertThat(statement.unwrap(AnswerSource.class).kind()).isEqualTo(AnswerSource.Kind.STATES);
      }
    }
  }

  @Test
  void anAggregateAboveAJoinReadsStates() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + CITIES))
          .contains("SummaryTumblingWindowChain", "Source: plan");
    }
  }

  @Test
  void anSqlAndAPromqlQueryShareOneState() throws SQLException {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    assertThat(plan.nodes())
        .filteredOn(
            node ->
                node.rel() instanceof SummaryTumblingWindowChain
                    && node.queries().stream().anyMatch(name -> name.startsWith("load")))
        .singleElement()
        .satisfies(
            node -> assertThat(node.queries()).containsExactlyInAnyOrder("load", "load_in_sql"));
    try (Connection connection = connect(120)) {
      assertThat(
              answer(
                  connection,
                  "SELECT labels['store'], SUM(val) FROM load WHERE "
                      + HOUR
                      + " GROUP BY labels ORDER BY 1"))
          .isEqualTo("STATES [[a, 30.0], [b, 60.0]]");
      assertThat(
              answer(
                  connection,
                  "SELECT labels['store'], SUM(val) OVER (ORDER BY val)"
                      + " FROM TABLE(promql('abs(sum by (store) (sum_over_time(load[1h])))')) ORDER BY 1"))
          .isEqualTo("STATES [[a, 30.0], [b, 90.0]]");
    }
  }

  @Test
  void eightConnectionsQueryWhileOneInserts() throws Exception {
    int readers = 8;
    int inserts = 200;
    AtomicLong done = new AtomicLong();
    CyclicBarrier start = new CyclicBarrier(readers + 1);
    List<Callable<WeakReference<Object>>> tasks = new ArrayList<>();
    tasks.add(
        () -> {
          try (Connection connection = connect(120);
              PreparedStatement insert =
                  connection.prepareStatement(
                      "INSERT INTO orders VALUES (?, 'a', 1), (?, 'b', 2)")) {
            start.await();
            for (int i = 0; i < inserts; i++) {
              Timestamp time = Timestamp.from(START.plusSeconds(7200 - 17 * i));
              insert.setTimestamp(1, time);
              insert.setTimestamp(2, time);
              insert.executeUpdate();
              done.incrementAndGet();
            }
            return ordersOf(connection);
          } finally {
            done.set(inserts);
          }
        });
    for (int i = 0; i < readers; i++) {
      boolean fromStates = i % 2 == 0;
      tasks.add(
          () -> {
            try (Connection connection = connect(120);
                PreparedStatement total =
                    connection.prepareStatement(TOTAL + (fromStates ? HOUR : "TRUE"))) {
              total.executeQuery();
              start.await();
              for (long before = 0; before < inserts; ) {
                before = done.get();
                List<Object> row = rows(total.executeQuery()).get(0);
                long pairs = (Long) row.get(1) / 2;
                // Whole statements only: every one that had ended, and at most one that had not.
                assertThat(row).containsExactly(3 * pairs, 2 * pairs);
                assertThat(pairs - (fromStates ? 30 : 60))
                    .isBetween(before, Math.min(inserts, done.get() + 1));
              }
              return ordersOf(connection);
            }
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<WeakReference<Object>>> results = threads.invokeAll(tasks);
    threads.shutdown();
    for (Future<WeakReference<Object>> result : results) {
      assertThat(isCollected(result.get())).as("the workload's table is freed").isTrue();
    }
    try (Connection connection = connect(120)) {
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L);
    }
  }

  private static WeakReference<Object> ordersOf(Connection connection) throws SQLException {
    return new WeakReference<>(
        connection
            .unwrap(CalciteConnection.class)
            .getRootSchema()
            .subSchemas()
            .get("workload")
            .tables()
            .get("orders"));
  }

  private static boolean isCollected(WeakReference<Object> reference) {
    for (int i = 0; i < 5 && !reference.refersTo(null); i++) {
      System.gc();
    }
    return reference.refersTo(null);
  }

  @Test
  void anEndlessStatementTimesOutOrIsCancelledAndCanRunAgain() throws Exception {
    String endless =
        "SELECT COUNT(*) FROM orders a, orders b, orders c, orders d, orders e, orders f";
    try (Connection connection = connect(120);
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.executeQuery(endless))
          .isInstanceOf(SQLTimeoutException.class);
      statement.setQueryTimeout(0);
      ExecutorService thread = Executors.newSingleThreadExecutor();
      Future<?> running = thread.submit(() -> statement.executeQuery(endless));
      while (!running.isDone()) {
        statement.cancel();
        Thread.sleep(20);
      }
      thread.shutdown();
      assertThatThrownBy(running::get).hasMessageContaining("cancelled");
      assertThat(answer(statement.executeQuery(SALES)))
          .isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
    }
  }

  @Test
  void theTimeoutCoversRowsThatAreComputedAsTheyAreFetched() throws SQLException {
    String endless =
        "WITH RECURSIVE t (n) AS (SELECT COUNT(*) FROM orders UNION ALL SELECT n + 1 FROM t)"
            + " SELECT n FROM t";
    try (Connection connection = connect(120);
        PreparedStatement computed = connection.prepareStatement(endless);
        PreparedStatement complete = connection.prepareStatement(SALES)) {
      for (PreparedStatement statement : List.of(complete, computed)) {
        // The first execution plans, which may take longer than the timeout.
        statement.executeQuery().close();
        statement.setQueryTimeout(1);
      }
      ResultSet sales = complete.executeQuery();
      ResultSet numbers = computed.executeQuery();
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 500 && numbers.next(); i++) {
                  Thread.sleep(20);
                }
              })
          .isInstanceOf(SQLTimeoutException.class);
      assertThat(answer(sales)).isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
      assertThat(computed.executeQuery().next()).isTrue();
    }
  }

  @Test
  void anotherTimeZoneHoldsInAPlannedPartAndLeavesTheStatesAlone() throws SQLException {
    String url =
        "jdbc:asap:workload=%s;now=2024-01-01T01:00:00Z;timeZone=GMT+01:00".formatted(file);
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThat(answer(connection, SALES)).isEqualTo("TABLES [[a, 30, 30], [b, 60, 30]]");
      assertThat(
              value(
                  connection,
                  "SELECT CAST(CAST(MAX(ts) AS TIMESTAMP WITH LOCAL TIME ZONE) AS VARCHAR) FROM orders"))
          .isEqualTo("2024-01-01 02:00:00 GMT+01:00");
    }
  }
}
