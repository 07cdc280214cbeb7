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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The recording rules that a server evaluates, in its order, as its API lists them. */
final class DeployedRules {
  private static final Pattern EXPORTED = Pattern.compile(RecordingRule.PREFIX + "[\\w:]+");

  /** A string, or a recorded metric with the factor that takes its name off. */
  private static final Pattern READ =
      Pattern.compile(Promql.STRING + "|(\\w*+:[\\w:]*+)(?: \\* 1(?![\\w.]))?");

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
        && isVersionOf(rule, writers.get(0));
  }

  /** Teams give their groups the same names. A deployed copy may read recorded series instead. */
  private boolean isVersionOf(RecordingRule rule, Listed listed) {
    try {
      return Promql.PRINTER
          .print(Promql.algebra(expanded(listed)))
          .equals(Optional.of(rule.expression()));
    } catch (InputException e) {
      return false;
    }
  }

  /**
   * Returns an expression with those of its group's earlier rules in the place of their metrics.
   */
  private String expanded(Listed reader) {
    List<Listed> earlier = rules.subList(0, rules.indexOf(reader));
    return READ.matcher(reader.expression)
        .replaceAll(
            read ->
                Matcher.quoteReplacement(
                    earlier.stream()
                        .filter(
                            it -> it.group.equals(reader.group) && it.metric.equals(read.group(1)))
                        .findFirst()
                        .map(it -> "(" + expanded(it) + ")")
                        .orElse(read.group())));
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
