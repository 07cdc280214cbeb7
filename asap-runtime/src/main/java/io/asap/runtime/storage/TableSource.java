package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Ingested;
import io.asap.runtime.batch.TimeLimits;
import io.asap.time.Interval;
import io.asap.time.SortedTimes;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;

/** An event table whose rows belong to no series, and may come in any order. */
public final class TableSource extends Source {
  private final List<RelDataTypeField> columns;
  private final Class<?>[] classes;
  private final int timeColumn;
  private final String identity;
  private final RowLog rows = new RowLog();

  /** The caller's rows, in time order. They stand in for the log until that is needed. */
  private List<Object[]> lent = List.of();

  public TableSource(EventTable table, RelDataType rowType, long latenessMillis, EventClock clock) {
    super(table.name(), latenessMillis, clock);
    this.columns = rowType.getFieldList();
    this.classes =
        columns.stream().map(column -> classOf(column.getType())).toArray(Class<?>[]::new);
    this.timeColumn = table.timeColumn();
    this.identity = identityOf(table, rowType);
  }

  public static String identityOf(EventTable table, RelDataType rowType) {
    List<String> types =
        rowType.getFieldList().stream().map(field -> field.getType().getFullTypeString()).toList();
    return "table " + List.of(table.name(), table.timeColumn(), types);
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

  public synchronized Ingested add(Object[] given) {
    check(given);
    long time = (Long) given[timeColumn];
    TimeLimits.check(time);
    if (time <= horizon() || isGuarded(time)) {
      return Ingested.TOO_LATE;
    }
    Object[] row = given.clone();
    taken(time, time);
    if (isPulled() && time > rawHorizon()) {
      log().add(time, row);
    } else {
      dropped(time);
    }
    scans().row(time, row);
    return Ingested.TAKEN;
  }

  /**
   * Takes rows in time order without copying them, unless it does more with rows than hold them.
   */
  public synchronized boolean lend(List<Object[]> given) {
    boolean isFresh = lastTime() == TimeLimits.NEVER && clock.eventTime() == TimeLimits.NEVER;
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
  public void check(Object[] row) {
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
  public void read(Interval interval, StreamSink sink) {
    log().read(interval, sink);
  }

  /** Returns the rows of an interval, in a list that does not change. */
  public synchronized List<Object[]> rows(Interval interval) {
    checkHeld(interval, rawHorizon());
    int from = lentAfter(interval.start());
    return lent.isEmpty()
        ? rows.rows(interval)
        : lent.subList(from, Math.max(from, lentAfter(interval.end())));
  }

  private int lentAfter(long time) {
    return SortedTimes.after(time, lent.size(), position -> timeOf(lent.get(position)));
  }

  @Override
  public synchronized void sweep() {
    if (firstTime() <= rawHorizon()) {
      dropped(Math.min(lastTime(), rawHorizon()));
    }
    log().dropThrough(rawHorizon());
  }

  @Override
  public String identity() {
    return identity;
  }

  @Override
  public synchronized Consumer<Encoder> capture() {
    return super.capture().andThen(log().capture(TimeLimits.NEVER));
  }

  @Override
  public void restore(Decoder in) {
    super.restore(in);
    log().restore(in);
  }

  public synchronized long bytes() {
    return rows.bytes();
  }
}
