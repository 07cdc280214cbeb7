package io.asap.data;

import static java.util.Objects.requireNonNull;

import io.asap.workload.EventTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stored table with event time. Its rows are in time order, and otherwise in the files' order.
 */
public final class StoredEventTable extends StoredTable implements EventTable {
  private final int timeColumn;

  StoredEventTable(
      String name, Map<String, ColumnType> columns, List<@Nullable Object[]> rows, int timeColumn) {
    super(name, columns, rows);
    this.timeColumn = timeColumn;
  }

  @Override
  public int timeColumn() {
    return timeColumn;
  }

  /** Returns the event time of a row. */
  public long timeOf(int row) {
    return (Long) requireNonNull(rows().get(row)[timeColumn]);
  }

  @Override
  boolean isNullable(int column) {
    return column != timeColumn;
  }
}
