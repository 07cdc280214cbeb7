package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.calcite.jdbc.CalciteConnection;
import org.junit.jupiter.api.Test;

/** Connections that work at once, and statements that are stopped. */
class ConcurrencyTest extends ShopFixture {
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
      assertThat(value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo(120L + 2L * inserts);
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
}
