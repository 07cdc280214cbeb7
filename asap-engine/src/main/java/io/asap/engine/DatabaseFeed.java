package io.asap.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.database.Cursors;
import io.asap.database.DatabaseStream;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.TableRead;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.storage.RowArchive;
import io.asap.time.Interval;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;

/**
 * Brings a stream's rows into a running plan. A fetch returns again all the rows that may have
 * changed since the last, and those that both return are added once.
 */
public final class DatabaseFeed implements RowArchive {
  private static final int ROWS_PER_ADVANCE = 10_000;
  private static final long HOUR_MILLIS = 3_600_000;

  private final DatabaseStream stream;
  private final Plan plan;

  /** The times of which the runtime was given every row. */
  private Interval fed = new Interval(Long.MIN_VALUE, Long.MIN_VALUE / 2);

  /** No row up to this time will change any more, even if a window reaches beyond it. */
  private long settled = Long.MIN_VALUE;

  /** The rows that the next fetch returns again. */
  private Multiset<List<Object>> recent = HashMultiset.create();

  /** How many of the settled rows after {@link #countedAfter} were fetched, by their hour's end. */
  private final NavigableMap<Long, Long> settledRows = new TreeMap<>();

  private long countedAfter = Long.MIN_VALUE;
  private long fetched;
  private long newest = Long.MIN_VALUE;

  public DatabaseFeed(DatabaseStream stream, Plan plan) {
    this.stream = stream;
    this.plan = plan;
  }

  public String name() {
    return stream.name();
  }

  /** Returns whether the runtime was given every row of an interval. */
  public boolean covers(Interval interval) {
    return fed.start() <= interval.start() && interval.end() <= fed.end();
  }

  @Override
  public Interval given() {
    return fed;
  }

  @Override
  public long settledThrough() {
    return Math.min(settled, fed.end());
  }

  @Override
  public void read(Interval interval, DataContext data, Consumer<Batch> sink) {
    RowBatcher rows = new RowBatcher(sink);
    stream.read(interval, Cursors.of(data), rows);
    rows.flush();
  }

  /** Returns the time of the newest row that was fetched. */
  public long newest() {
    return newest;
  }

  /**
   * Adds the rows that the plan's queries read at a time.
   *
   * @return false if a row has been changed or deleted. States cannot take a row back, so the
   *     runtime is then of no use.
   */
  public boolean pull(PlanRuntime runtime, long time, Cursors cursors) {
    Optional<Interval> needed = needed(time);
    if (needed.isEmpty()) {
      return true;
    }
    long end = Math.max(fed.end(), Math.max(time, needed.get().end()));
    if (needed.get().start() > fed.end()) {
      fed = new Interval(needed.get().start(), needed.get().start());
      recent.clear();
    } else if (needed.get().start() > Math.max(fed.start(), settled)) {
      // Rows that have left every window before they settled are watched no longer.
      fed = new Interval(needed.get().start(), fed.end());
    }
    long start = Math.max(fed.start(), settled);
    if (start > settled) {
      settledRows.clear();
      countedAfter = start;
    }
    long held = needed.get().start() - plan.deployment().latenessMillis();
    if (countedAfter < held && held < needed.get().end()) {
      countedAfter = Math.max(countedAfter, held - Math.floorMod(held, HOUR_MILLIS));
      settledRows.headMap(countedAfter, true).clear();
    }
    Multiset<List<Object>> expected = recent;
    expected.elementSet().removeIf(row -> (Long) row.get(stream.timeColumn()) <= start);
    settled = Math.max(settled, settledAt(time));
    fed = new Interval(fed.start(), end);
    recent = HashMultiset.create();
    stream.read(
        new Interval(start, end),
        cursors,
        row -> {
          long at = (Long) row[stream.timeColumn()];
          List<Object> values = Arrays.asList(row);
          if (!expected.remove(values) && runtime.addRow(name(), row).tooLate() > 0) {
            fed = new Interval(Math.max(fed.start(), at), end);
          }
          if (at > settled) {
            recent.add(values);
          } else if (at > countedAfter) {
            settledRows.merge(at + Math.floorMod(-at, HOUR_MILLIS), 1L, Long::sum);
          }
          newest = Math.max(newest, at);
          // Until event time moves, the runtime holds every raw row.
          if (++fetched % ROWS_PER_ADVANCE == 0) {
            runtime.advanceTo(Math.min(newest, time));
          }
        });
    return expected.isEmpty();
  }

  /**
   * Returns the time up to which no row changes after an evaluation, even one ahead of the clock.
   */
  private long settledAt(long time) {
    if (stream.isInSnapshot()) {
      return time;
    }
    long now = Math.min(time, System.currentTimeMillis());
    return stream.settlesAfter(plan.evidence()).map(millis -> now - millis).orElse(Long.MIN_VALUE);
  }

  private Optional<Interval> needed(long time) {
    return plan.queries().stream()
        .map(PlannedQuery::query)
        .flatMap(
            query ->
                TableRead.of(query.rel(), time - query.schedule().historyMillis(), time).stream())
        .filter(read -> read.table().name().equals(name()))
        .map(TableRead::times)
        .reduce(Interval::hull);
  }

  /** Writes how far it has come, for the feed of a runtime that is restored to this moment. */
  public void write(Encoder out) {
    List.of(fed.start(), fed.end(), settled, newest, countedAfter).forEach(out::writeLong);
    out.writeEach(
        settledRows.entrySet(),
        hour -> List.of(hour.getKey(), hour.getValue()).forEach(out::writeLong));
    out.writeEach(recent, out::writeValues);
  }

  /** Goes on from there, and returns whether the database has as many settled rows as it had. */
  public boolean restore(Decoder in) {
    fed = new Interval(in.readLong(), in.readLong());
    settled = in.readLong();
    newest = in.readLong();
    countedAfter = in.readLong();
    in.readEach(() -> settledRows.put(in.readLong(), in.readLong()));
    in.readEach(() -> recent.add(Arrays.asList(in.readRow())));
    return settled <= countedAfter
        || stream.count(new Interval(countedAfter, settled), new Cursors())
            == settledRows.values().stream().mapToLong(rows -> rows).sum();
  }
}
