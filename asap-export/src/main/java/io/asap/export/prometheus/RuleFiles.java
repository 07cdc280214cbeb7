package io.asap.export.prometheus;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.asap.export.FileCopies;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.verify.Promise;
import io.asap.export.prometheus.verify.RuleManifest;
import io.asap.input.TextFiles;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Writes the new rules, and the copies of the files that read them. */
final class RuleFiles {
  static final String RULES = "asap.rules.yaml";
  static final String ALERT = "AsapRuleEvaluationsMissed";
  static final String ALERT_SUMMARY =
      "Recorded series have a hole, and what reads them is too low or empty there.";
  private static final String FILL = "asap.fill.yml";
  private static final String FILL_HEADER =
      """
      # Written by asap export, to fill the history of %s. Do not load this file.
      # Here each rule reads the samples themselves, since promtool cannot fill one rule from another.
      # It skips the times that are recorded already, which a sum over time would count twice.
      groups:
      """
          .formatted(RULES);
  private static final String RETIRED =
      "# Retired. Delete it once each earlier copy is replaced, by a new one or by its original.\n";
  private static final String RESOURCE = "asap.prometheusrule.yml";

  private static final String ALERT_GROUP =
      """
      - name: asap.alerts
        rules:
          - alert: %s
            expr: |
              increase(prometheus_rule_group_iterations_missed_total{rule_group=~".*;asap[.].*"}[10m]) > 0
              or increase(prometheus_rule_evaluation_failures_total{rule_group=~".*;asap[.].*"}[10m]) > 0
            labels:
              severity: warning
            annotations:
              summary: %s
      """
          .formatted(ALERT, ALERT_SUMMARY);

  private static final Comparator<RecordingRule> BY_HOME =
      Comparator.comparing((RecordingRule rule) -> rule.home().name())
          .thenComparing(RecordingRule::name);

  private RuleFiles() {}

  /** Returns the new rules as they are deployed. A derived one comes after its source. */
  static List<RecordingRule> written(List<Rewrite> rewrites) {
    Map<String, DerivedRule> derived = new HashMap<>();
    Set<RecordingRule> read = new TreeSet<>(BY_HOME);
    for (Rewrite rewrite : rewrites) {
      rewrite.derived().forEach(rule -> derived.putIfAbsent(rule.written().name(), rule));
      read.addAll(rewrite.newRules());
    }
    Set<RecordingRule> ordered = new LinkedHashSet<>();
    read.forEach(rule -> addWithSources(rule, derived, ordered));
    return List.copyOf(ordered);
  }

  private static void addWithSources(
      RecordingRule rule, Map<String, DerivedRule> derived, Set<RecordingRule> ordered) {
    DerivedRule how = derived.get(rule.name());
    if (how != null) {
      addWithSources(how.source(), derived, ordered);
    }
    ordered.add(how == null ? rule : how.written());
  }

  /**
   * Returns the export's files by their names. The {@code inputs} hold all queries, changed or not.
   */
  static Map<String, String> of(
      List<Rewrite> rewrites,
      List<RecordingRule> retired,
      RuleManifest manifest,
      Collection<Path> inputs) {
    FileCopies copies = new FileCopies(inputs);
    Set<RecordingRule> rules = new TreeSet<>(BY_HOME);
    for (Rewrite rewrite : rewrites) {
      EditableQuery query = rewrite.query();
      copies.replace(query.file(), query.expression(), query.template().restore(rewrite.text()));
      for (RecordingRule rule : rewrite.newRules()) {
        YamlValue group = rule.home().group();
        if (rules.add(rule) && group != null) {
          copies.prepend(
              query.file(),
              group.child("rules").items().get(0),
              "Shared by later rules of this group, which stay " + Promise.EXACT.words() + ".",
              ImmutableMap.of("record", rule.name(), "expr", rule.expression()));
        }
      }
    }
    List<RecordingRule> loaded = new ArrayList<>(written(rewrites));
    loaded.addAll(retired);
    loaded.sort(Comparator.comparing(rule -> rule.home().name()));
    String own = groups(loaded, rule -> retired.contains(rule) ? RETIRED : readers(rule, manifest));
    String groups = own.isEmpty() ? "" : own + ALERT_GROUP;
    Map<String, String> files = new TreeMap<>();
    files.put(RuleManifest.FILE, manifest.json());
    boolean needsHistory = rules.stream().anyMatch(rule -> rule.home().group() == null);
    files.put(
        RULES,
        groups.isEmpty()
            ? "groups: []\n"
            : (needsHistory ? header(manifest) : "") + "groups:\n" + groups.indent(2));
    if (needsHistory) {
      files.put(
          FILL,
          FILL_HEADER
              + groups(rules.stream().map(RuleFiles::filling).toList(), any -> "").indent(2));
      files.put(PromtoolTests.FILE, PromtoolTests.of(manifest, retired));
    }
    if (!groups.isEmpty()) {
      resource(inputs).ifPresent(head -> files.put(RESOURCE, head + groups.indent(4)));
    }
    copies
        .texts()
        .forEach(
            (name, text) -> {
              if (files.putIfAbsent(name, text) != null) {
                throw new InputException(
                    "an input is named " + name + ", as a file of the export is; rename it");
              }
            });
    return files;
  }

  /** The ticks of promtool are not the server's, so its samples would not replace recorded ones. */
  private static RecordingRule filling(RecordingRule rule) {
    return new RecordingRule(
        rule.name(),
        "(%s) unless on () count_over_time(%s[%s])"
            .formatted(
                rule.expression(), rule.name(), Durations.format(rule.home().intervalMillis())),
        rule.home());
  }

  /** Returns how far back the readers of the export's file reach. */
  static long historyMillis(RuleManifest manifest) {
    return manifest.rules().stream()
        .filter(rule -> !rule.isInGroup())
        .mapToLong(RuleManifest.Recorded::historyMillis)
        .max()
        .orElse(0);
  }

  private static String header(RuleManifest manifest) {
    // Viewers zoom out, so the fill covers Prometheus's default retention at least.
    long seconds = Math.max(historyMillis(manifest), Duration.ofDays(15).toMillis()) / 1000;
    return """
        # Written by asap export. Cut over in two steps.
        # 1. Load this file, and note the time: LIVE=$(date +%%s)
        #    Three hours later, when Prometheus's head has moved on, fill the history before that time:
        #      promtool tsdb create-blocks-from rules --url "$PROMETHEUS" \\
        #        --start $((LIVE - %d)) --end "$LIVE" --output-dir blocks %s
        #    and move the blocks into Prometheus's data folder. Then restart it.
        # 2. Once asap verify finds the history whole, put the copies in the place of their originals.
        """
        .formatted(seconds, FILL);
  }

  private static String readers(RecordingRule rule, RuleManifest manifest) {
    return manifest.readers().stream()
        .filter(reader -> reader.rules().contains(rule.name()))
        .map(
            reader ->
                "# %s: %s\n"
                    .formatted(
                        reader.name().replaceAll("[\\p{C}\\p{Z}]", " "), reader.promise().words()))
        .collect(joining());
  }

  private static String groups(
      Collection<RecordingRule> rules, Function<RecordingRule, String> comment) {
    StringBuilder text = new StringBuilder();
    RecordingRule.Home home = null;
    for (RecordingRule rule : Iterables.filter(rules, it -> it.home().group() == null)) {
      if (!rule.home().equals(home)) {
        home = rule.home();
        text.append(
            "- name: %s\n  interval: %s\n"
                .formatted(home.name(), Durations.format(home.intervalMillis())));
        text.append(
            home.offsetMillis() == 0
                ? ""
                : "  query_offset: " + Durations.format(home.offsetMillis()) + "\n");
        text.append("  rules:\n");
      }
      text.append(comment.apply(rule).indent(4));
      text.append(
          "    - record: %s\n      expr: %s\n"
              .formatted(rule.name(), FileCopies.yaml(rule.expression())));
    }
    return text.toString();
  }

  /** The operator picks up a resource by its labels and namespace, so those are an input's. */
  private static Optional<String> resource(Collection<Path> inputs) {
    return inputs.stream()
        .flatMap(file -> Yaml.parse(file, TextFiles.read(file)).stream())
        .filter(
            it ->
                it.isMapping()
                    && it.get("kind")
                        .filter(YamlValue::isScalar)
                        .map(YamlValue::text)
                        .equals(Optional.of("PrometheusRule")))
        .findFirst()
        .map(
            like -> {
              StringBuilder text =
                  new StringBuilder(
                      "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata:\n  name: asap\n");
              YamlValue metadata = like.child("metadata");
              metadata
                  .get("namespace")
                  .ifPresent(
                      it -> text.append("  namespace: " + FileCopies.yaml(it.text()) + "\n"));
              return text
                  + metadata.child("labels").entries().entrySet().stream()
                      .filter(label -> label.getValue().isScalar())
                      .map(
                          label ->
                              FileCopies.yaml(label.getKey())
                                  + ": "
                                  + FileCopies.yaml(label.getValue().text()))
                      .collect(joining(", ", "  labels: {", "}\nspec:\n  groups:\n"));
            });
  }
}
