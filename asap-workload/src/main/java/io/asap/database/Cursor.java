package io.asap.database;

import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** One run of a query. Its rows are fetched in parts, and another thread can cancel it. */
final class Cursor implements Enumerator<Object[]> {
  private static final int FETCH_SIZE = 10_000;
  private static final long CANCEL_AGAIN_MILLIS = 200;

  private final DatabaseQuery query;
  private final Cursors cursors;
  private @Nullable Connection connection;
  private @Nullable PreparedStatement statement;
  private @Nullable ResultRows result;
  private boolean ownsTransaction;
  private Object[] row = {};
  private volatile boolean closed;
  private volatile boolean waiting;

  Cursor(DatabaseQuery query, Cursors cursors) {
    this.query = query;
    this.cursors = cursors;
  }

  @Override
  public boolean moveNext() {
    boolean goesOn = false;
    waiting = true;
    try {
      cursors.checkpoint();
      if (closed) {
        return false;
      }
      if (query.changesRows()) {
        row = new Object[] {(long) prepare().executeUpdate()};
        return true;
      }
      if (result == null) {
        result = new ResultRows(prepare().executeQuery(), query.columns(), query.zone());
      }
      goesOn = result.next();
      if (goesOn) {
        row = result.row();
      }
      return goesOn;
    } catch (SQLException e) {
      cursors.checkpoint();
      throw new InputException(
          "cannot %s %s: %s; check the database"
              .formatted(query.changesRows() ? "change" : "read", query.subject(), e.getMessage()),
          e);
    } finally {
      waiting = false;
      if (!goesOn) {
        close();
      }
    }
  }

  private synchronized PreparedStatement prepare() throws SQLException {
    cursors.add(this);
    cursors.checkpoint();
    Connection opened = query.source().getConnection();
    connection = opened;
    // PostgreSQL sends a result in parts only within a transaction.
    if (!query.changesRows() && opened.isWrapperFor(PGConnection.class) && opened.getAutoCommit()) {
      opened.setAutoCommit(false);
      ownsTransaction = true;
      // A model's sessions have the JVM's zone.
      if (!(query.source() instanceof Pool) && query.zone().equals(ZoneOffset.UTC)) {
        try (Statement setting = opened.createStatement()) {
          setting.execute("SET LOCAL TIME ZONE 'UTC'");
        }
      }
    }
    PreparedStatement prepared = opened.prepareStatement(query.sql());
    statement = prepared;
    prepared.setFetchSize(FETCH_SIZE);
    for (int i = 0; i < query.parameters().size(); i++) {
      prepared.setObject(i + 1, query.parameters().get(i));
    }
    return prepared;
  }

  @Override
  public Object[] current() {
    return row;
  }

  @Override
  public void reset() {
    throw new UnsupportedOperationException("a database's rows are read once");
  }

  /**
   * Interrupts a wait for the database. A request that overtakes its query is lost, so it repeats.
   */
  synchronized void cancel() {
    if (closed || !waiting || connection == null || statement == null) {
      return;
    }
    try {
      // PostgreSQL's Statement.cancel does nothing while a later part of the rows is fetched.
      if (connection.isWrapperFor(PGConnection.class)) {
        connection.unwrap(PGConnection.class).cancelQuery();
      } else {
        statement.cancel();
      }
      CompletableFuture.delayedExecutor(CANCEL_AGAIN_MILLIS, TimeUnit.MILLISECONDS)
          .execute(this::cancel);
    } catch (SQLException e) {
      // The query then stops at its next row.
    }
  }

  @Override
  public void close() {
    // Not held while closing, which may wait for a fetch that only a cancellation ends.
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    cursors.remove(this);
    try (Connection used = connection) {
      if (statement != null) {
        statement.close();
      }
      if (used != null && ownsTransaction) {
        used.rollback();
        used.setAutoCommit(true);
      }
    } catch (SQLException e) {
      // The connection is broken, and its pool drops it. No row depends on that.
    }
  }
}
