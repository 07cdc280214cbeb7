package io.asap.load;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.data.Dataset;
import io.asap.data.InsertLog;
import io.asap.data.Insertion;
import io.asap.database.Database;
import io.asap.input.FilePatterns;
import io.asap.promql.PromqlOptions;
import io.asap.sql.Dialect;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Everything that a set of files declares. */
public final class Declarations {

  final DataSection data = new DataSection();
  final FactSections facts = new FactSections();
  final DeploymentSection deployment = new DeploymentSection();

  private final Inclusion inclusion;
  private final Settings overrides;
  private final Consumer<String> warnings;
  private final List<DeclaredQuery> queries = new ArrayList<>();
  private final Set<Path> dashboards = new LinkedHashSet<>();
  private final Map<Path, InsertLog> insertLogs = new LinkedHashMap<>();
  private final Set<Target> defaultTargets = new HashSet<>();
  private final Set<Dialect> defaultDialects = EnumSet.noneOf(Dialect.class);

  private Declarations(List<Importer> others, Settings overrides, Consumer<String> warnings) {
    this.inclusion = new Inclusion(others, this);
    this.overrides = overrides;
    this.warnings = warnings;
  }

  /**
   * Reads files and folders, each file once: workloads, SQL, and what {@code importers} know.
   * {@code overrides} come before the files' defaults.
   */
  public static Declarations read(
      List<Path> paths, List<Importer> importers, Settings overrides, Consumer<String> warnings) {
    Declarations declarations = new Declarations(importers, overrides, warnings);
    // The JDBC driver takes a folder for a workload too.
    paths.forEach(declarations::noteWorkload);
    paths.forEach(path -> declarations.include(path, overrides));
    return declarations;
  }

  /**
   * Returns the queries. A rule that shares its name is prefixed with its group's, and an imported
   * query whose name is still taken is numbered.
   */
  public List<DeclaredQuery> queries() {
    Map<String, String> places = new HashMap<>();
    for (DeclaredQuery query : queries) {
      String earlier = query.imported() ? null : places.putIfAbsent(query.name(), query.place());
      if (earlier != null) {
        throw new InputException(
            "%s: the query at %s is also named '%s'; rename one"
                .formatted(query.place(), earlier, query.name()));
      }
    }
    Multiset<String> uses = HashMultiset.create(Lists.transform(queries, DeclaredQuery::name));
    ImmutableList.Builder<DeclaredQuery> named = ImmutableList.builder();
    for (DeclaredQuery query : queries) {
      String group = query.provenance().group();
      String stem =
          uses.count(query.name()) > 1 && !group.isEmpty()
              ? group + "/" + query.name()
              : query.name();
      String name = stem;
      for (int n = 2; query.imported() && places.putIfAbsent(name, query.place()) != null; n++) {
        name = stem + "_" + n;
      }
      named.add(query.named(name));
    }
    return named.build();
  }

  /** Returns the accuracy that the caller or all the workloads default to, and else exact. */
  public Target defaultTarget() {
    return defaultTargets.size() == 1
        ? defaultTargets.iterator().next()
        : Objects.requireNonNullElse(overrides.accuracy(), Target.EXACT);
  }

  /** Returns the dialect that all the workloads default to, and else Calcite's. */
  public Dialect defaultDialect() {
    return defaultDialects.size() == 1 ? defaultDialects.iterator().next() : Dialect.WORKLOAD;
  }

  void noteDefaults(Settings defaults) {
    if (defaults.dialect() != null) {
      defaultDialects.add(defaults.dialect());
    }
    if (defaults.accuracy() != null) {
      defaultTargets.add(defaults.accuracy());
    }
  }

  public Deployment deployment() {
    return deployment.read();
  }

  public PromqlOptions promqlOptions() {
    return deployment.promql();
  }

  public List<Database> databases() {
    return data.databases();
  }

  /** Reads and generates the data, with the rows that were inserted into each workload file. */
  public Dataset readData() {
    List<Insertion> inserted = new ArrayList<>();
    insertLogs.values().forEach(log -> log.readNew(inserted::addAll));
    return data.read(inserted, facts.described(), warnings);
  }

  /** Returns the logs of the workload files, by their real paths. */
  public Map<Path, InsertLog> insertLogs() {
    return ImmutableMap.copyOf(insertLogs);
  }

  void noteWorkload(Path file) {
    insertLogs.computeIfAbsent(FilePatterns.identity(file), InsertLog::new);
  }

  /** Returns the statistics that are declared, completed from those that are measured. */
  public Statistics statistics(Dataset dataset, Map<String, SourceStatistics> measured) {
    return facts.statistics(dataset, measured);
  }

  public Evidence evidence(Dataset dataset) {
    return facts.evidence(dataset);
  }

  /** Returns the metrics that the data or the statistics name. */
  public Set<String> metrics(Dataset dataset) {
    return ImmutableSet.copyOf(
        Iterables.concat(dataset.metrics(), data.metrics(), facts.metrics(dataset)));
  }

  /** Warns of statistics and evidence about anything but the data and the sources that are read. */
  public void checkSubjects(Dataset dataset, Set<String> sourcesRead) {
    facts.checkSubjects(dataset, sourcesRead, warnings);
  }

  public void warn(String message) {
    warnings.accept(message);
  }

  public void add(DeclaredQuery query) {
    queries.add(query);
  }

  /** Notes a file of dashboards, which may ask more than the queries that are declared. */
  public void addDashboard(Path file) {
    dashboards.add(file);
  }

  public List<Path> dashboards() {
    return List.copyOf(dashboards);
  }

  int size() {
    return queries.size();
  }

  Settings overriding(Settings defaults) {
    return overrides.orElse(defaults);
  }

  void include(Path path, Settings defaults) {
    inclusion.include(path, defaults);
  }
}
