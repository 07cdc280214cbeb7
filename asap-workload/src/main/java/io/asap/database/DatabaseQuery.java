package io.asap.database;

import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A statement for a database.
 *
 * @param subject what it reads or changes, for errors
 * @param parameters as JDBC takes them
 * @param columns the types of the rows. A statement that changes rows has one row, their count.
 * @param zone in which a time with a zone is shown
 */
record DatabaseQuery(
    DataSource source,
    String subject,
    String sql,
    List<? extends @Nullable Object> parameters,
    List<RelDataType> columns,
    ZoneId zone,
    boolean changesRows) {

  /** Returns the rows in Calcite's internal form. Each pass over them runs the statement. */
  Enumerable<Object[]> rows(Cursors cursors) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<Object[]> enumerator() {
        return new Cursor(DatabaseQuery.this, cursors);
      }
    };
  }

  void forEachRow(Cursors cursors, Consumer<Object[]> rows) {
    try (Cursor cursor = new Cursor(this, cursors)) {
      while (cursor.moveNext()) {
        rows.accept(cursor.current());
      }
    }
  }
}
