package io.asap.importer;

import io.asap.input.Names;
import io.asap.input.YamlValue;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.load.Importer;
import io.asap.load.Provenance;
import io.asap.load.QuerySite;
import io.asap.load.Recording;
import io.asap.load.Settings;
import io.asap.load.SourceFile;
import io.asap.promql.PromqlDurations;
import io.asap.workload.InputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Imports Prometheus rule files and PrometheusRule resources, alone or in Kubernetes lists. */
final class RuleImporter implements Importer {
  private static final List<String> GROUP_KEYS =
      List.of("name", "interval", "query_offset", "limit", "labels", "rules");
  private static final List<String> RULE_KEYS =
      List.of("record", "alert", "expr", "for", "keep_firing_for", "labels", "annotations");

  @Override
  public boolean recognizes(SourceFile file) {
    return file.documents().stream().flatMap(RuleImporter::ruleSets).findAny().isPresent();
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    for (YamlValue document : file.documents()) {
      List<YamlValue> ruleSets = ruleSets(document).toList();
      if (ruleSets.isEmpty()) {
        declarations.warn(document.place() + ": passed over, because this document has no rules");
      }
      for (YamlValue ruleSet : ruleSets) {
        ruleSet.child("groups").items().forEach(group -> read(file, group, defaults, declarations));
      }
    }
  }

  /** Returns the mappings in a document that have a list of groups. */
  private static Stream<YamlValue> ruleSets(YamlValue yaml) {
    if (!yaml.isMapping()) {
      return Stream.empty();
    }
    String kind = yaml.get("kind").filter(YamlValue::isScalar).map(YamlValue::text).orElse("");
    if (kind.endsWith("List")) {
      return yaml.child("items").items().stream()
          .filter(YamlValue::isMapping)
          // The API server leaves the kind off the items of a typed list.
          .flatMap(
              item ->
                  kind.equals("PrometheusRuleList")
                      ? Stream.of(item.child("spec"))
                      : ruleSets(item));
    } else if (kind.equals("PrometheusRule")) {
      return Stream.of(yaml.child("spec"));
    }
    return kind.isEmpty()
            && yaml.entries().containsKey("groups")
            && yaml.child("groups").items().stream().allMatch(YamlValue::isMapping)
        ? Stream.of(yaml)
        : Stream.empty();
  }

  private static void read(
      SourceFile file, YamlValue group, Settings defaults, Declarations declarations) {
    noteUnknownKeys(group, GROUP_KEYS, declarations);
    String groupName = scalar(group, "name").orElse("group");
    for (YamlValue rule : group.child("rules").items()) {
      String name = scalar(rule, "record").or(() -> scalar(rule, "alert")).orElse("rule");
      String text = scalar(rule, "expr").orElse("").strip();
      String place = rule.isMapping() ? rule.child("expr").place() : rule.place();
      Settings own = Settings.NONE;
      Provenance provenance = Provenance.within(groupName);
      try {
        noteUnknownKeys(rule, RULE_KEYS, declarations);
        text = rule.require("expr").text().strip();
        provenance = provenance.at(new QuerySite.InRule(file.path(), rule.child("expr"), group));
        own = schedule(group, defaults);
        if (rule.oneOf(List.of("record", "alert")).equals("record")) {
          provenance = provenance.recording(recording(group, rule));
        }
      } catch (InputException e) {
        provenance = provenance.refused(e);
      }
      declarations.add(
          QueryText.isLogql(text)
              ? DeclaredQuery.skipped(name, place, text, "it is LogQL")
              : DeclaredQuery.promql(name, place, text, own, defaults, provenance));
    }
  }

  /** Rules are evaluated {@code query_offset} in the past, and their samples bear that time. */
  private static Settings schedule(YamlValue group, Settings defaults) {
    long interval =
        group
            .get("interval")
            .map(RuleImporter::millis)
            .filter(millis -> millis > 0)
            .orElse(defaults.everyMillisOrDefault());
    long offset = group.get("query_offset").map(RuleImporter::millis).orElse(0L);
    Long phase = offset == 0 ? null : Long.valueOf(-offset);
    return new Settings(interval, phase, null, offset, null, null, 1000.0 / interval);
  }

  private static long millis(YamlValue duration) {
    return duration.as(text -> text.isEmpty() ? 0 : PromqlDurations.parseMillis(text));
  }

  private static Recording recording(YamlValue group, YamlValue rule) {
    Map<String, String> labels = new HashMap<>();
    for (YamlValue owner : List.of(group, rule)) {
      owner
          .child("labels")
          .entries()
          .forEach((name, value) -> labels.put(name, value.isAbsent() ? "" : value.text()));
    }
    String metric = rule.child("record").text();
    if (metric.isBlank()) {
      throw rule.child("record").fault("'record' is empty; name the metric");
    }
    return new Recording(
        metric, labels, group.get("limit").map(limit -> (int) limit.atLeast(0)).orElse(0));
  }

  private static Optional<String> scalar(YamlValue yaml, String key) {
    return yaml.isMapping()
        ? yaml.get(key).filter(YamlValue::isScalar).map(YamlValue::text)
        : Optional.empty();
  }

  /** Thanos, Mimir and others add keys, so an unknown one is no error. It may be a typing slip. */
  private static void noteUnknownKeys(
      YamlValue yaml, List<String> known, Declarations declarations) {
    yaml.entries()
        .forEach(
            (key, value) -> {
              if (!known.contains(key)) {
                declarations.warn(
                    value.place() + ": ignored: " + Names.unknown("key", key, known).getMessage());
              }
            });
  }
}
