package io.asap.jdbc;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.asap.accuracy.Target;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.engine.DatabaseFeed;
import io.asap.engine.Engine;
import io.asap.engine.LiveAnswer;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.plan.Plan;
import io.asap.plan.TableRead;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.expression.ForwardingContext;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;

/** A workload's running plan, and what it has been given. Not thread-safe. */
final class KeptStates {
  private static final int MOST_PREPARED = 256;

  private final LiveWorkload live;
  private final Map<String, TableFeed> tables = new LinkedHashMap<>();
  private final Map<String, DatabaseFeed> databases = new LinkedHashMap<>();
  private final Map<List<Object>, PreparedQuery> prepared =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(MOST_PREPARED)
          .<List<Object>, PreparedQuery>build()
          .asMap();

  /** The data context of the statement under way, for the queries that outlive it. */
  private DataContext underWay = DataContexts.EMPTY;

  private long eventTime = Long.MIN_VALUE;

  /** The time of the newest sample that a metric has and the runtime refused as too late. */
  private long missedThrough = Long.MIN_VALUE;

  /** Creates states that have had no rows. They must be given the samples, or be restored. */
  KeptStates(Engine engine, Plan plan) {
    live = new LiveWorkload(plan, engine.costs());
    write(
        runtime -> {
          engine.data().eventTables().stream()
              .filter(table -> plan.eventScans().containsKey(table.name()))
              .forEach(table -> tables.put(table.name(), new TableFeed(table, plan, runtime)));
          engine
              .data()
              .databases()
              .streams()
              .forEach(stream -> databases.put(stream.name(), new DatabaseFeed(stream, plan)));
          databases.forEach(runtime::readFrom);
          // With its samples at hand, a range that does not fit a metric's windows can still read
          // those within it.
          plan.chains()
              .forEach(
                  (chain, node) -> {
                    if (!tables.containsKey(chain.table())
                        && !databases.containsKey(chain.table())) {
                      runtime.keepRawRows(chain.table(), node.retainedMillis());
                    }
                  });
        });
  }

  LiveWorkload live() {
    return live;
  }

  void load(HeldSamples samples, Set<String> sources, Runnable checkpoint) {
    write(
        runtime ->
            samples.load(Maps.toMap(sources, source -> Span.ALL.resolve(0)), runtime, checkpoint));
  }

  /** Writes what the runtime has been given. */
  void writeProgress(Encoder out) {
    out.writeLong(eventTime);
    out.writeLong(missedThrough);
    new TreeMap<>(tables).values().forEach(feed -> feed.write(out));
    new TreeMap<>(databases).values().forEach(feed -> feed.write(out));
  }

  /** Goes on from what was written, and returns whether the tables still have just those rows. */
  boolean restoreProgress(Decoder in) {
    eventTime = in.readLong();
    missedThrough = in.readLong();
    return new TreeMap<>(tables).values().stream().allMatch(feed -> feed.restore(in))
        && new TreeMap<>(databases).values().stream().allMatch(feed -> feed.restore(in));
  }

  /** Adds the rows that a statement has inserted. */
  void add(EventTable table, List<Object[]> rows) {
    TableFeed feed = tables.get(table.name());
    write(
        runtime -> {
          for (Object[] row : rows) {
            if (feed != null) {
              feed.add(runtime, row);
            } else if (runtime.addRow(table.name(), row).tooLate() > 0) {
              missedThrough = Math.max(missedThrough, (Long) row[table.timeColumn()]);
            }
          }
        });
  }

  /**
   * Fetches what is new in the databases that a statement reads, moves event time on, and adds the
   * tables' rows up to there. Event time never passes the newest row, so that a statement on the
   * wall clock does not expire older data.
   *
   * @return false if the states no longer agree with a database
   */
  boolean catchUp(Request request, long newestSample, Execution execution) {
    Set<TableRead> reads = request.closed().reads();
    long newest =
        tables.values().stream().mapToLong(TableFeed::newest).reduce(newestSample, Math::max);
    for (DatabaseFeed feed : databases.values()) {
      if (reads.stream().anyMatch(read -> read.table().name().equals(feed.name()))
          && !live.write(runtime -> feed.pull(runtime, request.now(), execution.cursors()))) {
        return false;
      }
      newest = Math.max(newest, feed.newest());
    }
    eventTime =
        Math.max(eventTime, Math.min(newest, Math.min(request.now(), request.closed().time())));
    if (eventTime > Long.MIN_VALUE) {
      long through =
          reads.stream().mapToLong(read -> read.times().end()).reduce(eventTime, Math::max);
      write(
          runtime -> {
            // With event time moved first, no row is put in a window that would at once expire.
            runtime.advanceTo(eventTime);
            tables
                .values()
                .forEach(
                    feed ->
                        feed.pull(
                            runtime,
                            eventTime,
                            Math.min(through, feed.newest()),
                            execution::checkpoint));
          });
    }
    return true;
  }

  /** Returns whether the runtime was given every row of a read. It knows which it has dropped. */
  boolean wasGiven(TableRead read) {
    TableFeed table = tables.get(read.table().name());
    DatabaseFeed database = databases.get(read.table().name());
    return table != null
        ? table.covers(read.times())
        : database != null ? database.covers(read.times()) : read.times().start() >= missedThrough;
  }

  /**
   * Answers a statement.
   *
   * @throws UnavailableException if the plan does not hold enough
   */
  LiveAnswer evaluate(Request.Form form, Target target, DataContext data) {
    underWay = data;
    try {
      ForwardingContext current = () -> underWay;
      return prepared
          .computeIfAbsent(
              List.of(form.digest(), target), absent -> live.prepare(form.rel(), target, current))
          .evaluate(form.time());
    } finally {
      underWay = DataContexts.EMPTY;
    }
  }

  private void write(Consumer<PlanRuntime> action) {
    live.write(
        runtime -> {
          action.accept(runtime);
          return runtime;
        });
  }
}
