package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;

/** An event table whose rows belong to no series, and may come in any order. */
final class TableSource extends Source {
  private final List<RelDataTypeField> columns;
  private final Class<?>[] classes;
  private final int timeColumn;
  private final String identity;
  private final RowLog rows = new RowLog();

  /** The caller's rows, in time order. They stand in for the log until that is needed. */
  private List<Object[]> lent = List.of();

  TableSource(EventTable table, RelDataType rowType, long latenessMillis) {
    super(table.name(), latenessMillis);
    this.columns = rowType.getFieldList();
    this.classes =
        columns.stream().map(column -> classOf(column.getType())).toArray(Class<?>[]::new);
    this.timeColumn = table.timeColumn();
    this.identity = Identities.ofTable(table, rowType);
  }

  private static Class<?> classOf(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> Boolean.class;
      case TINYINT -> Byte.class;
      case SMALLINT -> Short.class;
      case INTEGER, DATE, TIME -> Integer.class;
      case BIGINT, TIMESTAMP -> Long.class;
      case REAL -> Float.class;
      case FLOAT, DOUBLE -> Double.class;
      case DECIMAL -> BigDecimal.class;
      case CHAR, VARCHAR -> String.class;
      case BINARY, VARBINARY -> ByteString.class;
      default -> Object.class;
    };
  }

  Ingested add(Object[] given) {
    check(given);
    long time = (Long) given[timeColumn];
    Times.check(time);
    if (time <= horizon()) {
      return Ingested.TOO_LATE;
    }
    Object[] row = given.clone();
    taken(time, time);
    if (isPulled() && time > raw.horizon()) {
      log().add(time, row);
    } else {
      dropped(time);
    }
    scans().row(time, row);
    return Ingested.TAKEN;
  }

  /** See {@link PlanRuntime#lendRows}. */
  boolean lend(List<Object[]> given) {
    boolean isFresh = lastTime() == Times.NEVER && eventTime() == Times.NEVER;
    // A check of the evidence must see each row arrive.
    if (!isFresh || !isPulled() || hasChains() || !scans().isEmpty()) {
      return false;
    }
    if (!given.isEmpty()) {
      lent = given;
      taken(timeOf(given.get(0)), timeOf(given.get(given.size() - 1)));
    }
    return true;
  }

  private long timeOf(Object[] row) {
    return (Long) row[timeColumn];
  }

  private RowLog log() {
    if (!lent.isEmpty()) {
      lent.forEach(row -> rows.add(timeOf(row), row));
      lent = List.of();
    }
    return rows;
  }

  /** Checks a whole row first, so that no state takes a row which another would fail on. */
  void check(Object[] row) {
    if (row.length != classes.length) {
      throw new InputException(
          "a row of %s has %d values; give %d".formatted(name, row.length, classes.length));
    }
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (value == null
          ? i == timeColumn || !columns.get(i).getType().isNullable()
          : !classes[i].isInstance(value)) {
        throw new InputException(
            "%s.%s is %s; give a %s"
                .formatted(
                    name,
                    columns.get(i).getName(),
                    value == null
                        ? "NULL"
                        : "the " + value.getClass().getSimpleName() + " " + value,
                    classes[i].getSimpleName()));
      }
    }
  }

  @Override
  void read(Interval interval, StreamSink sink) {
    RowSink untimed = lent.isEmpty() ? null : sink.untimed();
    if (untimed == null) {
      log().read(interval, sink);
    } else {
      RowBatch.send(lentAfter(interval.start()), lentAfter(interval.end()), lent::get, untimed);
    }
  }

  private int lentAfter(long time) {
    return SortedTimes.after(time, lent.size(), position -> timeOf(lent.get(position)));
  }

  @Override
  void sweep() {
    if (firstTime() <= raw.horizon()) {
      dropped(Math.min(lastTime(), raw.horizon()));
    }
    log().dropThrough(raw.horizon());
  }

  @Override
  String identity() {
    return identity;
  }

  @Override
  void write(Encoder out) {
    super.write(out);
    log().write(Times.NEVER, out);
  }

  @Override
  void restore(Decoder in) {
    super.restore(in);
    log().restore(in);
  }

  @Override
  long bytes() {
    return rows.bytes();
  }
}
