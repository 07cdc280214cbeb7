package io.asap.jdbc;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.data.StoredEventTable;
import io.asap.engine.FileArchive;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.TableRead;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.time.Duration;
import java.util.List;

/**
 * Gives a running plan the rows of a workload's table as statements reach their times. Rows that
 * are too old for the plan, or still ahead of the clock, stay in the table. Not thread-safe.
 */
final class TableFeed {
  /** Keeps a time within the calendar's range. */
  private static final long MOST_LATENESS = Duration.ofDays(36_500).toMillis();

  private final StoredEventTable table;
  private final Plan plan;

  /** The times of which the runtime was given every row. */
  private Interval given = new Interval(Long.MIN_VALUE, Long.MIN_VALUE);

  /** Some times, and the sum of the hashes of the rows that the table has there. */
  private Interval hashed = given;

  private long hash;

  TableFeed(StoredEventTable table, Plan plan, PlanRuntime runtime) {
    this.table = table;
    this.plan = plan;
    runtime.readFrom(table.name(), new FileArchive(table.blocks()::snapshot, () -> given));
  }

  long newest() {
    return table.blocks().snapshot().newest();
  }

  boolean covers(Interval times) {
    return given.start() <= times.start();
  }

  /** Adds the rows up to a time, once the runtime's event time has moved. */
  void pull(PlanRuntime runtime, long eventTime, long through, Runnable checkpoint) {
    if (through <= given.end()) {
      return;
    }
    long from = given.end();
    // After a short step, all of the new rows are needed.
    long oldest =
        from >= eventTime - Math.min(MOST_LATENESS, plan.deployment().latenessMillis())
            ? from
            : Math.min(through, oldestRead(eventTime));
    given = new Interval(oldest > from ? oldest : given.start(), through);
    for (List<Object[]> rows :
        table.blocks().snapshot().read(new Interval(Math.max(from, oldest), through), false)) {
      checkpoint.run();
      rows.forEach(row -> add(runtime, row));
      // Else the runtime would note the time of each old row until the last is there.
      runtime.commit();
    }
  }

  /** Adds a row of the table, unless its time is yet to come. */
  void add(PlanRuntime runtime, Object[] row) {
    long time = table.timeOf(row);
    hash += hashed.contains(time) ? hashOf(row) : 0;
    if (given.contains(time) && runtime.addRow(table.name(), row).tooLate() > 0) {
      given = new Interval(time, given.end());
    }
  }

  /** Returns the latest time that no query of the plan reads, even if it is asked a little late. */
  private long oldestRead(long eventTime) {
    long time = eventTime - Math.min(MOST_LATENESS, plan.deployment().latenessMillis());
    return plan.queries().stream()
        .map(PlannedQuery::query)
        .flatMap(
            query ->
                TableRead.of(query.rel(), time - query.schedule().historyMillis(), time).stream())
        .filter(read -> read.table().name().equals(table.name()))
        .mapToLong(read -> read.times().start())
        .reduce(time - Math.min(Span.FOREVER, plan.deployment().rawRetentionMillis()), Math::min);
  }

  /** Writes how far it has come, for the feed of a runtime that is restored to this moment. */
  void write(Encoder out) {
    List.of(given.start(), given.end(), hashOfGiven()).forEach(out::writeLong);
  }

  /** Goes on from what a feed wrote, and returns whether the table still has just those rows. */
  boolean restore(Decoder in) {
    given = new Interval(in.readLong(), in.readLong());
    return in.readLong() == hashOfGiven();
  }

  private long hashOfGiven() {
    if (hashed.start() != given.start()) {
      hashed = new Interval(given.start(), given.start());
      hash = 0;
    }
    for (List<Object[]> rows :
        table.blocks().snapshot().read(new Interval(hashed.end(), given.end()), false)) {
      hash += rows.stream().mapToLong(TableFeed::hashOf).sum();
    }
    hashed = given;
    return hash;
  }

  private static long hashOf(Object[] row) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (Object value : row) {
      if (value instanceof Double number) {
        hasher.putInt(-1).putDouble(number);
      } else if (value instanceof Long || value instanceof Integer) {
        hasher.putInt(-2).putLong(((Number) value).longValue());
      } else if (value == null) {
        hasher.putInt(-3);
      } else {
        String text = value.toString();
        hasher.putInt(text.length()).putUnencodedChars(text);
      }
    }
    return hasher.hash().asLong();
  }
}
