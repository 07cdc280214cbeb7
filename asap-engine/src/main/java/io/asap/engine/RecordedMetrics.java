package io.asap.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.load.DeclaredQuery;
import io.asap.load.Recording;
import io.asap.series.MetricTable;
import io.asap.workload.Query;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The metrics that a workload's rules record, its queries read, and its data does not hold. */
final class RecordedMetrics {
  private final Map<String, Recording> byRule = new LinkedHashMap<>();
  private final Set<String> all = new HashSet<>();
  private final Set<String> rules = new HashSet<>();

  RecordedMetrics(List<DeclaredQuery> declared, List<Query> planned, Set<String> stored) {
    Set<String> names = planned.stream().map(Query::name).collect(toImmutableSet());
    ListMultimap<String, FilteredScan> scans =
        Multimaps.index(
            planned.stream().flatMap(query -> FilteredScan.in(query.rel())).iterator(),
            FilteredScan::source);
    for (DeclaredQuery query : declared) {
      Recording recording = query.provenance().recording();
      if (!query.provenance().group().isEmpty()) {
        rules.add(query.name());
      }
      if (recording != null) {
        all.add(recording.metric());
      }
      if (recording != null
          && names.contains(query.name())
          && !stored.contains(recording.metric())
          && (scans.containsKey(recording.metric())
              || scans.get(MetricTable.ALL.name()).stream()
                  .anyMatch(scan -> scan.reads(recording.metric())))) {
        byRule.put(query.name(), recording);
      }
    }
  }

  /** Returns how a query's answers are recorded, if another query reads them. */
  Optional<Recording> of(Query query) {
    return Optional.ofNullable(byRule.get(query.name()));
  }

  List<String> metrics() {
    return byRule.values().stream().map(Recording::metric).distinct().toList();
  }

  /** Returns whether a rule records a metric, even one that no query reads. */
  boolean hasRuleFor(String metric) {
    return all.contains(metric);
  }

  boolean contains(String metric) {
    return byRule.values().stream().anyMatch(recording -> recording.metric().equals(metric));
  }

  /**
   * Puts rules before other queries, which so see what is recorded at their own time. A rule that
   * is read becomes exact, because a sample does not carry its error to its readers.
   */
  List<Query> arrange(List<Query> queries, Consumer<String> warnings) {
    if (byRule.isEmpty()) {
      return queries;
    }
    long inexact = queries.stream().filter(this::needsTightening).count();
    if (inexact > 0) {
      warnings.accept(
          "recording rules that other queries read stay exact (" + inexact + " of them)");
    }
    return queries.stream()
        .sorted(Comparator.comparing(query -> !rules.contains(query.name())))
        .map(
            query ->
                needsTightening(query)
                    ? new Query(
                        query.name(), query.text(), query.rel(), query.schedule(), Target.EXACT)
                    : query)
        .toList();
  }

  private boolean needsTightening(Query query) {
    return of(query).isPresent() && !query.target().equals(Target.EXACT);
  }

  /** Predicts the recorded metrics of which nothing is known from the answers of their rules. */
  Map<String, SourceStatistics> predict(List<Query> queries, Statistics known) {
    ListMultimap<String, Query> recorders = LinkedListMultimap.create();
    queries.forEach(
        query -> of(query).ifPresent(recording -> recorders.put(recording.metric(), query)));
    Map<String, SourceStatistics> sources = new LinkedHashMap<>(known.sources());
    Map<String, SourceStatistics> predicted = new LinkedHashMap<>();
    for (String metric : recorders.keySet()) {
      SourceStatistics prediction =
          predict(recorders.get(metric), new StatisticsCostModel(new Statistics(sources)));
      sources.putIfAbsent(metric, prediction);
      predicted.put(metric, prediction);
    }
    return predicted;
  }

  private SourceStatistics predict(List<Query> recorders, StatisticsCostModel sizes) {
    double series = 0;
    double perSecond = 0;
    SetMultimap<String, String> values = LinkedHashMultimap.create();
    for (Query rule : recorders) {
      double rows = Math.max(1, Math.rint(sizes.rows(rule.rel())));
      series += rows;
      perSecond += rows * 1000 / rule.schedule().intervalMillis();
      of(rule).orElseThrow().labels().forEach(values::put);
    }
    return new SourceStatistics(
        SourceStatistics.Origin.RECORDED,
        perSecond,
        series,
        Maps.transformValues(values.asMap(), its -> (double) its.size()));
  }
}
