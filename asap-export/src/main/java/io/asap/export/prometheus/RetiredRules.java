package io.asap.export.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the rules of an earlier export that the server evaluates, and that this one has no use for.
 * The new file replaces theirs before the copies are switched, so it must go on recording them.
 */
final class RetiredRules {
  private static final Pattern METRIC = Pattern.compile(RecordingRule.PREFIX + "[\\w:]+");

  private RetiredRules() {}

  /** Returns them in the server's order, in which a derived rule follows its source. */
  static List<RecordingRule> of(JsonNode groups, RuleCatalog catalog, List<RecordingRule> written) {
    Set<String> seen = new HashSet<>(Lists.transform(written, RecordingRule::name));
    List<RecordingRule> retired = new ArrayList<>();
    for (JsonNode group : groups) {
      RecordingRule.Home home = catalog.home(group.path("name").asText()).orElse(null);
      for (JsonNode rule : group.path("rules")) {
        String name = rule.path("name").asText();
        if (home != null && METRIC.matcher(name).matches() && seen.add(name)) {
          retired.add(new RecordingRule(name, rule.path("query").asText(), home));
        }
      }
    }
    return retired;
  }
}
