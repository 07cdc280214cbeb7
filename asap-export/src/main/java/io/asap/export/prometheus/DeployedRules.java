package io.asap.export.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.asap.export.prometheus.query.Promql;
import io.asap.input.YamlValue;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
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

  /**
   * Returns whether the server evaluates one of the user's rules, and no other of its metric. A
   * ruler elsewhere may not let a rule read what the one before it wrote.
   */
  boolean isOnlyWriter(RecordingRule rule, YamlValue group) {
    List<Listed> writers = rules.stream().filter(it -> it.metric.equals(rule.name())).toList();
    return writers.size() == 1
        && writers.get(0).group.equals(group.child("name").text())
        && isVersionOf(rule, group, writers.get(0).expression);
  }

  /** Teams give their groups the same names. A deployed copy may read recorded series instead. */
  private static boolean isVersionOf(RecordingRule rule, YamlValue group, String listed) {
    try {
      return Promql.PRINTER.print(Promql.algebra(listed)).equals(Optional.of(rule.expression()))
          || RuleCatalog.metrics(listed).stream().anyMatch(EXPORTED.asMatchPredicate())
          || !RuleCatalog.canJoin(group, listed);
    } catch (InputException e) {
      return false;
    }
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
