package io.asap.export.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The recording rules that a server evaluates, in its order, as its API lists them. */
final class DeployedRules {
  private static final Pattern EXPORTED = Pattern.compile(RecordingRule.PREFIX + "[\\w:]+");

  private record Listed(String group, String metric, String expression) {}

  private final List<Listed> rules = new ArrayList<>();

  DeployedRules(JsonNode groups) {
    for (JsonNode group : groups) {
      for (JsonNode rule : group.path("rules")) {
        rules.add(
            new Listed(
                group.path("name").asText(),
                rule.path("name").asText(),
                rule.path("query").asText()));
      }
    }
  }

  /** Returns whether no rule records a metric, but perhaps one in a group of some name. */
  boolean hasNoWriterBut(String metric, String group) {
    List<String> writers =
        rules.stream().filter(rule -> rule.metric.equals(metric)).map(Listed::group).toList();
    return writers.isEmpty() || writers.equals(List.of(group));
  }

  /**
   * Returns the rules of an earlier export that this one has no use for. Its file replaces theirs
   * before the copies are switched, so it must go on recording them.
   */
  List<RecordingRule> retired(List<RecordingRule> written, RuleCatalog catalog) {
    Set<String> seen = new HashSet<>(Lists.transform(written, RecordingRule::name));
    List<RecordingRule> retired = new ArrayList<>();
    for (Listed rule : rules) {
      RecordingRule.Home home = catalog.home(rule.group).orElse(null);
      if (home != null && EXPORTED.matcher(rule.metric).matches() && seen.add(rule.metric)) {
        retired.add(new RecordingRule(rule.metric, rule.expression, home));
      }
    }
    return retired;
  }
}
