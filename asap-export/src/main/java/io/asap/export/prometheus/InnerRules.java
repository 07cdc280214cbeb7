package io.asap.export.prometheus;

import com.google.common.collect.Maps;
import io.asap.export.prometheus.query.Promql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Derives a rule from another that records a part of its expression. That works for any operator
 * above the part, where {@link FinerRules} needs one that rolls up.
 *
 * <pre>
 *   F = sum by (cpu, node) (rate(x[5m]))                        F stays
 *   A = avg by (node) (sum by (cpu, node) (rate(x[5m])))   =&gt;   A = avg by (node) (F)
 *   B = sum(rate(x[5m]))                                        B = sum(F)
 * </pre>
 */
final class InnerRules {
  private InnerRules() {}

  /** Returns how some rules of one group can be derived from others of them. */
  static Map<RecordingRule, DerivedRule> of(Collection<RecordingRule> group) {
    Map<String, RecordingRule> byExpression = Maps.uniqueIndex(group, RecordingRule::expression);
    Map<RecordingRule, DerivedRule> derived = new LinkedHashMap<>();
    group.forEach(rule -> fromPart(rule, byExpression).ifPresent(how -> derived.put(rule, how)));
    List<RecordingRule> sources =
        derived.values().stream().map(DerivedRule::source).distinct().toList();
    Map<RecordingRule, GroupedQuery> groupings = new LinkedHashMap<>();
    group.forEach(
        rule -> GroupedQuery.of(rule.expression()).ifPresent(it -> groupings.put(rule, it)));
    for (RecordingRule source : sources) {
      GroupedQuery finer = groupings.get(source);
      groupings.forEach(
          (rule, coarser) -> {
            if (finer != null && coarser.isCoarserThan(finer)) {
              derived.putIfAbsent(
                  rule, DerivedRule.of(rule, coarser.rolledUpFrom(finer, source), source));
            }
          });
    }
    return derived;
  }

  /** A derived rule has one source, so this takes the first part that is recorded. */
  private static Optional<DerivedRule> fromPart(
      RecordingRule rule, Map<String, RecordingRule> byExpression) {
    List<RecordingRule> sources = new ArrayList<>();
    String expression =
        Promql.substitute(
            rule.expression(),
            part -> {
              RecordingRule source = byExpression.get(part);
              if (source == null
                  || source.equals(rule)
                  || !(sources.isEmpty() || sources.contains(source))) {
                return Optional.empty();
              }
              sources.add(source);
              return Optional.of(DerivedRule.thisTick(source.name()));
            });
    return sources.stream().findFirst().map(source -> DerivedRule.of(rule, expression, source));
  }
}
