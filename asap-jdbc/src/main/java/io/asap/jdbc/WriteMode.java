package io.asap.jdbc;

import java.sql.SQLException;

/**
 * Whether a connection may write. A write cannot be rolled back, so it needs auto-commit. Without
 * that a connection still reads, as many tools want, and its transactions have nothing to undo.
 */
final class WriteMode {
  private volatile boolean readOnly;
  private volatile boolean autoCommit = true;

  void setReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
  }

  void setAutoCommit(boolean autoCommit) {
    this.autoCommit = autoCommit;
  }

  /** Throws unless a write is allowed. */
  void checkWrite() {
    if (readOnly) {
      throw new Refused("the connection is read-only; call setReadOnly(false) to write", "25006");
    }
    if (!autoCommit) {
      throw new Refused(
          "a write cannot be rolled back, so it needs auto-commit; call setAutoCommit(true)",
          "0A000");
    }
  }

  /** Commits or rolls back. */
  void endTransaction() throws SQLException {
    if (autoCommit) {
      throw new SQLException(
          "the connection is in auto-commit mode, in which each statement was committed as it ended",
          "25000");
    }
  }

  /** Carries a refusal through Calcite, which has no checked exceptions. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    final String state;

    private Refused(String message, String state) {
      super(message);
      this.state = state;
    }
  }
}
