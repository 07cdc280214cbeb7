package io.asap.load;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.io.MoreFiles;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.data.Dataset;
import io.asap.database.Database;
import io.asap.input.FilePatterns;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Everything that a set of files declares. */
public final class Declarations {

  /** The files of a folder that are looked at; the rest are its data and its notes. */
  private static final Set<String> EXTENSIONS =
      Set.of("yaml", "yml", "json", "sql", "rules", "log", "jsonl", "ndjson");

  /** Marks of a file that is meant for us, so that a fault in it is no reason to pass it over. */
  private static final Pattern MEANT =
      Pattern.compile("(?m)^(?:groups|queries|statistics|include):|\"(?:panels|queries)\"\\s*:");

  final DataSection data = new DataSection();
  final FactSections facts = new FactSections();
  final DeploymentSection deployment = new DeploymentSection();

  /** Asked in turn. A file that was named and that none recognises is read as a workload. */
  private final List<Importer> importers;

  private final Settings overrides;
  private final Consumer<String> warnings;
  private final List<DeclaredQuery> queries = new ArrayList<>();
  private final Set<Target> defaultTargets = new HashSet<>();
  private final Set<Path> seen = new HashSet<>();

  private Declarations(List<Importer> others, Settings overrides, Consumer<String> warnings) {
    this.importers =
        ImmutableList.<Importer>builder()
            .add(new SqlFileImporter())
            .addAll(others)
            .add(new WorkloadImporter())
            .build();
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

  void noteDefaults(Settings defaults) {
    if (defaults.accuracy() != null) {
      defaultTargets.add(defaults.accuracy());
    }
  }

  public Deployment deployment() {
    return deployment.read();
  }

  public List<Database> databases() {
    return data.databases();
  }

  /** Reads and generates the data. */
  public Dataset readData() {
    return data.read(warnings);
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

  int size() {
    return queries.size();
  }

  Settings overriding(Settings defaults) {
    return overrides.orElse(defaults);
  }

  void include(Path path, Settings defaults) {
    if (Files.isDirectory(path)) {
      includeFolder(path, defaults);
    } else if (isNew(path)) {
      SourceFile file = new SourceFile(path);
      importerOf(file).orElseGet(WorkloadImporter::new).read(file, defaults, this);
    }
  }

  private void includeFolder(Path folder, Settings defaults) {
    List<Path> members = FilePatterns.filesOf(folder);
    List<Path> candidates =
        members.stream()
            .filter(
                file ->
                    EXTENSIONS.contains(MoreFiles.getFileExtension(file).toLowerCase(Locale.ROOT)))
            .toList();
    // Workloads go first: they give defaults to what they include, and say which files are data.
    List<Path> workloads = candidates.stream().filter(this::isWorkload).toList();
    for (Path member : Iterables.concat(workloads, candidates)) {
      if (!data.reads(member) && isNew(member)) {
        includeMember(member, defaults);
      }
    }
    if (workloads.isEmpty() && members.size() > candidates.size()) {
      warn(
          "%s: files passed over for their extension: %d; name one to have it read"
              .formatted(folder, members.size() - candidates.size()));
    }
  }

  private void includeMember(Path path, Settings defaults) {
    SourceFile file = null;
    Optional<Importer> importer;
    try {
      file = new SourceFile(path);
      importer = importerOf(file);
    } catch (InputException e) {
      if (file != null && MEANT.matcher(file.text()).find()) {
        throw e;
      }
      warn(e.getMessage() + " (passed over)");
      return;
    }
    if (importer.isPresent()) {
      importer.get().read(file, defaults, this);
    } else {
      warn(path + ": passed over: it is no workload, rule file, dashboard, query log or SQL");
    }
  }

  private boolean isWorkload(Path file) {
    try {
      return importerOf(new SourceFile(file)).orElse(null) instanceof WorkloadImporter;
    } catch (InputException e) {
      // Unless the file turns out to be data, the fault comes up again when it is included.
      return false;
    }
  }

  private Optional<Importer> importerOf(SourceFile file) {
    return importers.stream().filter(importer -> importer.recognizes(file)).findFirst();
  }

  private boolean isNew(Path file) {
    try {
      return seen.add(file.toRealPath());
    } catch (IOException e) {
      // A pipe has no real path, and reading a missing file says so better than this could.
      return true;
    }
  }
}
