package io.asap.load;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.asap.accuracy.Evidence;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.data.Dataset;
import io.asap.data.StoredTable;
import io.asap.input.Names;
import io.asap.input.Quantities;
import io.asap.input.YamlValue;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The {@code statistics} and {@code evidence} of workload files, which both describe the data. */
final class FactSections {
  /** Far above any real source, and low enough that the costs of its queries stay finite. */
  private static final double LARGEST_SIZE = 1e12;

  private final Map<String, YamlValue> statistics = new LinkedHashMap<>();
  private final Map<String, YamlValue> evidence = new LinkedHashMap<>();

  void add(YamlValue statisticsSection, YamlValue evidenceSection) {
    add(
        statisticsSection,
        List.of("series", "scrape_interval", "rows_per_second", "distinct", "skew"),
        statistics);
    add(evidenceSection, Names.of(Evidence.Fact.class), evidence);
  }

  private static void add(YamlValue section, List<String> keys, Map<String, YamlValue> subjects) {
    section
        .entries()
        .forEach(
            (subject, yaml) -> {
              yaml.allowKeys(keys);
              YamlValue earlier = subjects.putIfAbsent(subject, yaml);
              if (earlier != null) {
                throw yaml.fault(
                    "'" + subject + "' is already described at " + earlier.place() + "; keep one");
              }
            });
  }

  /** Returns the names that have statistics. */
  Set<String> described() {
    return statistics.keySet();
  }

  /** Returns the names that have statistics and are no tables. */
  List<String> metrics(Dataset dataset) {
    return statistics.keySet().stream()
        .filter(name -> dataset.table(name).isEmpty())
        .map(dataset.databases()::spelling)
        .toList();
  }

  Statistics statistics(Dataset dataset, Map<String, SourceStatistics> measured) {
    Map<String, SourceStatistics> sources = new LinkedHashMap<>(measured);
    statistics.forEach(
        (name, yaml) -> {
          Optional<StoredTable> table = dataset.table(name);
          String source =
              table.map(StoredTable::name).orElseGet(() -> dataset.databases().spelling(name));
          SourceStatistics known =
              Optional.ofNullable(sources.get(source))
                  .filter(it -> !it.equals(SourceStatistics.ABSENT))
                  .orElse(SourceStatistics.DEFAULT);
          Map<String, Double> distinct = new LinkedHashMap<>(known.distinct());
          yaml.child("distinct")
              .entries()
              .forEach(
                  (column, count) ->
                      distinct.put(
                          table.map(t -> column(t, column, count)).orElse(column),
                          count.atLeast(1)));
          sources.put(
              source,
              table.isPresent()
                  ? ofTable(table.get(), yaml, known, distinct)
                  : ofMetric(yaml, known, distinct));
        });
    return new Statistics(sources);
  }

  private static SourceStatistics ofTable(
      StoredTable table, YamlValue yaml, SourceStatistics known, Map<String, Double> distinct) {
    yaml.allowKeys("rows_per_second", "distinct", "skew");
    Map<String, Double> skew = new LinkedHashMap<>(known.skew());
    yaml.child("skew")
        .entries()
        .forEach((name, exponent) -> skew.put(column(table, name, exponent), exponent.atLeast(0)));
    return SourceStatistics.ofTable(
        SourceStatistics.Origin.DECLARED,
        yaml.get("rows_per_second").map(rate -> size(rate, 0)).orElse(known.rowsPerSecond()),
        distinct,
        skew);
  }

  private static SourceStatistics ofMetric(
      YamlValue yaml, SourceStatistics known, Map<String, Double> distinct) {
    yaml.allowKeys("series", "scrape_interval", "rows_per_second", "distinct");
    double series = yaml.get("series").map(count -> size(count, 1)).orElse(known.series());
    Optional<Double> declaredRate = yaml.get("rows_per_second").map(rate -> size(rate, 0));
    Optional<Double> scrapedRate =
        yaml.get("scrape_interval")
            .map(every -> series * 1000 / every.as(Quantities::positiveMillis));
    if (declaredRate.isPresent() && scrapedRate.isPresent()) {
      throw yaml.fault("'rows_per_second' follows from 'scrape_interval'; keep one");
    }
    double rate =
        declaredRate.or(() -> scrapedRate).orElse(known.rowsPerSecond() / known.series() * series);
    return new SourceStatistics(SourceStatistics.Origin.DECLARED, rate, series, distinct);
  }

  private static double size(YamlValue value, int least) {
    if (value.atLeast(least) > LARGEST_SIZE) {
      throw value.fault(
          value.text() + " is too large; a count of series or a rate is at most 1e12");
    }
    return value.number();
  }

  Evidence evidence(Dataset dataset) {
    Map<String, Map<Evidence.Fact, Double>> subjects = new LinkedHashMap<>();
    evidence.forEach(
        (subject, yaml) -> {
          Map<Evidence.Fact, Double> facts = new EnumMap<>(Evidence.Fact.class);
          yaml.entries()
              .forEach(
                  (key, value) -> {
                    Evidence.Fact fact = Names.constant("fact", key, Evidence.Fact.class);
                    facts.put(
                        fact,
                        fact == Evidence.Fact.SETTLES_AFTER
                            ? settlesAfter(subject, value, dataset)
                            : value.number());
                  });
          if (facts.getOrDefault(Evidence.Fact.MIN, Double.NEGATIVE_INFINITY)
              > facts.getOrDefault(Evidence.Fact.MAX, Double.POSITIVE_INFINITY)) {
            throw yaml.fault("'min' is above 'max'; correct one");
          }
          subjects.put(spelling(subject, yaml, dataset), facts);
        });
    return new Evidence(subjects);
  }

  private static double settlesAfter(String subject, YamlValue value, Dataset dataset) {
    boolean isInDatabase =
        subject.contains(".")
            && Names.find(subject.replaceFirst("\\.[^.]+$", ""), dataset.databases().names())
                .isPresent();
    if (!isInDatabase && dataset.table(subject).isEmpty()) {
      throw value.fault("only a database's table settles; write this under SCHEMA.TABLE");
    }
    return value.as(Quantities::millis);
  }

  /** A misspelt name would otherwise leave its source with the defaults, unnoticed. */
  void checkSubjects(Dataset dataset, Set<String> sourcesRead, Consumer<String> warnings) {
    Set<String> known = Sets.union(sourcesRead, dataset.metrics());
    for (Map.Entry<String, YamlValue> entry :
        Iterables.concat(statistics.entrySet(), evidence.entrySet())) {
      String subject = entry.getKey();
      if (!known.contains(dataset.databases().spelling(subject))
          && dataset.databases().table(subject).isEmpty()
          && tableOf(subject, dataset).isEmpty()) {
        warnings.accept(
            "%s: '%s' is in no data and no query; check its spelling"
                .formatted(entry.getValue().place(), subject));
      }
    }
  }

  /** Returns {@code table.column} as the data spells it, or a metric's name as it is. */
  private static String spelling(String subject, YamlValue yaml, Dataset dataset) {
    Optional<StoredTable> table = tableOf(subject, dataset);
    if (table.isEmpty()) {
      return dataset.databases().spelling(subject);
    }
    String name = table.get().name();
    if (subject.length() == name.length()) {
      throw yaml.fault("evidence is about a column; write " + name + ".COLUMN");
    }
    return name + "." + column(table.get(), subject.substring(name.length() + 1), yaml);
  }

  private static Optional<StoredTable> tableOf(String subject, Dataset dataset) {
    return dataset.table(subject).or(() -> dataset.table(subject.replaceFirst("\\..*", "")));
  }

  private static String column(StoredTable table, String name, YamlValue yaml) {
    Set<String> columns = table.columns().keySet();
    return Names.find(name, columns)
        .orElseThrow(() -> Names.unknown("column", name, columns).at(yaml.place()));
  }
}
