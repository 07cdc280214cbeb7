package io.asap.accuracy;

/**
 * What can be proved of the rows that went into some states.
 *
 * @param rows has the states' keys as its first columns, and then their arguments
 */
public record Summarized(Evidence evidence, RowFacts rows, int keyCount) {
  public ColumnFacts argument(int index) {
    return rows.column(keyCount + index);
  }
}
