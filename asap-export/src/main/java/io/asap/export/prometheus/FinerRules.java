package io.asap.export.prometheus;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.export.prometheus.query.Promql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds finer rules from which several others can be derived, so that a tick reads their samples
 * once. The others keep their names and their series, and so their readers and their history.
 *
 * <pre>
 *   A = sum by (verb) (rate(x[5m]))                 F = sum by (code, verb) (rate(x[5m]))
 *   B = sum(rate(x{code="500"}[5m]))          =&gt;    A = sum by (verb) (F)
 *                                                   B = sum(F{code="500"})
 * </pre>
 *
 * <p>Rules with the same matchers are merged first, and then the results with each other. The
 * second step reads more series, perhaps for a rule that is not chosen, so both are offered.
 */
final class FinerRules {
  /** A finer rule is read by several, so it must be this much smaller than what it aggregates. */
  private static final int LEAST_REDUCTION = 8;

  /** Some rules, and one that is as fine as each. */
  private record Cluster(
      RecordingRule finest, GroupedQuery grouping, Map<RecordingRule, GroupedQuery> members) {}

  private final RuleCatalog catalog;
  private final SeriesCounts counts;
  private final PrometheusCosts costs;

  FinerRules(RuleCatalog catalog, SeriesCounts counts, PrometheusCosts costs) {
    this.catalog = catalog;
    this.counts = counts;
    this.costs = costs;
  }

  /** Returns how some rules can be derived, after each of the two steps. */
  List<Map<RecordingRule, DerivedRule>> of(Collection<RecordingRule> rules) {
    List<Cluster> alone = new ArrayList<>();
    for (RecordingRule rule : rules) {
      GroupedQuery.of(rule.expression())
          .ifPresent(it -> alone.add(new Cluster(rule, it, Map.of(rule, it))));
    }
    List<Cluster> byKeys = merge(alone, GroupedQuery::aggregated);
    return List.of(derivations(byKeys), derivations(merge(byKeys, any -> "")));
  }

  /** Puts each cluster, the smallest first, into the first of its kind that it fits. */
  private List<Cluster> merge(List<Cluster> clusters, Function<GroupedQuery, String> kind) {
    ListMultimap<List<Object>, Cluster> merged = LinkedListMultimap.create();
    for (Cluster next :
        ImmutableList.sortedCopyOf(
            Comparator.comparingDouble((Cluster it) -> counts.of(it.finest))
                .thenComparing(it -> it.finest.name()),
            clusters)) {
      List<Cluster> kin =
          merged.get(List.of(next.finest.home(), next.grouping.input(), kind.apply(next.grouping)));
      Optional<Cluster> union = Optional.empty();
      for (int i = 0; i < kin.size() && union.isEmpty(); i++) {
        union = union(kin.get(i), next);
        kin.set(i, union.orElse(kin.get(i)));
      }
      if (union.isEmpty()) {
        kin.add(next);
      }
    }
    return List.copyOf(merged.values());
  }

  private Optional<Cluster> union(Cluster one, Cluster other) {
    GroupedQuery grouping = one.grouping.union(other.grouping);
    double most = counts.of(Promql.algebra(grouping.aggregated())) / LEAST_REDUCTION;
    // This saves the server a count.
    if (Math.max(counts.of(one.finest), counts.of(other.finest)) > most) {
      return Optional.empty();
    }
    Map<RecordingRule, GroupedQuery> members = new LinkedHashMap<>(one.members);
    members.putAll(other.members);
    return catalog
        .offer(grouping.printed(), one.finest.home())
        .filter(rule -> counts.of(rule) <= most)
        .filter(rule -> costs.ofRule(rule) < costs.ofRule(one.finest) + costs.ofRule(other.finest))
        .map(rule -> new Cluster(rule, grouping, members));
  }

  private static Map<RecordingRule, DerivedRule> derivations(List<Cluster> clusters) {
    Map<RecordingRule, DerivedRule> all = new HashMap<>();
    for (Cluster cluster : clusters) {
      cluster.members.forEach(
          (rule, grouping) -> {
            if (!rule.equals(cluster.finest)) {
              String expression = grouping.rolledUpFrom(cluster.grouping, cluster.finest);
              all.put(rule, DerivedRule.of(rule, expression, cluster.finest));
            }
          });
    }
    return all;
  }
}
