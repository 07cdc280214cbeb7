package io.asap.memo;

import static java.util.Objects.requireNonNull;

import io.asap.rel.Members;
import io.asap.rel.Operators;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the member that defines each group: the one from the earliest pass, so a query's own
 * operator before any rule's, and among those the least by its text. The choice does not depend on
 * the order of the queries, nor on which of two merged sets Volcano keeps.
 */
final class GroupDefinitions implements Members.Definitions {
  private final UnaryOperator<RelSubset> current;
  private final IdentityHashMap<RelNode, Integer> passes = new IdentityHashMap<>();
  private final Map<RelSubset, RelNode> chosen = new HashMap<>();
  private final Comparator<RelNode> order =
      Comparator.<RelNode>comparingInt(member -> passes.getOrDefault(member, Integer.MAX_VALUE))
          .thenComparing(Operators::describe);
  private int pass;

  /** Takes the function from any subset to the one that now stands for its whole set. */
  GroupDefinitions(UnaryOperator<RelSubset> current) {
    this.current = current;
  }

  void added(RelNode member) {
    passes.putIfAbsent(member, pass);
  }

  /**
   * A later pass's member defines no group that had one, so only a merge of sets changes a choice.
   */
  void endPass() {
    pass++;
    if (chosen.keySet().stream().anyMatch(group -> !current.apply(group).equals(group))) {
      chosen.clear();
    }
  }

  @Override
  public Comparator<RelNode> order() {
    return order;
  }

  @Override
  public RelNode of(RelSubset group) {
    RelNode definition = chosen.get(group);
    return definition != null ? definition : requireNonNull(choose(group, new HashSet<>()));
  }

  /** Returns null if every member leads back to one of the groups above. */
  private @Nullable RelNode choose(RelSubset subset, Set<RelSubset> above) {
    RelSubset group = current.apply(subset);
    if (!chosen.containsKey(group) && above.add(group)) {
      List<RelNode> members = group.getRelList();
      while (!members.isEmpty() && !chosen.containsKey(group)) {
        RelNode least = Collections.min(members, order);
        members.remove(least);
        if (least.getInputs().stream()
            .allMatch(input -> choose((RelSubset) input, above) != null)) {
          chosen.put(group, least);
        }
      }
      above.remove(group);
    }
    return chosen.get(group);
  }
}
