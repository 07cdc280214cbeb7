package io.asap.engine;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import io.asap.data.Dataset;
import io.asap.data.Series;
import io.asap.data.StoredEventTable;
import io.asap.database.Cursors;
import io.asap.database.DatabaseFeed;
import io.asap.function.EvaluationException;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.PlanRuntime;
import io.asap.series.MetricTable;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apiguardian.api.API;

/** Feeds stored data through a plan in time order. Time only moves forward. */
@API(status = API.Status.STABLE)
public final class Replay {
  /** A long stretch is fed in this many steps, so that what has expired is freed on the way. */
  private static final int CATCH_UP_STEPS = 256;

  private final Plan plan;
  private final Dataset data;
  private final PlanRuntime runtime;
  private final List<StoredEventTable> tables;
  private final List<Series> series;
  private final List<DatabaseFeed> feeds;
  private final Recorders recorders;
  private final int[] nextRow;
  private final int[] nextSample;
  private long now = Long.MIN_VALUE;

  /** The first time that was asked for. Catching up to it fetches nothing from a database. */
  private long start = Long.MIN_VALUE;

  Replay(Plan plan, Dataset data, RecordedMetrics recorded) {
    Set<String> read = Engine.sources(Lists.transform(plan.queries(), PlannedQuery::query));
    this.plan = plan;
    this.data = data;
    this.runtime = new PlanRuntime(plan);
    this.tables = data.eventTables().stream().filter(table -> read.contains(table.name())).toList();
    this.series =
        data.series().stream()
            .filter(one -> read.contains(one.metric()) || read.contains(MetricTable.ALL.name()))
            .toList();
    this.feeds =
        data.databases().streams().stream().map(stream -> new DatabaseFeed(stream, plan)).toList();
    this.recorders = new Recorders(plan, recorded, data, runtime, this::answer);
    this.nextRow = new int[tables.size()];
    this.nextSample = new int[series.size()];
  }

  /**
   * Evaluates each query on its schedule within a period, both ends included. An open end is the
   * data's. Rows before the period are ingested too.
   *
   * @throws InputException if no query is due in the period
   */
  public void run(Range<Long> period, Consumer<Evaluation> answers) {
    data.databases()
        .inSnapshot(
            () -> {
              Timetable timetable = new Timetable(plan, period, data);
              timetable
                  .times()
                  .forEach(
                      time ->
                          timetable
                              .dueAt(time)
                              .forEach(query -> answers.accept(evaluate(query, time))));
              return timetable;
            });
  }

  /** Ingests the rows up to a time, and then answers one of the plan's queries at that time. */
  public Evaluation evaluate(Query query, long time) {
    advanceTo(time);
    return recorders.evaluate(query, time);
  }

  private Evaluation answer(Query query, long time) {
    if (time > now) {
      ingest(time);
    }
    try {
      Answer answer = runtime.evaluate(query.name(), time);
      return new Evaluation(
          query,
          time,
          answer.rows(),
          answer.warnings(),
          answer.membership(),
          answer.scoreErrors(),
          Optional.empty());
    } catch (EvaluationException e) {
      return Evaluation.failure(query, time, String.valueOf(e.getMessage()));
    }
  }

  /** Ingests the rows up to a time that have not been ingested yet. */
  public void advanceTo(long time) {
    if (now == Long.MIN_VALUE) {
      start = time;
      long first = data.times().map(Range::lowerEndpoint).orElse(time);
      for (long step = (time - first) / CATCH_UP_STEPS, at = first;
          step > 0 && at < time;
          at += step) {
        feed(at);
      }
    }
    if (time > now) {
      feed(time);
    }
  }

  /** Returns the memory that the plan holds now. */
  @API(status = API.Status.INTERNAL)
  public long bytes() {
    return runtime.bytes();
  }

  private void feed(long time) {
    recorders.recordBefore(time);
    ingest(time);
  }

  private void ingest(long time) {
    for (int i = 0; i < tables.size(); i++) {
      StoredEventTable table = tables.get(i);
      for (; nextRow[i] < table.rows().size() && table.timeOf(nextRow[i]) <= time; nextRow[i]++) {
        runtime.addRow(table.name(), table.rows().get(nextRow[i]));
      }
    }
    for (int i = 0; i < series.size(); i++) {
      Series one = series.get(i);
      long[] times = one.times();
      int from = nextSample[i];
      if (from < times.length && times[from] <= time) {
        int found = Arrays.binarySearch(times, from, times.length, time);
        nextSample[i] = found >= 0 ? found + 1 : -found - 1;
        runtime.addSamples(one.labels(), times, one.values(), from, nextSample[i]);
      }
    }
    for (DatabaseFeed feed : feeds) {
      if (time >= start && !feed.pull(runtime, time, new Cursors())) {
        throw new InputException(
            "rows of " + feed.name() + " changed during the replay; run it again");
      }
    }
    runtime.advanceTo(time);
    now = time;
  }
}
