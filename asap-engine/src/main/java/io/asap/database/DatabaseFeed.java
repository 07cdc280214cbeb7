package io.asap.database;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Read;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Brings a stream's rows into a running plan. A fetch starts the lateness before the latest
 * evaluation so far, and the rows that both return are added once.
 */
public final class DatabaseFeed {
  private final DatabaseStream stream;
  private final Plan plan;

  /** The times of which the runtime was given every row. */
  private Interval fed = new Interval(Long.MIN_VALUE, Long.MIN_VALUE / 2);

  /** No row up to this time will be committed any more, even if a window reaches beyond it. */
  private long settled = Long.MIN_VALUE;

  /** The rows that the next fetch returns again. */
  private Multiset<List<Object>> recent = HashMultiset.create();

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

  /** Returns the time of the newest row that was fetched. */
  public long newest() {
    return newest;
  }

  /**
   * Adds the rows that the plan's queries read at a time.
   *
   * @param checkpoint is run for each row, and may throw to give up the runtime
   * @return false if a row that was added before has been changed or deleted. States cannot take a
   *     row back, so the runtime is then of no use.
   */
  public boolean pull(PlanRuntime runtime, long time, Runnable checkpoint) {
    Optional<Interval> needed = needed(time);
    if (needed.isEmpty()) {
      return true;
    }
    long lateness = Math.min(plan.deployment().latenessMillis(), Span.FOREVER);
    long end = Math.max(fed.end(), Math.max(time, needed.get().end()));
    boolean continues = needed.get().start() <= fed.end();
    long start = continues ? Math.max(fed.start(), settled) : needed.get().start();
    settled = Math.max(settled, time - lateness);
    Multiset<List<Object>> expected = continues ? recent : HashMultiset.create();
    fed = new Interval(continues ? fed.start() : start, end);
    recent = HashMultiset.create();
    stream.read(
        new Interval(start, end),
        row -> {
          checkpoint.run();
          long at = (Long) row[stream.timeColumn()];
          List<Object> values = Arrays.asList(row);
          if (!expected.remove(values) && runtime.addRow(name(), row).tooLate() > 0) {
            fed = new Interval(Math.max(fed.start(), at), end);
          }
          if (at > settled) {
            recent.add(values);
          }
          newest = Math.max(newest, at);
        });
    recent.removeIf(row -> (Long) row.get(stream.timeColumn()) <= fed.start());
    return expected.isEmpty();
  }

  private Optional<Interval> needed(long time) {
    return plan.queries().stream()
        .map(PlannedQuery::query)
        .flatMap(
            query -> Read.of(query.rel(), time - query.schedule().historyMillis(), time).stream())
        .filter(read -> read.table().name().equals(name()))
        .map(Read::times)
        .reduce(Interval::hull);
  }
}
