package io.asap.export.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.export.prometheus.query.PanelTemplate;
import io.asap.export.prometheus.query.Promql;
import io.asap.export.prometheus.verify.PacedServer;
import io.asap.rel.Members;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.jspecify.annotations.Nullable;

/** How many series an operator yields: counted on the server if there is one, else estimated. */
final class SeriesCounts {
  /** The values of a label of which nothing is known. */
  private static final double USUAL_VALUES = 10;

  /** Marks a selector that stands for a derived rule. */
  private static final String DERIVED = "__asap_derived__";

  private record Counted(RecordingRule rule, RelNode rel, double series) {}

  private final Statistics statistics;
  private final StatisticsCostModel estimates;
  private final @Nullable PacedServer server;
  private final Set<LabelMatcher> broad;
  private final Map<String, Counted> rules = new HashMap<>();
  private final Map<String, DerivedRule> derived = new HashMap<>();
  private final Map<String, OptionalDouble> counted = new HashMap<>();
  private final Map<String, Double> matched = new HashMap<>();
  private final Map<RelNode, Double> rows = new WeakHashMap<>();

  /** The {@code broad} parameters pass every series, and the others one value of their label. */
  SeriesCounts(Statistics statistics, @Nullable PacedServer server, Set<LabelMatcher> broad) {
    this.statistics = statistics;
    this.estimates = new StatisticsCostModel(statistics);
    this.server = server;
    this.broad = broad;
  }

  /** Sizes a rule's metric, and returns false if the server cannot evaluate the rule. */
  boolean add(RecordingRule rule) {
    RelNode rel = Promql.algebra(rule.expression());
    boolean isStored =
        Promql.selectors(rel).stream().map(SeriesSelector::metric).allMatch(this::isOnServer);
    OptionalDouble series = isStored ? count(rule.expression()) : OptionalDouble.of(of(rel));
    series.ifPresent(count -> rules.put(rule.name(), new Counted(rule, rel, count)));
    return series.isPresent();
  }

  /**
   * Returns a query in which each selector of a derived rule is one of its source, with a mark. So
   * the planner pays for a source once, however many rules are derived from it.
   */
  String readingSource(String query, DerivedRule rule) {
    String mark = rule.written().name() + "_from_" + rule.source().name();
    derived.put(mark, rule);
    return Pattern.compile("(?<![\\w:\"])" + rule.written().name() + "(\\{)?")
        .matcher(query)
        .replaceAll(
            found ->
                "%s{%s=\"%s\"%s"
                    .formatted(
                        rule.source().name(), DERIVED, mark, found.group(1) == null ? "}" : ", "));
  }

  /** Returns the derived rule that some matchers mark. */
  Optional<RecordingRule> derived(Collection<LabelMatcher> matchers) {
    return matchers.stream()
        .filter(it -> it.name().equals(DERIVED))
        .flatMap(it -> Stream.ofNullable(derived.get(it.text())))
        .map(DerivedRule::written)
        .findFirst();
  }

  /** Returns whether the server shows that a query without placeholders has no series. */
  boolean isEmpty(String query) {
    return server != null && of(Promql.algebra(query)) == 0 && count(query).orElse(1) == 0;
  }

  /**
   * Returns whether the server shows that a rule's metric has no series that the rule did not yield
   * lately. Those would be federated, or pushed by another server.
   */
  boolean hasNoOtherSeries(RecordingRule rule) {
    String others =
        "%1$s unless (%2$s) unless last_over_time((%2$s)[5m:1m])"
            .formatted(rule.name(), rule.expression());
    return count(others).orElse(1) == 0;
  }

  Optional<RecordingRule> rule(String metric) {
    return Optional.ofNullable(rules.get(metric)).map(Counted::rule);
  }

  double of(RecordingRule rule) {
    return requireNonNull(rules.get(rule.name())).series;
  }

  double scrapeMillis(String metric) {
    SourceStatistics known = statistics.of(metric);
    return rule(metric)
        .map(rule -> (double) rule.home().intervalMillis())
        .orElse(
            known.rowsPerSecond() == 0
                ? SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS
                : 1000 * known.series() / known.rowsPerSecond());
  }

  double of(RelNode input) {
    RelNode rel = Members.definition(input);
    Double known = rows.get(rel);
    if (known == null) {
      known = derive(rel);
      rows.put(rel, known);
    }
    return known;
  }

  private double derive(RelNode rel) {
    if (rel instanceof TimeRange) {
      return selected(Promql.selector(rel));
    } else if (rel.getInputs().isEmpty()) {
      return 1;
    } else if (rel instanceof Union) {
      return rel.getInputs().stream().mapToDouble(this::of).sum();
    }
    double first = of(rel.getInput(0));
    return Promql.combinesSeries(rel) ? Math.min(first, Math.max(1, estimates.rows(rel))) : first;
  }

  private double selected(SeriesSelector selector) {
    Counted recorded =
        rules.get(derived(selector.matchers()).map(RecordingRule::name).orElse(selector.metric()));
    String metric =
        recorded == null ? selector.metric() : Promql.selectors(recorded.rel).get(0).metric();
    double all =
        recorded != null
            ? recorded.series
            : matching(
                new SeriesSelector(
                    metric,
                    Sets.filter(selector.matchers(), it -> !PanelTemplate.isParameter(it))));
    double passed = all;
    for (LabelMatcher matcher : selector.matchers()) {
      if (PanelTemplate.isParameter(matcher) && !broad.contains(matcher)) {
        passed /=
            statistics
                .of(metric)
                .distinct()
                .getOrDefault(matcher.name(), isOnServer(metric) ? 1 : USUAL_VALUES);
      }
    }
    return Math.max(Math.min(1, all), passed);
  }

  private double matching(SeriesSelector selector) {
    SourceStatistics known = statistics.of(selector.metric());
    if (known.rowsPerSecond() == 0) {
      return 0;
    } else if (selector.matchers().isEmpty() || !selector.isNamed()) {
      return known.series();
    }
    return matched.computeIfAbsent(
        selector.toString(),
        text ->
            (isOnServer(selector.metric()) ? count(text) : OptionalDouble.empty())
                .orElseGet(() -> estimates.rows(Promql.algebra(text))));
  }

  private boolean isOnServer(String metric) {
    return statistics.of(metric).origin() == SourceStatistics.Origin.FETCHED && server != null;
  }

  private OptionalDouble count(String query) {
    return counted.computeIfAbsent(query, requireNonNull(server)::count);
  }
}
