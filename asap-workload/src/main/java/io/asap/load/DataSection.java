package io.asap.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.asap.data.ColumnType;
import io.asap.data.Dataset;
import io.asap.data.DecimalMark;
import io.asap.data.ExpositionFile;
import io.asap.data.GeneratedMetric;
import io.asap.data.Insertion;
import io.asap.data.MetricFiles;
import io.asap.data.Notation;
import io.asap.data.SampleCollector;
import io.asap.data.StoredTable;
import io.asap.data.TableFiles;
import io.asap.database.Database;
import io.asap.input.FilePatterns;
import io.asap.input.Names;
import io.asap.input.Times;
import io.asap.input.YamlValue;
import io.asap.series.Labels;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The {@code data} of workload files. All keys are checked before any data is read. */
final class DataSection {
  private static final List<String> KINDS = List.of("table", "metric", "metrics");
  private static final List<String> FILE_KEYS =
      List.of("files", "time", "time_zone", "time_format", "time_unit", "decimal");

  private final List<TableFiles> tables = new ArrayList<>();
  private final Map<String, YamlValue> tableNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Database> databases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<Path> named = new HashSet<>();
  private final Set<String> metrics = new LinkedHashSet<>();
  private final List<BiConsumer<SampleCollector, Consumer<String>>> sampleSources =
      new ArrayList<>();

  void add(YamlValue source, Path folder) {
    if (source.entries().containsKey("jdbc") || source.entries().containsKey("schema")) {
      addDatabase(source);
      return;
    }
    if (KINDS.stream().noneMatch(source.entries()::containsKey)) {
      source.allowKeys(
          fileKeys(
              "table",
              "metric",
              "metrics",
              "schema",
              "jdbc",
              "columns",
              "value",
              "labels",
              "generate",
              "at"));
    }
    switch (source.oneOf(KINDS)) {
      case "table" -> addTable(source, folder);
      case "metric" -> addMetric(source, folder);
      default -> addExposition(source, folder);
    }
  }

  boolean reads(Path file) {
    return named.contains(file.toAbsolutePath().normalize());
  }

  Set<String> metrics() {
    return metrics;
  }

  List<Database> databases() {
    return List.copyOf(databases.values());
  }

  /**
   * Reads the data, with what was inserted into it.
   *
   * @param described the names that have statistics, which are metrics unless they are tables
   */
  Dataset read(List<Insertion> inserted, Set<String> described, Consumer<String> warnings) {
    List<StoredTable> stored = new ArrayList<>();
    for (TableFiles table : tables) {
      stored.add(
          table.read(
              inserted.stream()
                  .filter(rows -> rows.table().equalsIgnoreCase(table.name()))
                  .toList(),
              warnings));
    }
    SampleCollector samples = new SampleCollector();
    sampleSources.forEach(source -> source.accept(samples, warnings));
    Set<String> known =
        ImmutableSet.copyOf(Iterables.concat(metrics, samples.metrics(), described));
    for (Insertion rows : inserted) {
      if (!tableNames.containsKey(rows.table())) {
        Names.find(rows.table(), known)
            .ifPresentOrElse(
                metric -> samples.add(metric, rows, warnings),
                () -> warnings.accept(rows.orphaned()));
      }
    }
    Dataset dataset = new Dataset(stored, samples.finish(warnings));
    for (String metric : Sets.union(metrics, dataset.metrics())) {
      YamlValue table = tableNames.get(metric);
      if (table != null) {
        throw table.fault("a metric is also named '" + metric + "'; rename the table");
      }
    }
    return dataset;
  }

  private void addDatabase(YamlValue source) {
    source.allowKeys("schema", "jdbc");
    YamlValue name = source.require("schema");
    YamlValue jdbc = source.require("jdbc");
    if (jdbc.entries().keySet().stream().anyMatch(key -> key.contains(":"))) {
      // Naming such a key would repeat a URL or a password.
      throw jdbc.fault("a key holds a ':'; write 'url: jdbc:...', with a space after each key's");
    }
    jdbc.allowKeys("url", "user", "password_env", "schema");
    if (name.text().equalsIgnoreCase("workload") || name.text().equalsIgnoreCase("metadata")) {
      throw name.fault(
          "the JDBC driver has a schema '" + name.text() + "' of its own; choose another name");
    }
    Database database =
        new Database(
            name.text(),
            jdbc.require("url").text(),
            jdbc.get("user").map(YamlValue::text).orElse(null),
            jdbc.get("password_env")
                .map(variable -> variable.as(DataSection::environment))
                .orElse(null),
            jdbc.get("schema").map(YamlValue::text).orElse(null),
            jdbc.place());
    Database earlier = databases.putIfAbsent(name.text(), database);
    if (earlier != null) {
      throw name.fault(
          "the schema '%s' is already declared at %s; rename one"
              .formatted(name.text(), earlier.place()));
    }
  }

  private static String environment(String variable) {
    String value = System.getenv(variable);
    checkArgument(value != null, "the environment has no %s; set it to the password", variable);
    return value;
  }

  private void addTable(YamlValue source, Path folder) {
    source.allowKeys(fileKeys("table", "columns"));
    YamlValue name = source.require("table");
    YamlValue earlier = tableNames.putIfAbsent(name.text(), name);
    if (earlier != null) {
      throw name.fault(
          "the table '%s' is already declared at %s; list all its files there"
              .formatted(name.text(), earlier.place()));
    }
    Map<String, ColumnType> types =
        ImmutableMap.copyOf(
            Maps.transformValues(
                source.child("columns").entries(),
                type -> type.as(text -> Names.constant("type", text, ColumnType.class))));
    tables.add(
        new TableFiles(
            name.text(),
            files(types.isEmpty() ? source.require("files") : source.child("files"), folder),
            source.get("time").map(YamlValue::text).orElse(null),
            types,
            notation(source)));
  }

  private void addMetric(YamlValue source, Path folder) {
    String name = source.require("metric").text();
    if (name.isEmpty()) {
      throw source.fault("the metric's name is empty; give one");
    }
    metrics.add(name);
    Labels labels = labels(source).with(Labels.NAME, name);
    if (source.get("generate").isPresent()) {
      source.allowKeys("metric", "labels", "generate");
      GeneratedMetric generated = GenerateSection.read(source.child("generate"), labels);
      sampleSources.add((samples, warnings) -> generated.generate(samples));
      return;
    }
    source.allowKeys(fileKeys("metric", "value", "labels", "generate"));
    MetricFiles files =
        new MetricFiles(
            labels,
            files(source.require("files"), folder),
            source.get("time").map(YamlValue::text).orElse("timestamp"),
            source.get("value").map(YamlValue::text).orElse("value"),
            notation(source));
    sampleSources.add(files::read);
  }

  private void addExposition(YamlValue source, Path folder) {
    source.allowKeys("metrics", "labels", "at");
    Long at = source.get("at").map(time -> time.as(Times::parse)).orElse(null);
    for (Path file : files(source.child("metrics"), folder)) {
      sampleSources.add(new ExpositionFile(file, labels(source), at)::read);
    }
  }

  private static List<String> fileKeys(String... others) {
    return ImmutableList.<String>builder().add(others).addAll(FILE_KEYS).build();
  }

  /** A file that two patterns match is read once. */
  private List<Path> files(YamlValue patterns, Path folder) {
    Map<Path, Path> files = new LinkedHashMap<>();
    patterns.items().stream()
        .flatMap(pattern -> pattern.as(text -> FilePatterns.match(folder, text)).stream())
        .flatMap(path -> FilePatterns.filesOf(path).stream())
        .forEach(file -> files.putIfAbsent(file.toAbsolutePath().normalize(), file));
    if (files.isEmpty() && !patterns.isAbsent()) {
      throw patterns.fault("this names no file; list at least one");
    }
    named.addAll(files.keySet());
    return List.copyOf(files.values());
  }

  private static Labels labels(YamlValue source) {
    return Labels.copyOf(Maps.transformValues(source.child("labels").entries(), YamlValue::text));
  }

  private static Notation notation(YamlValue source) {
    return new Notation(
        source.get("time_zone").map(zone -> zone.as(Times::zone)).orElse(ZoneOffset.UTC),
        source.get("time_format").map(format -> format.as(DataSection::timeFormat)).orElse(null),
        source
            .get("time_unit")
            .map(unit -> unit.as(text -> Names.constant("unit", text, Times.Unit.class)))
            .orElse(null),
        source
            .get("decimal")
            .map(mark -> mark.as(text -> Names.constant("mark", text, DecimalMark.class)))
            .orElse(null));
  }

  private static DateTimeFormatter timeFormat(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", "");
    checkArgument(
        !letters.contains("h") || letters.contains("a"),
        "hh counts to 12; write HH, or add a for AM and PM");
    checkArgument(
        !letters.contains("Y") && !letters.contains("D"),
        "write the year as yyyy and the day as dd");
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }
}
