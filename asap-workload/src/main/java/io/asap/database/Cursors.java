package io.asap.database;

import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.DataContext;

/** The queries that one execution has open in databases. Any thread may cancel or close them. */
public final class Cursors implements AutoCloseable {
  /** The name under which a data context has them. */
  public static final String VARIABLE = "asap.cursors";

  private final Set<Cursor> open = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  public static Cursors of(DataContext data) {
    return data.get(VARIABLE) instanceof Cursors cursors ? cursors : new Cursors();
  }

  /** Stops the queries in their databases, and refuses new ones. */
  public void cancel() {
    cancelled = true;
    open.forEach(Cursor::cancel);
  }

  void checkpoint() {
    if (cancelled) {
      throw new CancellationException();
    }
  }

  void add(Cursor cursor) {
    open.add(cursor);
  }

  void remove(Cursor cursor) {
    open.remove(cursor);
  }

  /** Closes those that were not read to their end, each of which holds a transaction open. */
  @Override
  public void close() {
    for (Cursor cursor : open) {
      cursor.cancel();
      cursor.close();
    }
  }
}
