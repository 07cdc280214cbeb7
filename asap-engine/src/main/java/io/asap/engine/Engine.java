package io.asap.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.CostConstants;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.data.Dataset;
import io.asap.data.InsertLog;
import io.asap.database.DatabaseStream;
import io.asap.importer.Importers;
import io.asap.importer.ServerStatistics;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.promql.PromqlOptions;
import io.asap.rules.AsapRules;
import io.asap.series.MetricTable;
import io.asap.sql.Dialect;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.schema.SchemaPlus;
import org.apiguardian.api.API;

/**
 * A workload with its data, as a set of files declares them.
 *
 * <pre>{@code
 * Engine engine = Engine.load(List.of(file), Defaults.NONE);
 * Plan plan = engine.planner().explore(engine.workload()).select();
 * engine.replay(plan).run(Range.all(), System.out::println);
 * }</pre>
 */
@API(status = API.Status.STABLE)
public final class Engine {
  private final Set<String> warnings;
  private final Map<Path, InsertLog> insertLogs;
  private final List<QueryStatus> statuses = new ArrayList<>();
  private final SchemaPlus schema = CalciteSchema.createRootSchema(false, false).plus();
  private final Dataset data;
  private final Statistics statistics;
  private final CostModel costs;
  private final Workload workload;
  private final Target defaultTarget;
  private final Dialect defaultDialect;
  private final RecordedMetrics recorded;
  private final PromqlOptions promqlOptions;
  private final CostConstants constants;
  private final FrontEnds frontEnds;

  private Engine(Declarations declared, Dataset data, Defaults defaults, Set<String> warnings) {
    this.data = data;
    this.warnings = warnings;
    insertLogs = declared.insertLogs();
    List<DeclaredQuery> declaredQueries = declared.queries();
    Deployment deployment = declared.deployment();
    defaultTarget = declared.defaultTarget();
    defaultDialect = declared.defaultDialect();

    data.tables().forEach(table -> schema.add(table.name(), table));
    declared.databases().forEach(database -> data.databases().open(database, schema));
    declared.metrics(data).stream()
        .filter(
            name -> data.databases().names().stream().noneMatch(db -> name.startsWith(db + ".")))
        .forEach(metric -> schema.add(metric, new MetricTable(metric)));
    PromqlTable.addTo(schema);
    promqlOptions = defaults.promql().apply(declared.promqlOptions());
    constants = defaults.costs();
    frontEnds = new FrontEnds(schema, data.databases(), promqlOptions);
    List<Query> lowered = frontEnds.lower(declaredQueries, statuses::add);
    Evidence evidence = declared.evidence(data);
    List<Query> queries = admit(declaredQueries, new Workload(lowered, deployment, evidence));
    recorded = new RecordedMetrics(declaredQueries, queries, data.metrics());
    workload =
        new Workload(
            recorded.arrange(queries, warnings::add),
            defaults.objective() == null
                ? deployment
                : deployment.withObjective(defaults.objective()),
            evidence);
    declared.checkSubjects(data, sources());

    Map<String, SourceStatistics> measured = new LinkedHashMap<>(data.profile());
    if (defaults.statisticsFrom() != null) {
      List<String> metrics =
          sources().stream().filter(source -> data.table(source).isEmpty()).toList();
      measured.putAll(new ServerStatistics(defaults.statisticsFrom()).of(metrics, warnings::add));
      emptyMetrics().forEach(metric -> measured.putIfAbsent(metric, SourceStatistics.ABSENT));
    }
    recorded.predict(queries, declared.statistics(data, measured)).forEach(measured::putIfAbsent);
    statistics = declared.statistics(data, measured);
    costs = new StatisticsCostModel(statistics, defaults.costs());
  }

  /** Refuses the imported queries that have no plan, and returns the rest. */
  private List<Query> admit(List<DeclaredQuery> declared, Workload lowered) {
    Set<String> imported =
        declared.stream()
            .filter(DeclaredQuery::imported)
            .map(DeclaredQuery::name)
            .collect(toImmutableSet());
    // A rule that is read must be exact, which may be what leaves it without a plan.
    List<Query> arranged =
        new RecordedMetrics(declared, lowered.queries(), data.metrics())
            .arrange(lowered.queries(), warning -> {});
    Map<String, String> objections =
        UnanswerableQueries.objections(
            new Workload(arranged, lowered.deployment(), lowered.evidence()),
            query -> imported.contains(query.name()));
    statuses.replaceAll(
        status -> {
          String objection = objections.get(status.name());
          return objection == null ? status : status.refused(objection);
        });
    return lowered.queries().stream()
        .filter(query -> !objections.containsKey(query.name()))
        .toList();
  }

  /**
   * Reads files and folders, their data included.
   *
   * @throws InputException if one is faulty, other than in a query of an imported file
   */
  public static Engine load(List<Path> files, Defaults defaults) {
    Set<String> warnings = new LinkedHashSet<>();
    Declarations declared =
        Declarations.read(
            files, Importers.all(defaults.variables()), defaults.settings(), warnings::add);
    Dataset data = declared.readData();
    try {
      return new Engine(declared, data, defaults, warnings);
    } catch (RuntimeException fault) {
      try {
        data.databases().close();
      } catch (SQLException e) {
        fault.addSuppressed(e);
      }
      throw fault;
    }
  }

  /** Reads the queries of files as they are written. An engine does not hold on to those. */
  @API(status = API.Status.INTERNAL)
  public static Declarations declared(List<Path> files, Defaults defaults) {
    return Declarations.read(
        files, Importers.all(defaults.variables()), defaults.settings(), warning -> {});
  }

  /** Returns the queries that can be planned, with the deployment and the evidence. */
  public Workload workload() {
    return workload;
  }

  /** Returns what became of every query, in the files' order. */
  @API(status = API.Status.INTERNAL)
  public List<QueryStatus> statuses() {
    return List.copyOf(statuses);
  }

  /** Returns what was odd about the files without being wrong. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Returns the target of a query that the files do not have. */
  @API(status = API.Status.INTERNAL)
  public Target defaultTarget() {
    return defaultTarget;
  }

  /** Returns the dialect of a statement that the files do not have. */
  @API(status = API.Status.INTERNAL)
  public Dialect defaultDialect() {
    return defaultDialect;
  }

  public Statistics statistics() {
    return statistics;
  }

  /** Returns the model of these statistics and of the cost constants that were given. */
  @API(status = API.Status.INTERNAL)
  public CostModel costs() {
    return costs;
  }

  /** Returns the root schema, which holds the tables and the metrics. */
  @API(status = API.Status.INTERNAL)
  public SchemaPlus schema() {
    return schema;
  }

  @API(status = API.Status.INTERNAL)
  public Dataset data() {
    return data;
  }

  /** Returns each workload file's log by its real path. The data has what they held when loaded. */
  @API(status = API.Status.INTERNAL)
  public Map<Path, InsertLog> insertLogs() {
    return insertLogs;
  }

  /** Returns the names of the event tables and metrics that the queries read. */
  @API(status = API.Status.INTERNAL)
  public Set<String> sources() {
    return sources(workload.queries());
  }

  /** Returns the metrics that the queries name, but no data holds and no rule records. */
  @API(status = API.Status.INTERNAL)
  public List<String> emptyMetrics() {
    Set<String> stored = data.metrics();
    List<String> streams = Lists.transform(data.databases().streams(), DatabaseStream::name);
    return sources().stream()
        .filter(source -> data.table(source).isEmpty() && !source.equals(MetricTable.ALL.name()))
        .filter(source -> !streams.contains(source))
        .filter(metric -> !stored.contains(metric) && !recorded.contains(metric))
        .toList();
  }

  /** Returns the metrics that some queries record and others read. */
  @API(status = API.Status.INTERNAL)
  public List<String> recordedMetrics() {
    return recorded.metrics();
  }

  /** Returns whether one of the rules records a metric. */
  @API(status = API.Status.INTERNAL)
  public boolean hasRuleFor(String metric) {
    return recorded.hasRuleFor(metric);
  }

  /** Returns a planner with all the rules, this workload's statistics and the MILP selector. */
  public Planner planner() {
    return plannerOf(statistics);
  }

  @API(status = API.Status.INTERNAL)
  public CostConstants costConstants() {
    return constants;
  }

  /** Returns the cost model of other statistics. */
  @API(status = API.Status.INTERNAL)
  public CostModel costsOf(Statistics others) {
    return new StatisticsCostModel(others, constants);
  }

  @API(status = API.Status.INTERNAL)
  public Planner plannerOf(Statistics others) {
    return new Planner(AsapRules.ALL, costsOf(others), new MilpSelector());
  }

  @API(status = API.Status.INTERNAL)
  public PromqlOptions promqlOptions() {
    return promqlOptions;
  }

  /** Returns those of some further queries that can be planned beside the files' own. */
  @API(status = API.Status.INTERNAL)
  public List<Query> lower(List<DeclaredQuery> further) {
    List<Query> queries = frontEnds.lower(further, status -> {});
    Set<String> refused =
        UnanswerableQueries.objections(
                new Workload(queries, workload.deployment(), workload.evidence()), query -> true)
            .keySet();
    return queries.stream().filter(query -> !refused.contains(query.name())).toList();
  }

  /** Starts a replay of the data through a plan. */
  public Replay replay(Plan plan) {
    return new Replay(plan, data, recorded);
  }

  /**
   * Replays a plan of this workload beside the baseline, as {@link Replay#run} does, and compares
   * them.
   *
   * @param progress is told from time to time what share of the period is done
   */
  public Verification verify(Plan plan, Range<Long> period, DoubleConsumer progress) {
    return data.databases()
        .inSnapshot(
            () -> new Verifier(data, recorded, planner(), workload, plan).verify(period, progress));
  }

  static Set<String> sources(List<Query> queries) {
    return queries.stream().flatMap(query -> sources(query.rel())).collect(toImmutableSet());
  }

  private static Stream<String> sources(RelNode rel) {
    return rel instanceof TableScan scan
        ? EventTable.of(scan).map(EventTable::name).stream()
        : rel.getInputs().stream().flatMap(Engine::sources);
  }
}
