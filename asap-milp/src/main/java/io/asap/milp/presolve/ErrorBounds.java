package io.asap.milp.presolve;

import static java.util.Objects.requireNonNull;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The most that each option of a graph can err, over all selections. */
public final class ErrorBounds {
  /** Past this many possible errors, each column gets the whole of a limit. */
  private static final int MAX_POSSIBLE = 1024;

  private final Graph graph;
  private final Map<Node, ErrorVector> most = new HashMap<>();
  private final Map<Node, Set<ErrorVector>> possible = new HashMap<>();

  /** Takes the nodes of a graph, producers first. */
  public ErrorBounds(Graph graph, List<Node> nodes) {
    this.graph = graph;
    List<Node> cycle = List.of();
    for (Node node : nodes) {
      if (node.cycle().isEmpty()) {
        raise(node);
      } else if (!node.cycle().equals(cycle)) {
        cycle = node.cycle();
        // A selection passes each member once at most, so that many rounds bound it.
        for (int round = 0; round < cycle.size(); round++) {
          cycle.forEach(this::raise);
        }
      }
    }
  }

  private void raise(Node node) {
    ErrorVector sum = ErrorVector.ZERO;
    for (Input input : node.inputs) {
      ErrorVector worst = ErrorVector.ZERO;
      for (Arc arc : graph.arcs(input)) {
        worst = worst.max(arc.propagate(most(arc.producer)));
      }
      sum = sum.plus(worst);
    }
    if (!sum.isZero()) {
      most.put(node, sum);
    }
  }

  public ErrorVector most(Node node) {
    return most.getOrDefault(node, ErrorVector.ZERO);
  }

  /**
   * Returns the limits that an input's own leave for the producer of an edge: none if the edge
   * breaks them, and several if columns add up, like the two sides of a ratio. Sketches come in few
   * sizes, so the ways to divide a limit can be listed, and every valid selection is within one.
   */
  public List<ErrorLimits> below(Arc arc, ErrorLimits limits) {
    ErrorVector worst = most(arc.producer);
    if (limits.fits(arc, worst)) {
      return List.of(ErrorLimits.ANY);
    } else if (!limits.fits(arc, ErrorVector.ZERO)) {
      return List.of();
    }
    List<Input.Link> links = arc.input.links;
    boolean addsColumns = links.stream().map(Input.Link::to).distinct().count() < links.size();
    if (!addsColumns || possible(arc.producer).isEmpty()) {
      return List.of(limits.below(arc, worst.size()));
    }
    List<ErrorVector> widest = new ArrayList<>();
    for (ErrorVector errors : possible(arc.producer)) {
      if (limits.fits(arc, errors) && widest.stream().noneMatch(errors::isAtMost)) {
        widest.removeIf(other -> other.isAtMost(errors));
        widest.add(errors);
      }
    }
    return widest.stream().map(errors -> ErrorLimits.of(errors, worst.size())).toList();
  }

  /** Returns all errors that an option can have, or nothing if they cannot be listed. */
  private Set<ErrorVector> possible(Node node) {
    if (most(node).isZero()) {
      return Set.of(ErrorVector.ZERO);
    }
    if (!possible.containsKey(node)) {
      possible.put(node, node.cycle().isEmpty() ? sums(node) : Set.of());
    }
    return requireNonNull(possible.get(node));
  }

  private Set<ErrorVector> sums(Node node) {
    Set<ErrorVector> sums = Set.of(ErrorVector.ZERO);
    for (Input input : node.inputs) {
      Set<ErrorVector> parts = new LinkedHashSet<>();
      for (Arc arc : graph.arcs(input)) {
        possible(arc.producer).forEach(produced -> parts.add(arc.propagate(produced)));
        if (possible(arc.producer).isEmpty() || sums.size() * parts.size() > MAX_POSSIBLE) {
          return Set.of();
        }
      }
      Set<ErrorVector> longer = new LinkedHashSet<>();
      sums.forEach(sum -> parts.forEach(part -> longer.add(sum.plus(part))));
      sums = longer;
    }
    return sums;
  }
}
