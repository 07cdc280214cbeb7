package io.asap.runtime;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Executes a plan in event time. A replay adds the rows up to a time, {@linkplain #advanceTo
 * advances} to it, and {@linkplain #evaluate evaluates} there. Nothing is evicted except by
 * advancing, so a caller may also load everything and evaluate at any time. Not thread-safe.
 *
 * <p>Everything is held for the deployment's lateness longer than its readers need. A row of a
 * table is taken while its time is held. So is a sample, if it is the newest of its series or
 * within the lateness of the newest. Of two samples of a series at one time, the first stays.
 */
@API(status = API.Status.STABLE)
public final class PlanRuntime {
  /** The value that marks a series as stale: the NaN that Prometheus uses. Queries see NULL. */
  public static final double STALE = Double.longBitsToDouble(Run.STALE_BITS);

  private final Session session;
  private final Dataflow dataflow;
  private final FactChecks facts;
  private final Supplier<List<String>> identities;
  private final Map<String, RowOperator> queries = new LinkedHashMap<>();
  private final @Nullable MetricSource allMetrics;
  private final long[] oneTime = new long[1];
  private final double[] oneValue = new double[1];
  private long eventTime = Times.NEVER;
  private boolean keepsRawRows;

  public PlanRuntime(Plan plan) {
    this(plan, DataContexts.EMPTY);
  }

  /**
   * Creates a runtime that takes dynamic parameters, and the schema of any tables that are not
   * event tables, from a data context. Both are read anew at each evaluation.
   */
  public PlanRuntime(Plan plan, DataContext data) {
    this(plan, data, Substitutes.NONE);
  }

  PlanRuntime(Plan plan, DataContext data, Substitutes substitutes) {
    session = new Session(data);
    dataflow = new Dataflow(plan, session, null, substitutes);
    identities = Suppliers.memoize(() -> Identities.of(plan));
    facts = new FactChecks(plan, dataflow.sources());
    for (PlannedQuery query : plan.queries()) {
      queries.put(query.query().name(), dataflow.rows(query.node()));
    }
    allMetrics = metric(MetricTable.ALL.name());
  }

  private @Nullable MetricSource metric(@Nullable String name) {
    return dataflow.sources().get(name) instanceof MetricSource metric ? metric : null;
  }

  /**
   * Adds a row, in Calcite's internal form, to an event table or a metric. The array is not kept.
   *
   * @throws InputException if the row does not fit the table, in which case nothing changes
   */
  public Ingested addRow(String table, Object[] row) {
    Source source = dataflow.sources().get(table);
    if (source instanceof TableSource rows) {
      return rows.add(row);
    }
    if (row.length == 3
        && row[MetricTable.LABELS] instanceof Labels labels
        && row[MetricTable.TIME] instanceof Long time
        && (row[MetricTable.VALUE] == null || row[MetricTable.VALUE] instanceof Double)) {
      return addSample(
          table.equals(labels.get(Labels.NAME)) ? labels : labels.with(Labels.NAME, table),
          time,
          row[MetricTable.VALUE] instanceof Double value ? value : STALE);
    }
    if (source != null) {
      throw new InputException(
          "%s is not a sample of %s; give Labels, a Long, and a Double or null"
              .formatted(Arrays.toString(row), table));
    }
    return Ingested.IGNORED;
  }

  /**
   * Adds the first rows of an event table without copying or checking them. They must fit the table
   * and be in time order, and neither they nor the list may change.
   *
   * @return false if they must be added one by one instead, because the plan does more than scan
   *     them, or has taken rows or advanced before
   */
  @API(status = API.Status.INTERNAL)
  public boolean lendRows(String table, List<Object[]> rows) {
    return dataflow.sources().get(table) instanceof TableSource source && source.lend(rows);
  }

  /** Adds a sample to the metric that the series' {@code __name__} label names. */
  public Ingested addSample(Labels series, long time, double value) {
    oneTime[0] = time;
    oneValue[0] = value;
    return addSamples(series, oneTime, oneValue, 0, 1);
  }

  /**
   * Adds the samples at the positions {@code from} up to but not including {@code to}, as if one by
   * one. The arrays are not kept.
   *
   * @throws InputException if a time is out of range, in which case nothing changes
   */
  public Ingested addSamples(Labels series, long[] times, double[] values, int from, int to) {
    Objects.checkFromToIndex(from, to, Math.min(times.length, values.length));
    for (int i = from; i < to; i++) {
      Times.check(times[i]);
    }
    String name = series.get(Labels.NAME);
    MetricSource named = metric(name);
    if (keepsRawRows && name != null && !dataflow.sources().containsKey(name)) {
      named = dataflow.addMetric(name);
      if (eventTime != Times.NEVER) {
        named.advanceTo(eventTime);
      }
    }
    Ingested all =
        allMetrics == null ? Ingested.IGNORED : allMetrics.add(series, times, values, from, to);
    if (named == null || named.equals(allMetrics)) {
      return all;
    }
    // The two tables may be held for different times; the one that is held longer knows more.
    Ingested own = named.add(series, times, values, from, to);
    return allMetrics != null && all.tooLate() < own.tooLate() ? all : own;
  }

  /** Adds samples to a series that the caller writes often. */
  @API(status = API.Status.INTERNAL)
  public Ingested addSamples(SeriesHandle series, long[] times, double[] values, int from, int to) {
    return addSamples(series.labels(), times, values, from, to);
  }

  /**
   * Does the work that is due by an event time, then evicts what no reader needs from then on.
   * Event time never goes back: an earlier time stands for the latest one given.
   */
  public void advanceTo(long eventTime) {
    Times.check(eventTime);
    long now = Math.max(this.eventTime, eventTime);
    dataflow.invalidate();
    NavigableMap<Long, List<Results<?>>> due = new TreeMap<>();
    for (Results<?> results : dataflow.results()) {
      results.takeDue(
          now, time -> due.computeIfAbsent(time, key -> new ArrayList<>()).add(results));
    }
    due.forEach(
        (time, nodes) -> {
          Evaluation evaluation = session.begin(time);
          nodes.forEach(results -> results.prepare(evaluation));
          // Catching up over a long time must not pile up the results in between.
          dataflow.results().forEach(results -> results.advanceTo(time));
        });
    if (now > this.eventTime) {
      this.eventTime = now;
      session.endUnlessAt(now);
      dataflow.results().forEach(results -> results.advanceTo(now));
      dataflow.sources().values().forEach(source -> source.advanceTo(now));
    }
  }

  /**
   * Answers a query at a time, from the rows added so far.
   *
   * @throws UnavailableException if the time is off the plan's windows, or needs rows that are gone
   * @throws EvaluationException if the query has no answer on these rows
   * @throws InputException if the plan has no such query
   */
  public Answer evaluate(String query, long time) {
    RowOperator operator = queries.get(query);
    if (operator == null) {
      throw new InputException(
          "the plan has no query '%s'; ask for one of %s".formatted(query, queries.keySet()));
    }
    Times.check(time);
    dataflow.invalidate();
    return session.answer(operator, time, trace -> facts.warn(query, trace));
  }

  /**
   * Holds the raw rows of the plan's tables, and of every metric whether the plan reads it or not,
   * for the deployment's raw retention. It must come before the first row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepRawRows() {
    keepsRawRows = true;
    dataflow.sources().values().forEach(dataflow::keepRawRows);
  }

  /**
   * Holds a source's raw rows for longer, if the plan reads it. It must come before the first row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepRawRows(String table, long millis) {
    Optional.ofNullable(dataflow.sources().get(table)).ifPresent(source -> source.retain(millis));
  }

  /**
   * Lets one more query read what this runtime holds, once it {@linkplain #keepRawRows keeps raw
   * rows}. Its plan works at query time, and has no chain but those of the running plan.
   */
  @API(status = API.Status.INTERNAL)
  public AttachedQuery attach(Plan plan, DataContext data) {
    checkState(keepsRawRows, "an attached query needs the raw rows");
    return new AttachedQuery(plan, dataflow, data);
  }

  /** Returns the series held that may have samples in an interval. */
  @API(status = API.Status.INTERNAL)
  public List<Labels> series(Interval interval) {
    return dataflow.sources().values().stream()
        .flatMap(
            source ->
                source instanceof MetricSource metric ? metric.series(interval) : Stream.empty())
        .distinct()
        .toList();
  }

  /**
   * Also takes every sample within the lateness of event time, however far its series has run
   * ahead. A caller that holds event time back can then fill a gap. It must come before the first
   * row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepGapsOpen() {
    dataflow.keepGapsOpen();
  }

  /** Returns the pace of each series held. */
  @API(status = API.Status.INTERNAL)
  public Map<Labels, Pace> paces() {
    Map<Labels, Pace> paces = new HashMap<>();
    Comparator<Pace> informative =
        Comparator.comparingLong(Pace::newest).thenComparingLong(Pace::intervalMillis);
    for (Source source : dataflow.sources().values()) {
      if (source instanceof MetricSource metric) {
        metric.forEachPace(
            (series, pace) -> paces.merge(series, pace, BinaryOperator.maxBy(informative)));
      }
    }
    return paces;
  }

  /** Returns about how many bytes are held: raw rows, states, results and caches. */
  public long bytes() {
    return dataflow.bytes() + facts.bytes();
  }

  /** Returns how often a scheduled node was computed, or how many rows went into any other node. */
  @API(status = API.Status.INTERNAL)
  public long executions(int node) {
    return dataflow.executions(node);
  }

  /** Returns how often one state was merged into, or subtracted from, another. */
  @API(status = API.Status.INTERNAL)
  public long merges() {
    return dataflow.merges();
  }

  Dataflow dataflow() {
    return dataflow;
  }

  /** Returns, for each node, the name of its part of a checkpoint. */
  List<String> identities() {
    return identities.get();
  }

  Session session() {
    return session;
  }

  FactChecks facts() {
    return facts;
  }

  long eventTime() {
    return eventTime;
  }

  boolean keepsRawRows() {
    return keepsRawRows;
  }
}
