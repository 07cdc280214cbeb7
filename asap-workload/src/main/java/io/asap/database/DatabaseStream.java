package io.asap.database;

import com.google.common.base.Suppliers;
import com.google.common.collect.Range;
import io.asap.accuracy.Evidence;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.ArchivedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeName;

/** The rows of a database's table that have a time in one of its columns. */
public final class DatabaseStream extends AbstractTable implements ArchivedTable {
  /** To fetch and convert a row. */
  private static final double NANOS_PER_ROW = 1000;

  private static final Interval FINITE =
      new Interval(ResultRows.millis(ResultRows.LEAST), ResultRows.millis(ResultRows.GREATEST) - 1);

  private final String name;
  private final DatabaseTable table;
  private final int timeColumn;

  /** Asked for once, because without an index the database reads the whole table for it. */
  private final Supplier<Optional<Range<Long>>> extent =
      Suppliers.memoize(() -> times(FINITE, new Cursors()));

  DatabaseStream(String name, DatabaseTable table, int timeColumn) {
    this.name = name;
    this.table = table;
    this.timeColumn = timeColumn;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int timeColumn() {
    return timeColumn;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return table.getRowType(types);
  }

  /** Returns how long after its time a row may still change, if that is declared. */
  public Optional<Long> settlesAfter(Evidence evidence) {
    return evidence.get(table.name(), Evidence.Fact.SETTLES_AFTER).map(Double::longValue);
  }

  @Override
  public double nanosPerRow() {
    return NANOS_PER_ROW;
  }

  public boolean isInSnapshot() {
    return table.isInSnapshot();
  }

  /** Fetches the rows of an interval. Digits finer than a millisecond are cut. */
  public void read(Interval interval, Cursors cursors, Consumer<Object[]> rows) {
    List<Long> times = new ArrayList<>();
    table.read(where(interval, times), times, cursors, rows);
  }

  public long count(Interval interval, Cursors cursors) {
    List<Long> times = new ArrayList<>();
    List<Object[]> rows = new ArrayList<>();
    RelDataType type = new BasicSqlType(RelDataTypeSystem.DEFAULT, SqlTypeName.BIGINT);
    table
        .query("COUNT(*)", where(interval, times), times, List.of(type))
        .forEachRow(cursors, rows::add);
    return (Long) rows.get(0)[0];
  }

  public boolean hasRowsAfter(long time, Cursors cursors) {
    return times(new Interval(time, Span.FOREVER), cursors).isPresent();
  }

  Optional<Range<Long>> times() {
    return extent.get();
  }

  private Optional<Range<Long>> times(Interval interval, Cursors cursors) {
    List<Long> times = new ArrayList<>();
    List<Object[]> rows = new ArrayList<>();
    RelDataType type = new BasicSqlType(RelDataTypeSystem.DEFAULT, SqlTypeName.TIMESTAMP);
    table
        .query(
            "MIN(%1$s), MAX(%1$s)".formatted(table.quoted(timeColumn)),
            where(interval, times),
            times,
            List.of(type, type))
        .forEachRow(cursors, rows::add);
    return rows.get(0)[0] instanceof Long first && rows.get(0)[1] instanceof Long last
        ? Optional.of(Range.closed(first, last))
        : Optional.empty();
  }

  /** Returns the clause for an interval, and adds its parameters to a list. */
  private String where(Interval interval, List<Long> times) {
    String column = table.quoted(timeColumn);
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").add(column + " IS NOT NULL");
    if (interval.start() > -Span.FOREVER / 2) {
      where.add(column + " >= ?");
      times.add(interval.start() + 1);
    }
    if (interval.end() < Span.FOREVER / 2) {
      where.add(column + " < ?");
      times.add(interval.end() + 1);
    }
    return where.toString();
  }
}
