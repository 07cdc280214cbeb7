package io.asap.memo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;

/** Finds the groups whose result depends on what a template's parameters are bound to. */
final class ParameterFlow {
  private final Map<Group, Set<RexNode>> conditions = new HashMap<>();
  private final Set<Group> bound = new HashSet<>();

  ParameterFlow(Memo memo) {
    for (Group group : memo.groups()) {
      if (Iterables.any(group.queries(), query -> !requireNonNull(query).varying().isEmpty())
          && !group.varying(conditions(group)).isEmpty()) {
        bound.add(group);
      }
    }
  }

  boolean readsParameter(Group group) {
    return bound.contains(group);
  }

  private Set<RexNode> conditions(Group group) {
    Set<RexNode> found = conditions.get(group);
    if (found == null) {
      found = new HashSet<>();
      conditions.put(group, found);
      Candidate definition = group.definition();
      if (definition.rel() instanceof Filter filter) {
        found.addAll(RelOptUtil.conjunctions(filter.getCondition()));
      }
      for (Group input : definition.inputs()) {
        found.addAll(conditions(input));
      }
    }
    return found;
  }
}
