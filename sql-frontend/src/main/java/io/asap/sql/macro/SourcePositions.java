package io.asap.sql.macro;

import io.asap.workload.InputException;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Names places in a statement's text. */
public final class SourcePositions {
  private SourcePositions() {}

  /** Returns a fault at a place. */
  public static InputException at(SqlParserPos pos, String message) {
    return new InputException(place(pos) + ": " + message);
  }

  public static String place(SqlParserPos pos) {
    return "line " + pos.getLineNum() + ", column " + pos.getColumnNum();
  }
}
