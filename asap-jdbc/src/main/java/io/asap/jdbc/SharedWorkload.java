package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.asap.accuracy.Target;
import io.asap.data.EventBlocks;
import io.asap.data.InsertLog;
import io.asap.data.Insertion;
import io.asap.data.StoredEventTable;
import io.asap.data.StoredTable;
import io.asap.database.DatabaseStream;
import io.asap.engine.Engine;
import io.asap.engine.FileArchive;
import io.asap.engine.LiveAnswer;
import io.asap.function.EvaluationException;
import io.asap.input.Names;
import io.asap.plan.Plan;
import io.asap.plan.TableRead;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.UnavailableException;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.store.DataFolder;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.lookup.LikePattern;
import org.apache.calcite.schema.lookup.Lookup;
import org.jspecify.annotations.Nullable;

/**
 * The rows and the states of one workload, which all its connections share. The tables hold every
 * row, so whatever the states cannot answer is answered from them. Thread-safe.
 */
final class SharedWorkload {
  /** How often a statement that waits for its turn looks whether it has been cancelled. */
  private static final Duration PATIENCE = Duration.ofMillis(50);

  private static final int MOST_STATEMENTS = 128;

  private final Engine engine;
  private final Set<String> sources;
  private final HeldSamples samples;
  private final @Nullable InsertLog log;
  private final Set<String> laterWarnings = new CopyOnWriteArraySet<>();
  private final Supplier<Plan> plan;
  private final Cache<List<Object>, AsapPrepare.Reusable> statements =
      CacheBuilder.newBuilder().maximumSize(MOST_STATEMENTS).build();
  private final ReentrantLock lock = new ReentrantLock(true);

  /** Built from the tables when a statement first asks. */
  private @Nullable KeptStates states;

  private @Nullable StateFolder folder;

  /** How many statements are changing a database. No states are saved meanwhile. */
  private int changes;

  /** Loads the rows. The log is null for a connection without a workload, which has no tables. */
  SharedWorkload(Engine engine, @Nullable InsertLog log) {
    this.engine = engine;
    this.log = log;
    sources = engine.sources();
    samples = new HeldSamples(engine.data());
    plan = Suppliers.memoize(() -> engine.planner().explore(engine.workload()).select());
  }

  /** Keeps the states in a data folder, and goes on with those that it has if they still hold. */
  void keepIn(Path dir) {
    KeptStates restored = new KeptStates(engine, plan.get());
    StateFolder open;
    try {
      open = new StateFolder(dir, engine, restored, samples, laterWarnings::add);
    } catch (RuntimeException e) {
      // This fails in turn if the folder is in use, or is not the driver's.
      DataFolder.discard(dir);
      laterWarnings.add(dir + " could not be read, so its states are built from the tables again");
      restored = new KeptStates(engine, plan.get());
      open = new StateFolder(dir, engine, restored, samples, laterWarnings::add);
    }
    try {
      states = open.resume(restored) ? restored : null;
    } catch (RuntimeException e) {
      open.close();
      throw e;
    }
    folder = open;
  }

  /** Saves the states and lets go of their folder, if they have one. */
  void close() {
    lock.lock();
    try (StateFolder open = folder) {
      if (open != null && states != null && changes == 0) {
        open.save(states);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns what was odd about the workload's files. */
  List<String> warnings() {
    return ImmutableSet.copyOf(Iterables.concat(engine.warnings(), laterWarnings)).asList();
  }

  /** Returns the statements that its connections have prepared, for each other to use. */
  Cache<List<Object>, AsapPrepare.Reusable> statements() {
    return statements;
  }

  Engine engine() {
    return engine;
  }

  /** Refuses to read a metric that would look empty only because the driver runs no rules. */
  void checkHeld(Set<TableRead> reads, Execution execution) {
    for (TableRead read : reads) {
      if (read.table() instanceof MetricTable metric
          && engine.hasRuleFor(metric.name())
          && !locked(execution, () -> samples.hasSamplesAfter(metric.name(), Long.MIN_VALUE))) {
        throw new InputException(
            "%s is recorded by a rule, and rules do not run in the JDBC driver; ask for the rule's expression, or add the metric to 'data'"
                .formatted(metric.name()));
      }
    }
  }

  /** Returns whether the workload's plan reads all the event tables of a request. */
  boolean mayKeep(Request request) {
    Set<TableRead> reads = request.closed().reads();
    return !reads.isEmpty()
        && reads.stream().allMatch(read -> sources.contains(read.table().name()));
  }

  /**
   * Answers from what the workload's plan keeps, if that holds all that the request reads. A window
   * without an end reads the rows ahead of the clock from their table, and they enter the states
   * when their time has come.
   */
  Optional<LiveAnswer> fromKept(
      Request request, Target target, DataContext data, Execution execution) {
    Set<TableRead> reads = request.closed().reads();
    return locked(
        execution,
        () -> {
          boolean hasLater =
              Sets.difference(request.open().reads(), reads).stream()
                  .map(TableRead::table)
                  .distinct()
                  .anyMatch(table -> hasRowsAfter(table, request.now(), execution));
          KeptStates kept = caughtUp(request, execution);
          try {
            return reads.stream().allMatch(kept::wasGiven)
                ? Optional.of(
                    kept.evaluate(hasLater ? request.open() : request.closed(), target, data))
                : Optional.empty();
          } catch (UnavailableException e) {
            return Optional.empty();
          }
        });
  }

  private boolean hasRowsAfter(EventTable table, long time, Execution execution) {
    if (table instanceof DatabaseStream stream) {
      return stream.hasRowsAfter(time, execution.cursors());
    }
    return table instanceof MetricTable
        ? samples.hasSamplesAfter(table.name(), time)
        : rowsOf(table).newest() > time;
  }

  private static EventBlocks.Snapshot rowsOf(EventTable table) {
    if (!(table instanceof StoredEventTable stored)) {
      throw new InputException(
          "the event table '"
              + table.name()
              + "' has no rows here; declare it in the workload's data");
    }
    return stored.blocks().snapshot();
  }

  private KeptStates caughtUp(Request request, Execution execution) {
    KeptStates kept = states;
    // If feeding fails midway, the states are given up.
    states = null;
    if (kept == null || !kept.catchUp(request, samples.newest(), execution)) {
      kept = new KeptStates(engine, plan.get());
      if (folder != null) {
        folder.startOver(kept);
      }
      kept.load(samples, sources, execution::checkpoint);
      kept.catchUp(request, samples.newest(), execution);
    }
    if (folder != null && changes == 0) {
      folder.saveIfDue(kept);
    }
    states = kept;
    return kept;
  }

  /** Plans a statement alone. Nothing computes an exact answer once for less than the baseline. */
  Plan planAlone(Request.Form form, Target target) {
    Query query =
        new Query(
            "statement", "", form.rel(), Schedule.once(form.time()).withAnyTime(true), target);
    Deployment deployment =
        Deployment.DEFAULT.withSketches(engine.workload().deployment().sketches());
    Workload alone = new Workload(List.of(query), deployment, engine.workload().evidence());
    return target.equals(Target.EXACT)
        ? engine.planner().baseline(alone)
        : engine.planner().explore(alone).select();
  }

  /**
   * Gives a runtime the samples of some reads, and lets it read their tables as they are now.
   *
   * @return whether it was given nothing to hold
   */
  boolean load(Set<TableRead> reads, PlanRuntime runtime, Execution execution) {
    Map<String, Interval> wanted = new HashMap<>();
    reads.forEach(read -> wanted.merge(read.table().name(), read.times(), Interval::hull));
    Map<String, EventBlocks.Snapshot> tables = new HashMap<>();
    locked(
        execution,
        () -> {
          reads.stream()
              .map(TableRead::table)
              .filter(table -> !(table instanceof MetricTable))
              .forEach(table -> tables.put(table.name(), rowsOf(table)));
          samples.load(wanted, runtime, execution::checkpoint);
          return runtime;
        });
    boolean isEmpty = tables.size() == wanted.size();
    for (Map.Entry<String, EventBlocks.Snapshot> table : tables.entrySet()) {
      String name = table.getKey();
      EventBlocks.Snapshot rows = table.getValue();
      if (runtime.readFrom(
          name, new FileArchive(() -> rows, () -> new Interval(Long.MIN_VALUE, Long.MIN_VALUE)))) {
        runtime.readFrom(name, new FileArchive(() -> rows, () -> Span.ALL.resolve(0)));
        for (List<Object[]> block : rows.read(requireNonNull(wanted.get(name)), true)) {
          execution.checkpoint();
          block.forEach(row -> runtime.addRow(name, row));
        }
        isEmpty = false;
      }
    }
    return isEmpty;
  }

  /**
   * Stores and adds rows that fit a table, and returns how many are new. A statement sees all or
   * none. Those of a batch are safe from a loss of power only after {@link #syncInserts}.
   */
  long insert(Table table, List<Object[]> added, Execution execution) {
    InsertLog stored = requireNonNull(log, "a workload's table has a workload");

    long taken =
        locked(
            execution,
            () -> {
              stored.append(table, added, this::addStored);
              return add(table, added);
            });
    if (!execution.isBatch()) {
      stored.sync();
    }
    if (taken < added.size()) {
      execution.warn(
          List.of(
              "samples left out because their series already has one at that time: "
                  + (added.size() - taken)));
    }
    return taken;
  }

  void syncInserts() {
    if (log != null) {
      log.sync();
    }
  }

  /** Adds the rows that other processes have inserted. */
  void readInserts(Execution execution) {
    for (InsertLog each : engine.insertLogs().values()) {
      if (each.hasNew()) {
        locked(
            execution,
            () -> {
              each.readNew(this::addStored);
              return each;
            });
      }
    }
  }

  /** Adds all the statements' rows, or none if one is faulty. */
  private void addStored(List<Insertion> statements) {
    Lookup<Table> tables = engine.schema().tables();
    ListMultimap<Table, Object[]> found = ArrayListMultimap.create();
    for (Insertion inserted : statements) {
      Names.find(inserted.table(), tables.getNames(LikePattern.any()))
          .map(tables::get)
          .ifPresentOrElse(
              table -> found.putAll(table, inserted.rows(table::getRowType, laterWarnings::add)),
              () -> laterWarnings.add(inserted.orphaned()));
    }
    Multimaps.asMap(found).forEach(this::add);
  }

  private long add(Table table, List<Object[]> added) {
    if (!(table instanceof EventTable events)) {
      ((StoredTable) table).append(added);
      return added.size();
    }
    List<Object[]> taken = new ArrayList<>();
    if (table instanceof StoredEventTable stored) {
      stored.blocks().add(added);
      taken.addAll(added);
    } else {
      added.stream().filter(samples::add).forEach(taken::add);
    }
    KeptStates kept = states;
    // If feeding fails midway, the states are given up. The rows are in the table all the same.
    states = null;
    if (kept != null) {
      try {
        kept.add(events, taken);
        states = kept;
      } catch (EvaluationException e) {
        // The statement that rebuilds the states reports it.
      }
    }
    return taken.size();
  }

  /** Checks a row's time, and gives a sample's labels their internal form. */
  static void complete(EventTable table, Object[] row) {
    long time = (Long) row[table.timeColumn()];
    if (time <= -Span.FOREVER / 2 || time >= Span.FOREVER / 2) {
      throw new InputException(
          "the time " + time + " is out of range; give milliseconds since 1970");
    }
    if (table instanceof MetricTable) {
      Map<String, String> labels = new HashMap<>();
      ((Map<?, ?>) row[MetricTable.LABELS])
          .forEach((name, value) -> labels.put(String.valueOf(name), Objects.toString(value, "")));
      labels.put(Labels.NAME, table.name());
      row[MetricTable.LABELS] = Labels.copyOf(labels);
    }
  }

  /**
   * Runs a statement that changes a table which the states are built from, and gives those up. The
   * saved ones go first, since the process may not live to see the statement end.
   */
  <T> T changing(Execution execution, Supplier<T> statement) {
    locked(
        execution,
        () -> {
          if (folder != null) {
            folder.forget();
          }
          return changes++;
        });
    try {
      return statement.get();
    } finally {
      lock.lock();
      try {
        changes--;
        states = null;
      } finally {
        lock.unlock();
      }
    }
  }

  private <T> T locked(Execution execution, Supplier<T> work) {
    do {
      execution.checkpoint();
    } while (!Uninterruptibles.tryLockUninterruptibly(lock, PATIENCE));
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }
}
