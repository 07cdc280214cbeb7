package io.asap.bench.sql;

import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The dashboard over six hours of events: five as history, ten minutes at a time, and then a tick
 * every ten seconds. A tick adds its events and asks every query. DuckDB takes every tick's events,
 * but is asked at a few ticks only, which are those at which ASAP's answers are checked.
 */
final class Refresh {
  private static final long TICK = 10_000;
  private static final long BATCH = Duration.ofMinutes(10).toMillis();
  private static final long HISTORY = Duration.ofHours(5).toMillis();
  private static final long SPAN = Duration.ofHours(6).toMillis();
  private static final long FIRST = RequestEvents.START + HISTORY + TICK;

  /** Times are in milliseconds. */
  private record Figures(String engine, double load, List<Double> ticks, long bytes) {
    double median() {
      return Quantiles.median().compute(ticks);
    }
  }

  private final Suite.Options options;
  private final long count;
  private final long last;

  /** DuckDB is asked this often. */
  private final long sampling;

  private final Map<Long, Map<Panel.Query, List<Object[]>>> truth = new HashMap<>();
  private final List<Figures> figures = new ArrayList<>();

  Refresh(Suite.Options options) {
    this.options = options;
    this.count = options.quick() ? 200_000 : 20_000_000;
    this.last = RequestEvents.START + (options.quick() ? HISTORY + 12 * TICK : SPAN);
    this.sampling = (options.quick() ? 6 : 120) * TICK;
  }

  void run() throws IOException, SQLException {
    measureDuckDb();
    String plan = measureAsap();
    Table table =
        new Table(
            "SQL refresh on %,d events, ingestion included".formatted(count),
            "Engine",
            "Median tick",
            "Mean",
            "Worst",
            "Against exact, median (mean)",
            "Against approx",
            "History load",
            "Memory held");
    for (Figures one : figures) {
      table.row(
          one.engine,
          Table.figure(one.median()) + " ms",
          Table.figure(Stats.meanOf(one.ticks)) + " ms",
          Table.figure(Collections.max(one.ticks)) + " ms",
          speedUp(one, figures.get(0)),
          speedUp(one, figures.get(1)),
          Table.figure(one.load / 1000) + " s",
          Table.mebibytes((double) one.bytes));
    }
    System.out.printf("%n%s%n", plan);
  }

  private static String speedUp(Figures one, Figures peer) {
    return "%s (%s)"
        .formatted(
            Table.times(peer.median() / one.median()),
            Table.times(Stats.meanOf(peer.ticks) / Stats.meanOf(one.ticks)));
  }

  private void measureDuckDb() throws SQLException {
    System.err.println("sql: DuckDB");
    RequestEvents events = new RequestEvents(count, SPAN);
    List<Double> exact = new ArrayList<>();
    List<Double> approximate = new ArrayList<>();
    double load = 0;
    try (DuckDbDashboard duck = new DuckDbDashboard()) {
      for (long now = RequestEvents.START + BATCH; now <= last; now = next(now)) {
        List<RequestEvents.Event> batch = events.through(now);
        long start = System.nanoTime();
        duck.add(batch);
        double added = millisSince(start);
        if (now < FIRST) {
          load += added;
        } else if (now % sampling == 0) {
          start = System.nanoTime();
          Map<Panel.Query, List<Object[]>> answers = duck.refresh(now, true);
          exact.add(added + millisSince(start));
          start = System.nanoTime();
          duck.refresh(now, false);
          approximate.add(added + millisSince(start));
          for (Panel.Query query : Panel.QUERIES) {
            if (query.panel() == Panel.PATHS) {
              answers.put(query, duck.leadingPaths(query, now));
            }
          }
          truth.put(now, answers);
        }
      }
      figures.add(new Figures("DuckDB, exact", load, exact, duck.bytes()));
      figures.add(new Figures("DuckDB, approx", load, approximate, duck.bytes()));
    }
  }

  /** Returns what plan ran, and how far its answers were off. */
  private String measureAsap() throws IOException {
    System.err.println("sql: ASAP");
    RequestEvents events = new RequestEvents(count, SPAN);
    AsapDashboard asap = new AsapDashboard(options.scratch(), 1000.0 * count / SPAN);
    long before = heapBytes();
    AnswerErrors errors = new AnswerErrors();
    List<Double> ticks = new ArrayList<>();
    double load = 0;
    for (long now = RequestEvents.START + BATCH; now <= last; now = next(now)) {
      List<RequestEvents.Event> batch = events.through(now);
      long start = System.nanoTime();
      asap.add(batch, now);
      if (now < FIRST) {
        load += millisSince(start);
        continue;
      }
      Map<Panel.Query, List<Object[]>> answers = asap.refresh(now);
      ticks.add(millisSince(start));
      if (truth.containsKey(now)) {
        errors.check(answers, truth.get(now));
      }
    }
    try {
      figures.add(new Figures("ASAP", load, ticks, heapBytes() - before));
    } finally {
      Reference.reachabilityFence(events);
      Reference.reachabilityFence(asap);
    }
    return "States: %s. Worst errors: %s.".formatted(asap.describe(), errors.summary());
  }

  private static long next(long now) {
    return now + (now < RequestEvents.START + HISTORY ? BATCH : TICK);
  }

  static long heapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static double millisSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e6;
  }
}
