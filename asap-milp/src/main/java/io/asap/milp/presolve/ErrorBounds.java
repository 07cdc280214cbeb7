package io.asap.milp.presolve;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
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
import java.util.function.IntToDoubleFunction;

/** The most that each option of a graph can err, and the error budgets that its edges pass down. */
public final class ErrorBounds {
  /** Past this many possible errors, each column gets the whole of a budget. */
  private static final int MAX_POSSIBLE = 1024;

  /**
   * Budgets err on the generous side, so whatever exceeds one is certainly invalid. This is far
   * above the audit's rounding, since subtraction magnifies a relative error.
   */
  private static final double SLACK = 1 + 1e-9;

  private final Graph graph;
  private final Map<Node, ErrorVector> most = new HashMap<>();
  private final Map<Node, Set<ErrorVector>> possible = new HashMap<>();

  public ErrorBounds(Graph graph) {
    this.graph = graph;
  }

  /** Returns a bound on an option's errors, over all selections. */
  public ErrorVector most(Node node) {
    ErrorVector known = most.get(node);
    if (known != null) {
      return known;
    }
    List<Node> members = node.cycle.isEmpty() ? List.of(node) : node.cycle;
    members.forEach(member -> most.put(member, ErrorVector.ZERO));
    // A selection passes each member of a cycle once at most, so that many rounds bound it.
    for (int round = 0; round < members.size(); round++) {
      members.forEach(this::raise);
    }
    return most(node);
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
    most.put(node, sum);
  }

  /**
   * Returns the budgets that an input's own leaves for the producer of an edge: none if the edge
   * breaks it, and several if columns add up, like the two sides of a ratio. Sketches come in few
   * sizes, so the ways to divide a budget can be listed, and every valid selection is within one.
   */
  List<ErrorVector> divide(Arc arc, ErrorVector budget) {
    List<Input.Link> links = arc.input.links;
    if (!arc.errors.isAtMost(budget)) {
      return List.of();
    } else if (most(arc.producer).isZero()) {
      return List.of(ErrorVector.ZERO);
    } else if (arc.admits(most(arc.producer), budget)
        || links.stream().map(Input.Link::to).distinct().count() == links.size()
        || possible(arc.producer).isEmpty()) {
      return List.of(left(arc, budget));
    }
    List<ErrorVector> widest = new ArrayList<>();
    for (ErrorVector errors : possible(arc.producer)) {
      if (arc.admits(errors, budget) && widest.stream().noneMatch(errors::isAtMost)) {
        widest.removeIf(other -> other.isAtMost(errors));
        widest.add(errors);
      }
    }
    return Lists.transform(widest, part -> budget(arc.producer, slot -> part.get(slot) * SLACK));
  }

  /** Returns what an input's budget leaves for each column of an edge's producer, on its own. */
  ErrorVector left(Arc arc, ErrorVector budget) {
    ErrorVector rest = budget.minus(arc.errors);
    return budget(
        arc.producer,
        slot -> {
          double left = arc.input.limit(slot) * SLACK;
          for (Input.Link link : arc.input.links) {
            if (link.from() == slot && link.weight() > 0) {
              left = Math.min(left, rest.get(link.to()) / link.weight());
            }
          }
          return left;
        });
  }

  /** A limit that an option cannot break is infinite, so that fewer budgets differ. */
  private ErrorVector budget(Node node, IntToDoubleFunction limits) {
    ErrorVector worst = most(node);
    return ErrorVector.of(
        worst.size(),
        slot -> {
          double limit = limits.applyAsDouble(slot);
          return limit < worst.get(slot) ? limit : Double.POSITIVE_INFINITY;
        });
  }

  /** Returns all errors that an option can have, or nothing if they cannot be listed. */
  private Set<ErrorVector> possible(Node node) {
    if (most(node).isZero()) {
      return Set.of(ErrorVector.ZERO);
    }
    if (!possible.containsKey(node)) {
      possible.put(node, node.cycle.isEmpty() ? sums(node) : Set.of());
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
