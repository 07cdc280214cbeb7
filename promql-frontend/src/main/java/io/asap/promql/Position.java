package io.asap.promql;

import com.google.common.base.Ascii;
import io.asap.workload.InputException;
import org.antlr.v4.runtime.Token;

/** A place in a query, counted from 1. */
record Position(int line, int column) {
  static final Position START = new Position(1, 1);

  static Position of(Token token) {
    return new Position(token.getLine(), token.getCharPositionInLine() + 1);
  }

  /** Quotes a piece of a query for a message. */
  static String quote(String text) {
    return "'" + Ascii.truncate(text, 60, "...") + "'";
  }

  InputException error(String message) {
    return new InputException(this + ": " + message);
  }

  /** Returns the refusal of something that Prometheus has only behind a flag. */
  InputException flagged(String feature, String flag) {
    return error(feature + " is not supported: it is behind Prometheus's feature flag " + flag);
  }

  @Override
  public String toString() {
    return "line " + line + ", column " + column;
  }
}
