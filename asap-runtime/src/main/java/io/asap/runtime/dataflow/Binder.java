package io.asap.runtime.dataflow;

import static java.util.Objects.requireNonNull;

import io.asap.plan.PlanNode;
import io.asap.series.LabelMatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;

/**
 * Puts the matchers of a request in the place of a template's parameters, in the nodes of a plan.
 */
final class Binder {
  private final List<PlanNode> nodes;
  private final Map<LabelMatcher, LabelMatcher> binding;
  private final Map<Integer, Boolean> bound = new HashMap<>();
  private final Map<Integer, RelNode> rels = new HashMap<>();

  /** Whether a chain is among the nodes that were found to be bound. */
  boolean bindsChain;

  Binder(Dataflow host, Map<LabelMatcher, LabelMatcher> binding) {
    this.nodes = host.plan().nodes();
    this.binding = binding;
  }

  /** Returns whether a node has a parameter, or reads one that has. */
  @SuppressWarnings(
      "ReferenceEquality") // A shuttle returns the very operator that it leaves alone.
  boolean isBound(int id) {
    Boolean known = binding.isEmpty() ? Boolean.valueOf(false) : bound.get(id);
    if (known == null) {
      PlanNode node = nodes.get(id);
      RexBuilder rex = node.rel().getCluster().getRexBuilder();
      rels.put(id, node.rel().accept(LabelMatcher.replacing(binding, rex)));
      known = relOf(id) != node.rel();
      for (int input : node.inputs()) {
        known |= isBound(input);
      }
      bindsChain |= known && node.kind().isChain();
      bound.put(id, known);
    }
    return known;
  }

  /** Returns the operator of a bound node. Its inputs are still those of the plan. */
  RelNode relOf(int id) {
    return requireNonNull(rels.get(id));
  }
}
