package io.asap.jdbc;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import io.asap.database.Cursors;
import io.asap.engine.DatabaseFeed;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.plan.Plan;
import io.asap.plan.TableRead;
import io.asap.runtime.PlanRuntime;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A workload's running plan, and what it has been given. Not thread-safe. */
final class KeptStates {
  private final LiveWorkload live;
  private final Map<String, DatabaseFeed> feeds = new LinkedHashMap<>();

  /** The time of the newest row that a table has and the runtime refused as too late. */
  private long missedThrough = Long.MIN_VALUE;

  KeptStates(Engine engine, Plan plan, EventRows rows, Runnable checkpoint) {
    live = new LiveWorkload(plan, engine.costs());
    engine
        .data()
        .databases()
        .streams()
        .forEach(stream -> feeds.put(stream.name(), new DatabaseFeed(stream, plan)));
    // With the raw rows at hand, a range that does not fit the windows can still read those within
    // it.
    plan.chains()
        .forEach(
            (chain, node) -> {
              if (!feeds.containsKey(chain.table())) {
                write(runtime -> runtime.keepRawRows(chain.table(), node.retainedMillis()));
              }
            });
    Map<String, Interval> all = Maps.toMap(engine.sources(), source -> Span.ALL.resolve(0));
    write(runtime -> rows.load(all, runtime, checkpoint));
  }

  LiveWorkload live() {
    return live;
  }

  void add(EventTable table, Object[] row) {
    if (live.write(runtime -> runtime.addRow(table.name(), row)).tooLate() > 0) {
      missedThrough = Math.max(missedThrough, (Long) row[table.timeColumn()]);
    }
  }

  /**
   * Fetches what is new in the databases that a statement reads, and moves event time on. It never
   * passes the newest row, so that a statement on the wall clock does not expire older data.
   *
   * @return false if the states no longer agree with a database
   */
  boolean catchUp(Request request, long newestStored, Cursors cursors) {
    Set<String> read =
        request.closed().reads().stream().map(one -> one.table().name()).collect(toImmutableSet());
    long newest = newestStored;
    for (DatabaseFeed feed : feeds.values()) {
      if (read.contains(feed.name())
          && !live.write(runtime -> feed.pull(runtime, request.now(), cursors))) {
        return false;
      }
      newest = Math.max(newest, feed.newest());
    }
    long time = Math.min(newest, Math.min(request.now(), request.closed().time()));
    if (time > Long.MIN_VALUE) {
      write(runtime -> runtime.advanceTo(time));
    }
    return true;
  }

  /** Returns whether the runtime was given every row of a read. It knows which it has dropped. */
  boolean wasGiven(TableRead read) {
    DatabaseFeed feed = feeds.get(read.table().name());
    return feed == null ? read.times().start() >= missedThrough : feed.covers(read.times());
  }

  private void write(Consumer<PlanRuntime> action) {
    live.write(
        runtime -> {
          action.accept(runtime);
          return runtime;
        });
  }
}
