package io.asap.export.prometheus;

import com.google.common.base.Splitter;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.asap.export.FileCopies;
import io.asap.export.prometheus.query.Promql;
import io.asap.export.prometheus.verify.Promise;
import io.asap.export.prometheus.verify.RuleManifest;
import io.asap.rel.UniqueCheck;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Join;

/**
 * Writes unit tests for {@code promtool test rules}. On made-up series, each panel with an exact
 * promise must equal its original, each other rule its expression, and the alert must fire.
 */
final class PromtoolTests {
  static final String FILE = "asap.test.yml";

  private static final String CASE =
      """
        - name: %s
          interval: 15s
          input_series: %s
          promql_expr_test:
            - expr: %s
              eval_time: 2m
              exp_samples: []
      """;

  private static final String ALERT_CASE =
      """
        - name: a missed evaluation is reported
          interval: 1m
          input_series:
            - series: 'prometheus_rule_group_iterations_missed_total{rule_group="f;asap.panels"}'
              values: 0 0 1
          alert_rule_test:
            - alertname: %s
              eval_time: 2m
              exp_alerts:
                - exp_labels: {severity: warning, rule_group: f;asap.panels}
                  exp_annotations: {summary: '%s'}
      """
          .formatted(RuleFiles.ALERT, RuleFiles.ALERT_SUMMARY);

  /** The metrics of which a second series might be a duplicate, and fail some rule. */
  private final Set<String> single = new HashSet<>();

  private PromtoolTests(RuleManifest manifest, List<RecordingRule> retired) {
    Streams.concat(
            retired.stream().map(RecordingRule::expression),
            manifest.rules().stream().map(RuleManifest.Recorded::expression),
            manifest.readers().stream().map(it -> it.texts().original()))
        .map(Promql::algebra)
        .filter(
            rel ->
                Promql.operators(rel)
                    .anyMatch(it -> it instanceof Join || it instanceof UniqueCheck))
        .forEach(rel -> Promql.selectors(rel).forEach(it -> single.add(it.metric())));
  }

  static String of(RuleManifest manifest, List<RecordingRule> retired) {
    PromtoolTests tests = new PromtoolTests(manifest, retired);
    StringBuilder text =
        new StringBuilder(
            "rule_files: [%s]\nevaluation_interval: 30s\ntests:\n".formatted(RuleFiles.RULES));
    Set<String> tested = new HashSet<>();
    for (RuleManifest.Reader reader : manifest.readers()) {
      if (reader.promise() == Promise.LAST_TICK
          && manifest.rulesOf(reader).get(0).offsetMillis() == 0) {
        text.append(tests.comparing(reader.name(), reader.texts()));
        tested.addAll(reader.rules());
      }
    }
    for (RuleManifest.Recorded rule : manifest.rules()) {
      if (!rule.isInGroup() && rule.offsetMillis() == 0 && !tested.contains(rule.name())) {
        text.append(
            tests.comparing(rule.name(), new RuleManifest.Texts(rule.expression(), rule.name())));
      }
    }
    return text + ALERT_CASE;
  }

  /** A metric gets a series that its first selector matches, and one that the variables may not. */
  private String comparing(String name, RuleManifest.Texts texts) {
    Set<String> variable = new TreeSet<>(Set.of("copy"));
    Promql.selectors(Promql.algebra(texts.rewritten()))
        .forEach(it -> it.matchers().forEach(matcher -> variable.add(matcher.name())));
    Set<String> seen = new HashSet<>();
    StringBuilder input = new StringBuilder();
    for (SeriesSelector selector : Promql.selectors(Promql.algebra(texts.original()))) {
      if (seen.add(selector.metric())) {
        Map<String, String> labels = matching(selector);
        input.append(series(labels, "1+10x8"));
        variable.forEach(label -> labels.put(label, "other"));
        input.append(single.contains(selector.metric()) ? "" : series(labels, "5+25x8"));
      }
    }
    String differences =
        "((%1$s) unless (%2$s)) or ((%2$s) unless (%1$s)) or abs((%1$s) - (%2$s)) > 1e-9 * abs(%1$s)"
            .formatted(texts.original(), texts.rewritten());
    return CASE.formatted(FileCopies.yaml(name), input, FileCopies.yaml(differences))
        .replace(": \n", ":\n");
  }

  private static String series(Map<String, String> labels, String values) {
    Set<LabelMatcher> matchers = new LinkedHashSet<>();
    labels.forEach((name, value) -> matchers.add(new LabelMatcher(name, "=", value)));
    String series =
        new SeriesSelector(
                MetricTable.ALL.name(), Sets.filter(matchers, it -> !it.text().isEmpty()))
            .toString();
    return "\n      - series: %s\n        values: %s".formatted(FileCopies.yaml(series), values);
  }

  /** Guesses values from the matchers' own texts, which works for lists and simple patterns. */
  private static Map<String, String> matching(SeriesSelector selector) {
    Map<String, String> labels = new TreeMap<>(Map.of(Labels.NAME, selector.metric()));
    Multimaps.index(selector.matchers(), LabelMatcher::name)
        .asMap()
        .forEach(
            (label, matchers) ->
                Stream.concat(matchers.stream().flatMap(PromtoolTests::guesses), Stream.of("a"))
                    .filter(
                        value ->
                            LabelMatcher.compile(matchers)
                                .test(Labels.copyOf(Map.of(label, value))))
                    .findFirst()
                    .ifPresent(value -> labels.putIfAbsent(label, value)));
    return labels;
  }

  private static Stream<String> guesses(LabelMatcher matcher) {
    String plain = matcher.text().replaceAll("\\.[*+]?", "0").replaceAll("[()^$\\\\]", "");
    return Stream.concat(
        matcher.listedValues().stream().flatMap(values -> values.stream().sorted()),
        Splitter.on('|').splitToStream(plain));
  }
}
