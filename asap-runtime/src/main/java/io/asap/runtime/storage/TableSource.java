package io.asap.runtime.storage;

import static java.util.Objects.requireNonNull;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Ingested;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.time.Interval;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.jspecify.annotations.Nullable;

/** An event table whose rows belong to no series, and may come in any order. */
public final class TableSource extends Source {
  private static final int MOST_SHARED_BATCHES = 256;

  private final List<RelDataTypeField> columns;
  private final Class<?>[] classes;
  private final int timeColumn;
  private final String identity;
  private final RowLog rows = new RowLog();

  private @Nullable RowArchive archive;

  /** Counts the rows that came at times which a reader had taken as settled. */
  private long version;

  private long watchedThrough = TimeLimits.NEVER;

  /**
   * How far behind the newest row nothing is taken as settled. It is twice as late as such a row
   * has come, but at most the lateness.
   */
  private volatile long unsettledMillis;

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
    if (time <= watchedThrough) {
      version++;
      long late = lastTime() - time;
      if (late < latenessMillis) {
        unsettledMillis = Math.min(latenessMillis, Math.max(unsettledMillis, 2 * late + 1));
      }
    }
    if (time <= horizon() || isGuarded(time)) {
      return Ingested.TOO_LATE;
    }
    Object[] row = given.clone();
    taken(time, time);
    if (isPulled() && time > rawHorizon()) {
      rows.add(time, row);
    } else {
      dropped(time);
    }
    scans().row(time, row);
    return Ingested.TAKEN;
  }

  /** Holds raw rows for the edges of ranges, unless it is given an archive to read those from. */
  public void retainForEdges(long millis) {
    raw.holdAlso(Math.max(raw.alsoMillis(), TimeLimits.plus(millis, latenessMillis)));
  }

  /** Reads the rows that it does not hold from an archive. It must come before the first row. */
  public void readFrom(RowArchive archive) {
    this.archive = archive;
    raw.holdAlso(0);
  }

  public boolean hasArchive() {
    return archive != null;
  }

  /** Returns the times at which its archive gains a row seldom, and then only by {@link #add}. */
  public Interval settled() {
    RowArchive stored = requireNonNull(archive);
    return new Interval(
        stored.given().start(),
        Math.max(
            TimeLimits.NEVER, Math.min(stored.settledThrough(), lastTime() - unsettledMillis)));
  }

  /** Returns a number that from now on changes whenever a row up to a time is added. */
  public synchronized long versionThrough(long time) {
    watchedThrough = Math.max(watchedThrough, time);
    return version;
  }

  /** Returns whether it does more with arriving rows than hold them, such as to check evidence. */
  public boolean needsArrivals() {
    return hasChains() || !scans().isEmpty();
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
    rows.read(interval, sink);
  }

  /**
   * Hands on the rows of an interval. Those of an edge that are no longer held come from the
   * archive.
   */
  public void read(
      Interval wanted, boolean isEdge, ExecutionContext context, Consumer<Batch> sink) {
    RowArchive stored = archive;
    Interval given = stored == null ? wanted : stored.given();
    long through = Math.max(wanted.start(), Math.min(wanted.end(), given.end()));
    long after = wanted.start();
    List<Object[]> held;
    synchronized (this) {
      if (stored != null && isEdge) {
        after = Math.min(through, Math.max(after, Math.max(given.start(), rawHorizon())));
      }
      context.snapshot().checkUnchanged(name, wanted.end());
      checkHeld(new Interval(after, through), rawHorizon());
      held = rows.rows(new Interval(after, through));
    }
    context.reads().read(wanted.start(), wanted.end());
    readArchive(new Interval(wanted.start(), after), context, sink);
    RowBatcher.send(held, sink);
    readArchive(new Interval(through, wanted.end()), context, sink);
  }

  /** The states of one execution mostly have the same edges, so a short stretch is read once. */
  @SuppressWarnings("unchecked") // Only this method puts a value under such a key.
  private void readArchive(Interval interval, ExecutionContext context, Consumer<Batch> sink) {
    if (interval.isEmpty()) {
      return;
    }
    List<Object> key = List.of(this, interval);
    if (context.shared().get(key) instanceof List<?> known) {
      ((List<Batch>) known).forEach(sink);
      return;
    }
    List<Batch> batches = new ArrayList<>();
    requireNonNull(archive)
        .read(
            interval,
            context,
            batch -> {
              if (batches.size() < MOST_SHARED_BATCHES) {
                batches.add(batch);
              }
              sink.accept(batch);
            });
    if (batches.size() < MOST_SHARED_BATCHES) {
      context.shared().put(key, batches);
    }
  }

  @Override
  public synchronized void sweep() {
    if (firstTime() <= rawHorizon()) {
      dropped(Math.min(lastTime(), rawHorizon()));
    }
    rows.dropThrough(rawHorizon());
  }

  @Override
  public String identity() {
    return identity;
  }

  @Override
  public synchronized Consumer<Encoder> capture() {
    return super.capture().andThen(rows.capture(TimeLimits.NEVER));
  }

  @Override
  public void restore(Decoder in) {
    super.restore(in);
    version++;
    rows.restore(in);
  }

  public synchronized long bytes() {
    return rows.bytes();
  }
}
