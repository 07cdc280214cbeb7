package io.asap.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.DelegatingConnection;

/** The connections to a database. A thread can have all its reads see one state of a PostgreSQL. */
final class Pool extends BasicDataSource {
  private final Map<Thread, Connection> snapshots = new ConcurrentHashMap<>();

  @Override
  public Connection getConnection() throws SQLException {
    Connection snapshot = snapshots.get(Thread.currentThread());
    if (snapshot == null) {
      return super.getConnection();
    }
    return new DelegatingConnection<>(snapshot) {
      @Override
      public void close() {}
    };
  }

  boolean isInSnapshot() {
    return snapshots.containsKey(Thread.currentThread());
  }

  /** Does some work, during which this thread sees no change. Other databases promise no such. */
  <T> T inSnapshot(Supplier<T> work) throws SQLException {
    if (isInSnapshot() || !DatabaseUrl.isPostgresql(getUrl())) {
      return work.get();
    }
    // When the pool gets the connection back, it ends the transaction.
    try (Connection connection = getConnection()) {
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      }
      snapshots.put(Thread.currentThread(), connection);
      return work.get();
    } finally {
      snapshots.remove(Thread.currentThread());
    }
  }
}
