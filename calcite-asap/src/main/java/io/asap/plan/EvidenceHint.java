package io.asap.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedSet;
import io.asap.accuracy.Premise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Facts that nobody has declared, and that would allow a cheaper plan.
 *
 * @param queries those whose guarantees would rest on them
 * @param saving the cost that they would save if their values were as favourable as can be
 */
public record EvidenceHint(Set<Premise> missing, List<String> queries, double saving) {
  /** A smaller share of the queries' cost is within the cost model's noise. */
  private static final double LEAST_SHARE = 0.01;

  public EvidenceHint {
    missing = ImmutableSortedSet.copyOf(missing);
    queries = ImmutableList.copyOf(queries);
  }

  /**
   * Divides what an optimistic plan saves among the sets of facts that its queries lack, by how
   * much cheaper those queries became. The largest saving comes first.
   */
  static List<EvidenceHint> between(Plan selected, Plan optimistic) {
    Map<Set<Premise>, List<String>> lacking = new LinkedHashMap<>();
    for (PlannedQuery planned : optimistic.queries()) {
      if (planned.basis().isOpen()) {
        lacking
            .computeIfAbsent(planned.basis().missing(), facts -> new ArrayList<>())
            .add(planned.query().name());
      }
    }
    Map<String, Double> before = selected.shares();
    Map<String, Double> after = optimistic.shares();
    ToDoubleFunction<List<String>> gain =
        queries -> Math.max(0, sum(before, queries) - sum(after, queries));
    double gains = lacking.values().stream().mapToDouble(gain).sum();
    List<EvidenceHint> unlocks = new ArrayList<>();
    lacking.forEach(
        (missing, queries) -> {
          double part = gains == 0 ? 0 : gain.applyAsDouble(queries) / gains;
          double cost = sum(before, queries);
          double saving = Math.min(cost, part * (selected.cost() - optimistic.cost()));
          if (saving > LEAST_SHARE * cost) {
            unlocks.add(new EvidenceHint(missing, queries, saving));
          }
        });
    return unlocks.stream()
        .sorted(Comparator.comparingDouble(EvidenceHint::saving).reversed())
        .toList();
  }

  private static double sum(Map<String, Double> shares, List<String> queries) {
    return queries.stream().mapToDouble(query -> shares.getOrDefault(query, 0.0)).sum();
  }
}
