package io.asap.runtime;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.dataflow.AttachedQuery;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.runtime.dataflow.Identities;
import io.asap.runtime.dataflow.Substitutes;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.evidence.FactChecks;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.storage.RowArchive;
import io.asap.runtime.storage.ScrapeInterval;
import io.asap.runtime.storage.Series;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.TableSource;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.workload.InputException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.RelNode;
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
  public static final double STALE = MetricTable.STALE;

  private final Dataflow dataflow;
  private final FactChecks facts;
  private final Supplier<HistoryEditor> history;
  private final Supplier<List<String>> identities;
  private final Map<String, RowOperator> queries = new LinkedHashMap<>();

  /** SQL names match in any case. */
  private final Map<String, TableSource> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final long[] oneTime = new long[1];
  private final double[] oneValue = new double[1];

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

  @API(status = API.Status.INTERNAL)
  public PlanRuntime(Plan plan, DataContext data, Substitutes substitutes) {
    dataflow = new Dataflow(plan, data, substitutes);
    history = Suppliers.memoize(() -> new HistoryEditor(dataflow));
    identities = Suppliers.memoize(() -> Identities.of(plan));
    facts = new FactChecks(plan, dataflow.sources());
    for (PlannedQuery query : plan.queries()) {
      queries.put(query.query().name(), dataflow.rows(query.node()));
    }
    Iterables.filter(dataflow.sources().values(), TableSource.class)
        .forEach(table -> tables.put(table.name, table));
  }

  /**
   * Adds a row, in Calcite's internal form, to a metric or to an event table, whose name may be in
   * any case. The array is not kept.
   *
   * @throws InputException if the row does not fit the table, in which case nothing changes
   */
  public Ingested addRow(String table, Object[] row) {
    Source source = dataflow.sources().get(table);
    boolean isSample = row.length == 3 && row[MetricTable.LABELS] instanceof Labels;
    if ((source == null && !isSample ? tables.get(table) : source) instanceof TableSource rows) {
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
   * Has the rows of an event table that are not held read from its file or database. Without this,
   * the runtime holds the rows that the edges of its ranges will need. It must come before the
   * first row.
   *
   * @return whether the plan needs to be given rows all the same, since it does more than scan them
   */
  @API(status = API.Status.INTERNAL)
  public boolean readFrom(String table, RowArchive archive) {
    if (!(dataflow.sources().get(table) instanceof TableSource source)) {
      return false;
    }
    source.readFrom(archive);
    return source.needsArrivals();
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
    return add(dataflow.series().find(series), series, times, values, from, to);
  }

  /** Adds samples to a series that the caller writes often. */
  @API(status = API.Status.INTERNAL)
  public Ingested addSamples(SeriesHandle series, long[] times, double[] values, int from, int to) {
    return add(series.in(dataflow.series()), series.labels(), times, values, from, to);
  }

  /** Puts the samples that a series has in {@code (start, end]} in a run. */
  @API(status = API.Status.INTERNAL)
  public void read(SeriesHandle series, long start, long end, SampleRun into) {
    Series held = series.in(dataflow.series());
    into.to = into.from;
    if (held != null) {
      held.read(start, end, into);
    }
  }

  private Ingested add(
      @Nullable Series series, Labels labels, long[] times, double[] values, int from, int to) {
    Objects.checkFromToIndex(from, to, Math.min(times.length, values.length));
    for (int i = from; i < to; i++) {
      TimeLimits.check(times[i]);
    }
    return dataflow.series().appender().add(series, labels, times, values, from, to);
  }

  /**
   * Does the work that is due by an event time, then evicts what no reader needs from then on.
   * Event time never goes back: an earlier time stands for the latest one given.
   */
  public void advanceTo(long eventTime) {
    TimeLimits.check(eventTime);
    dataflow.advanceTo(eventTime);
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
    TimeLimits.check(time);
    dataflow.commit();
    ExecutionContext context = dataflow.begin(time);
    List<Object[]> rows = operator.rows(context);
    facts.warn(query, context.reads());
    return context.reads().answer(rows);
  }

  /**
   * Holds the raw rows of the plan's tables, and of every metric whether the plan reads it or not,
   * for the deployment's raw retention. It must come before the first row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepRawRows() {
    dataflow.keepRawRows();
  }

  /**
   * Also holds every sample for a while, or less long once they take too much memory. It must come
   * before the first row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepSpareSamples(long millis, long maxBytes) {
    dataflow.keepSpare(millis, maxBytes);
  }

  /**
   * Holds a source's raw rows for longer, if the plan reads it. It must come before the first row.
   */
  @API(status = API.Status.INTERNAL)
  public void keepRawRows(String table, long millis) {
    Optional.ofNullable(dataflow.sources().get(table)).ifPresent(source -> source.retain(millis));
  }

  /** Has old samples and long chains sealed on a disk. It must come before the first row. */
  @API(status = API.Status.INTERNAL)
  public void sealInto(ChunkStore chunks) {
    dataflow.sealInto(chunks);
  }

  /** Lets {@linkplain AttachedQuery attached queries} see the rows added so far. */
  @API(status = API.Status.INTERNAL)
  public void commit() {
    dataflow.commit();
  }

  /** See {@link AttachedQuery#bind}. Any thread may call it. */
  @API(status = API.Status.INTERNAL)
  public Optional<AttachedQuery> attach(
      PlannedQuery query, Map<LabelMatcher, LabelMatcher> binding) {
    return AttachedQuery.bind(
        dataflow, query, binding, reads -> facts.warn(query.query().name(), reads));
  }

  /**
   * See {@link AttachedQuery#of}. Any thread may call it, once the runtime {@linkplain #keepRawRows
   * keeps raw rows}.
   */
  @API(status = API.Status.INTERNAL)
  public AttachedQuery attach(RelNode rel, Function<RelNode, Optional<PlannedQuery>> planned) {
    checkState(dataflow.series().keepsEveryMetric(), "an attached query needs the raw rows");
    return AttachedQuery.of(dataflow, rel, planned);
  }

  /**
   * Returns, to any thread, the series that pass some matchers and may have samples in an interval.
   */
  @API(status = API.Status.INTERNAL)
  public List<Labels> series(List<LabelMatcher> matchers, Interval interval) {
    return dataflow.series().series(matchers, interval);
  }

  /** Returns the means to replace past samples. It needs a runtime that keeps raw rows. */
  @API(status = API.Status.INTERNAL)
  public HistoryEditor history() {
    return history.get();
  }

  /** Hands on the pace of each series held. */
  @API(status = API.Status.INTERNAL)
  public void forEachPace(BiConsumer<Labels, ScrapeInterval> action) {
    dataflow.series().forEachPace(action);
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

  @API(status = API.Status.INTERNAL)
  public Dataflow dataflow() {
    return dataflow;
  }

  /** Returns, for each node, the name of its part of a checkpoint. */
  List<String> identities() {
    return identities.get();
  }

  @API(status = API.Status.INTERNAL)
  public FactChecks facts() {
    return facts;
  }
}
