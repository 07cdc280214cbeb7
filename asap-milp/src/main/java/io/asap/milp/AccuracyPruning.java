package io.asap.milp;

import com.google.common.collect.Lists;
import org.jspecify.annotations.Nullable;

/**
 * Deletes each edge that breaks a cap, or the target of every query above it, even if all other
 * choices are as accurate as they can be.
 */
final class AccuracyPruning {
  private final @Nullable Allowance[] allowances;
  private boolean changed;

  private AccuracyPruning(Graph graph) {
    allowances = new Allowance[graph.nodes().size()];
  }

  /** Returns whether any edge was deleted. */
  static boolean apply(Graph graph) {
    AccuracyPruning pruning = new AccuracyPruning(graph);
    graph.goals().forEach(goal -> pruning.prune(goal, Allowance.ANY));
    Lists.reverse(graph.nodes()).forEach(pruning::prune);
    return pruning.changed;
  }

  private void prune(Node node) {
    // On a cycle, some readers are still to come.
    Allowance allowance = node.isCyclic() ? Allowance.ANY : allowances[node.position];
    if (allowance == null) {
      return;
    }
    for (Input input : node.inputs) {
      prune(input, allowance.leftFor(input, node));
    }
  }

  private void prune(Input input, Allowance allowance) {
    changed |= input.edges.removeIf(edge -> !allowance.fits(edge, edge.producer.least));
    for (Edge edge : input.edges) {
      Allowance known = allowances[edge.producer.position];
      Allowance below = allowance.below(edge);
      allowances[edge.producer.position] = known == null ? below : known.max(below);
    }
  }
}
