package io.asap.engine;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import io.asap.data.Dataset;
import io.asap.data.TextAsNumber;
import io.asap.database.Cursors;
import io.asap.function.EvaluationException;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.PlanRuntime;
import io.asap.series.MetricTable;
import io.asap.time.Span;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apiguardian.api.API;

/** Feeds stored data through a plan in time order. Time only moves forward. */
@API(status = API.Status.STABLE)
public final class Replay {
  private final Plan plan;
  private final Dataset data;
  private final PlanRuntime runtime;
  private final List<FileFeed> files = new ArrayList<>();
  private final List<DatabaseFeed> feeds;
  private final Recorders recorders;
  private long now = Long.MIN_VALUE;

  /** The first time that was asked for. Catching up to it fetches nothing from a database. */
  private long start = Long.MIN_VALUE;

  Replay(Plan plan, Dataset data, RecordedMetrics recorded) {
    this(plan, data, recorded, () -> 0);
  }

  /** Creates a replay that times its reading of files with a clock. */
  Replay(Plan plan, Dataset data, RecordedMetrics recorded, LongSupplier cpuClock) {
    Set<String> read = Engine.sources(Lists.transform(plan.queries(), PlannedQuery::query));
    this.plan = plan;
    this.data = data;
    this.runtime = new PlanRuntime(plan);
    data.eventTables().stream()
        .filter(table -> read.contains(table.name()))
        .forEach(
            table -> {
              files.add(FileFeed.ofTable(table, cpuClock));
              runtime.readFrom(
                  table.name(),
                  new FileArchive(table.blocks()::snapshot, () -> Span.ALL.resolve(0)));
            });
    boolean readsAll = read.contains(MetricTable.ALL.name());
    files.add(
        FileFeed.ofSamples(
            data.samples().slices(metric -> readsAll || read.contains(metric)), cpuClock));
    this.feeds =
        data.databases().streams().stream().map(stream -> new DatabaseFeed(stream, plan)).toList();
    feeds.forEach(feed -> runtime.readFrom(feed.name(), feed));
    this.recorders = new Recorders(plan, recorded, data, runtime, this::answer);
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
      return Evaluation.failure(
          query,
          time,
          new TextAsNumber(query.rel()).explain(e).orElse(String.valueOf(e.getMessage())));
    }
  }

  /** Ingests the rows up to a time that have not been ingested yet. */
  public void advanceTo(long time) {
    if (now == Long.MIN_VALUE) {
      start = time;
      long first = data.times().map(Range::lowerEndpoint).orElse(time);
      feed(Math.min(first, time));
    }
    // A long stretch is fed slice by slice, so that what has expired is freed on the way.
    while (time > now) {
      long next = time;
      for (FileFeed file : files) {
        next = Math.min(next, file.horizon());
      }
      feed(next);
    }
  }

  /** Returns how long the reading of files has taken so far, by this replay's clock. */
  long readingNanos() {
    return files.stream().mapToLong(FileFeed::readingNanos).sum();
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
    files.forEach(file -> file.addTo(runtime, time));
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
