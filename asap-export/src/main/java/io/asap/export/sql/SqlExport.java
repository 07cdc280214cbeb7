package io.asap.export.sql;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.database.Databases;
import io.asap.export.ExportFolder;
import io.asap.load.DeclaredQuery;
import io.asap.milp.MilpSelector;
import io.asap.normalize.Percentile;
import io.asap.normalize.Rewrites;
import io.asap.plan.MaterializedPlan;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.plan.Rules;
import io.asap.rollup.RollUp;
import io.asap.rollup.RollUpPlan;
import io.asap.rollup.RollUpRewriter;
import io.asap.rules.AsapRules;
import io.asap.sql.SqlInspection;
import io.asap.time.Layout;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import io.asap.workload.Workload;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the roll-up tables that a database should keep for a workload, and writes the files for
 * them.
 */
public final class SqlExport {
  /** A database merges windows one by one, and keeps nothing but tables. */
  private static final Deployment DATABASE =
      Deployment.DEFAULT
          .with(Deployment.Capability.RAW_WINDOWS, false)
          .with(Deployment.Capability.KEPT_RESULTS, false)
          .withLayouts(Set.of(Layout.TUMBLING));

  private static final Rules RULES =
      new Rules(
          List.of(
              List.of(AsapRules.AGGREGATE_SPLIT),
              List.of(AsapRules.EXACT_ACCUMULATOR, AsapRules.SKETCH),
              List.of(AsapRules.PARAMETER_KEYS),
              List.of(AsapRules.LIFT_FILTER),
              List.of(AsapRules.KEY_ROLL_UP),
              List.of(AsapRules.RAW_EDGES, AsapRules.BUCKET)),
          List.of(AsapRules.SKETCH_SIZE, AsapRules.ERROR_METRIC),
          List.of(AsapRules.QUERY_TIME, AsapRules.INGESTION_TIME),
          List.of());

  private static final String UNSERVED =
      "it has a measure, a condition or a join that no roll-up can serve";

  /** A roll-up, with its predicted size. */
  public record KeptTable(
      String name, String summary, double rows, double bytes, List<String> queries) {}

  /**
   * What an export asks of a base table.
   *
   * @param logs the rows that its triggers add for each statement that writes to one window
   * @param cores what that is predicted to cost its writers
   * @param index the column that gets an index; empty if there is one already
   */
  public record Burden(
      String table, int logs, double cores, String index, @Nullable Long settlesMillis) {}

  /**
   * An export.
   *
   * @param leftAlone the reason for each query that is not rewritten
   * @param before the predicted cores of the rewritten queries as they are
   * @param after those of their new forms, with the upkeep of the tables
   */
  public record SqlFiles(
      Map<String, String> files,
      List<KeptTable> tables,
      List<Burden> burdens,
      int rewritten,
      Map<String, String> leftAlone,
      double before,
      double after) {}

  private final SqlEngine engine;
  private final UserDatabase database;
  private final DatabaseCosts costs;
  private final List<DeclaredQuery> declared;
  private final Map<String, ExportedStatement> statements = new LinkedHashMap<>();
  private final Map<String, String> leftAlone = new TreeMap<>();
  private final Map<String, String> texts = new LinkedHashMap<>();

  private SqlExport(SqlEngine engine, UserDatabase database, List<DeclaredQuery> declared) {
    this.engine = engine;
    this.database = database;
    this.costs = new DatabaseCosts(engine, database);
    this.declared =
        declared.stream().filter(query -> query.language() == DeclaredQuery.Language.SQL).toList();
  }

  /**
   * Exports the SQL among some queries. The database is only read.
   *
   * @param settings gives the evidence and the sketch families that are allowed
   */
  public static SqlFiles run(
      SqlEngine engine,
      List<DeclaredQuery> declared,
      SchemaPlus schema,
      Databases databases,
      Workload settings,
      Statistics statistics,
      ExportFolder folder) {
    PanelSql.addFunctionsTo(schema);
    try (UserDatabase database = new UserDatabase(engine, statistics, settings.evidence())) {
      SqlExport export = new SqlExport(engine, database, declared);
      for (DeclaredQuery query : export.declared) {
        try {
          export.statements.put(
              query.name(), new ExportedStatement(engine, database, query, schema, databases));
        } catch (InputException e) {
          export.leftAlone.put(query.name(), requireNonNull(e.getMessage()));
        }
      }
      return export.write(settings, folder);
    } catch (SQLException e) {
      throw new InputException("the database cannot be reached: " + e.getMessage(), e);
    }
  }

  private SqlFiles write(Workload settings, ExportFolder folder) {
    Deployment deployment =
        DATABASE.withFamilies(
            Sets.intersection(settings.deployment().families(), Set.of("ddsketch", "hll")));
    Map<String, ExportedStatement> planned = new LinkedHashMap<>(statements);
    Planning planning;
    Plan plan;
    MaterializedPlan lowered;
    // A query that cannot read its tables must not have paid for them.
    do {
      planned.keySet().removeAll(leftAlone.keySet());
      planning =
          new Planner(RULES, costs, new MilpSelector())
              .explore(
                  new Workload(
                      planned.values().stream().map(ExportedStatement::query).toList(),
                      deployment,
                      settings.evidence()));
      plan = planning.select();
      lowered =
          RollUpPlan.lower(
              plan,
              Maps.transformValues(planned, ExportedStatement::relational),
              costs::rowsPerWindow);
    } while (!print(plan, lowered));
    planned.forEach((name, statement) -> leftAlone.putIfAbsent(name, whyNot(statement)));
    leftAlone.keySet().removeAll(texts.keySet());
    List<RollUpTable> tables = tables(lowered);
    return new SqlFiles(
        files(plan, tables, folder),
        tables.stream()
            .map(
                it ->
                    new KeptTable(
                        it.view(),
                        it.summary(),
                        it.rows(),
                        DatabaseCosts.bytes(it.rows(), it.rollUp().columns().size()),
                        it.queries()))
            .toList(),
        Multimaps.index(tables, RollUpTable::source).asMap().values().stream()
            .map(this::burden)
            .toList(),
        texts.size(),
        leftAlone,
        costOfRewritten(planning.baseline()),
        costOfRewritten(plan));
  }

  /**
   * Prints the rewritten queries. Returns false if one that the plan gives a table cannot read it.
   */
  private boolean print(Plan plan, MaterializedPlan lowered) {
    Map<RollUp, RelNode> definitions = new HashMap<>();
    lowered
        .materializations()
        .forEach(table -> definitions.put(RollUp.of(table.tableRel).orElseThrow(), table.queryRel));
    int before = leftAlone.size();
    texts.clear();
    for (String name :
        plan.chains().values().stream()
            .flatMap(chain -> chain.queries().stream())
            .distinct()
            .toList()) {
      RelNode rewritten = lowered.queries().get(name);
      try {
        if (rewritten == null) {
          throw new InputException(UNSERVED);
        }
        texts.put(
            name,
            requireNonNull(statements.get(name))
                .text(
                    rewritten,
                    rel ->
                        Rewrites.bottomUp(
                            rel, node -> RollUp.of(node).map(definitions::get).orElse(node))));
      } catch (InputException e) {
        leftAlone.put(name, requireNonNull(e.getMessage()));
      }
    }
    return leftAlone.size() == before;
  }

  private String whyNot(ExportedStatement statement) {
    List<RelNode> nodes =
        SqlInspection.nodes(Rewrites.aggregatedEarly(statement.relational())).toList();
    FluentIterable<Aggregate> aggregates = FluentIterable.from(nodes).filter(Aggregate.class);
    FluentIterable<TableScan> scans = FluentIterable.from(nodes).filter(TableScan.class);
    if (aggregates.isEmpty()) {
      return "it aggregates nothing";
    } else if (!scans.anyMatch(scan -> scan.getTable().maybeUnwrap(BaseTable.class).isPresent())) {
      return scans.stream()
          .flatMap(scan -> database.baseTableOf(scan).stream())
          .map(
              it ->
                  "it does not bound %s, which is taken for the time of %s"
                      .formatted(it.timeName(), it.name()))
          .findFirst()
          .orElse("it bounds no timestamp column");
    } else if (statement.query().target().equals(Target.EXACT)
        && aggregates
            .transformAndConcat(Aggregate::getAggCallList)
            .anyMatch(it -> it.getAggregation() instanceof Percentile)) {
      return "an exact percentile needs every row; a relative target would allow a sketch";
    }
    return aggregates.anyMatch(RollUpRewriter::isOfRange) ? "no roll-up pays for it" : UNSERVED;
  }

  private List<RollUpTable> tables(MaterializedPlan lowered) {
    SetMultimap<RollUp, String> readers = LinkedHashMultimap.create();
    lowered
        .queries()
        .forEach(
            (name, rel) ->
                SqlInspection.nodes(rel)
                    .flatMap(node -> RollUp.of(node).stream())
                    .forEach(it -> readers.put(it, name)));
    return lowered.materializations().stream()
        .map(
            table -> {
              RollUp rollUp = RollUp.of(table.tableRel).orElseThrow();
              return new RollUpTable(
                  engine,
                  rollUp,
                  table.queryRel,
                  database.sourceOf(table.queryRel),
                  List.copyOf(readers.get(rollUp)));
            })
        .toList();
  }

  private Burden burden(Collection<RollUpTable> tables) {
    UserDatabase.Source source = tables.iterator().next().source();
    int logs =
        source.settlesMillis() == null
            ? (int) tables.stream().map(ChangedWindows::logOf).distinct().count()
            : 0;
    return new Burden(
        source.table().name(),
        logs,
        logs * costs.ofLog(source),
        source.facts().needsIndex() ? source.table().timeName() : "",
        source.settlesMillis());
  }

  private double costOfRewritten(Plan plan) {
    return Maps.filterKeys(plan.shares(), texts::containsKey).values().stream()
        .mapToDouble(Double::doubleValue)
        .sum();
  }

  private Map<String, String> files(Plan plan, List<RollUpTable> tables, ExportFolder folder) {
    QueryFiles queries = new QueryFiles(declared);
    Map<String, PlannedQuery> promises = Maps.uniqueIndex(plan.queries(), it -> it.query().name());
    for (DeclaredQuery query : declared) {
      ExportedStatement statement = statements.get(query.name());
      String text = texts.get(query.name());
      if (statement != null && text != null) {
        queries.addRewritten(statement, text, requireNonNull(promises.get(query.name())));
      } else {
        queries.addOriginal(
            query.name(),
            statement == null ? query.text() : statement.original(),
            requireNonNull(leftAlone.get(query.name())));
      }
    }
    Set<String> current = tables.stream().map(RollUpTable::stored).collect(toImmutableSet());
    Set<String> known = new TreeSet<>(current);
    folder
        .earlier(SqlManifest.FILE)
        .map(SqlManifest::parse)
        .ifPresent(earlier -> known.addAll(earlier.tables()));
    Scripts scripts =
        engine == SqlEngine.POSTGRESQL
            ? PostgresScripts.of(tables)
            : DuckDbScripts.of(tables, Sets.difference(known, current));
    Map<String, String> files = new TreeMap<>(queries.texts());
    files.put("create.sql", scripts.create());
    files.put("refresh.sql", scripts.refresh());
    files.put("drop.sql", scripts.drop());
    files.put(
        SqlManifest.FILE,
        new SqlManifest(SqlManifest.VERSION, engine, List.copyOf(known), queries.promises())
            .text());
    return files;
  }
}
