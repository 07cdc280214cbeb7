package io.asap.milp;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Collapses the private alternatives of each {@linkplain Lanes lane} by dynamic programming, and
 * deletes the edges on no route that is left.
 *
 * <p>Nothing outside a lane can read the options on it, so one route can be swapped for another. A
 * route goes if another to the same end is no worse in cost, memory, needs and errors. It also goes
 * if it is dearer, with all that it could share given free, than another that pays for everything
 * below itself: then no optimum has it.
 */
final class RouteDominance {
  /** Incomparable routes can multiply at each step. Past this many, a lane is left as it is. */
  private static final int MAX_ROUTES = 64;

  private static final double ROUNDING = 1 + 1e-9;

  private final boolean memoryCounts;
  private final Set<Edge> kept = new HashSet<>();

  /** Per node, the least that is saved when one reader gives it up. */
  private final double[] floors;

  /** Per node, the most that one more reader pays to have it exact, whatever is selected. */
  private final double[] ceilings;

  private RouteDominance(Graph graph, boolean memoryCounts) {
    this.memoryCounts = memoryCounts;
    floors = new double[graph.nodes().size()];
    ceilings = new double[graph.nodes().size()];
    for (Node node : graph.nodes()) {
      floors[node.position] = floor(node);
      ceilings[node.position] = ceiling(node);
    }
  }

  /** Returns whether any edge was deleted. */
  static boolean apply(Graph graph, boolean memoryCounts) {
    RouteDominance dominance = new RouteDominance(graph, memoryCounts);
    graph.goals().forEach(dominance::collapse);
    for (Node node : graph.nodes()) {
      if (!node.continuesLane()) {
        node.inputs.forEach(dominance::collapse);
      }
    }
    return graph.retain(dominance.kept::contains);
  }

  private double floor(Node node) {
    return node.shared ? 0 : total(node, edge -> edge.leastCost() + floors[edge.producer.position]);
  }

  private double ceiling(Node node) {
    // Another reader may have taken it, or have chosen approximate inputs for it.
    if (node.isCyclic() || (node.shared && (node.option.singleReader() || !node.most.isNone()))) {
      return Double.POSITIVE_INFINITY;
    }
    return total(
        node,
        edge ->
            edge.errors.isNone()
                ? edge.mostCost() + ceilings[edge.producer.position]
                : Double.POSITIVE_INFINITY);
  }

  private static double total(Node node, ToDoubleFunction<Edge> cost) {
    double total = node.cost;
    for (Input input : node.inputs) {
      total += input.min(cost);
    }
    return total;
  }

  private void collapse(Input start) {
    // By position, so that all routes to an option are known before any goes on from it.
    NavigableMap<Integer, List<Route>> open = new TreeMap<>();
    List<Route> complete = new ArrayList<>();
    extend(null, start, open);
    while (!open.isEmpty()) {
      List<Route> routes = open.pollLastEntry().getValue();
      if (routes.size() > MAX_ROUTES) {
        keepAll(start, new HashSet<>());
        return;
      }
      for (Route route : routes) {
        if (route.end().continuesLane()) {
          extend(route, route.end().inputs.get(0), open);
        } else {
          complete.add(route);
        }
      }
    }
    for (Route route : complete) {
      if (memoryCounts || !isOutpriced(route, complete)) {
        for (Route step = route; step != null; step = step.above()) {
          kept.add(step.edge());
        }
      }
    }
  }

  private void extend(@Nullable Route above, Input input, Map<Integer, List<Route>> open) {
    for (Edge edge : input.edges) {
      Route route = Route.extend(above, edge);
      if (route != null) {
        offer(route, open.computeIfAbsent(edge.producer.position, end -> new ArrayList<>()));
      }
    }
  }

  private void offer(Route route, List<Route> rivals) {
    for (Route rival : rivals) {
      if (rival.dominates(route, memoryCounts)) {
        return;
      }
    }
    rivals.removeIf(rival -> route.dominates(rival, memoryCounts));
    rivals.add(route);
  }

  private boolean isOutpriced(Route route, List<Route> rivals) {
    Errors errors = route.leastErrors();
    if (errors == null) {
      return true;
    }
    double floor = route.cost() + floors[route.end().position];
    for (Route rival : rivals) {
      double ceiling = ceilings[rival.end().position];
      if (rival.cost() + ceiling < floor && (rival.mostCost() + ceiling) * ROUNDING < floor) {
        Errors rivalErrors = rival.leastErrors();
        if (rivalErrors != null && rivalErrors.isAtMost(errors)) {
          return true;
        }
      }
    }
    return false;
  }

  private void keepAll(Input input, Set<Node> seen) {
    for (Edge edge : input.edges) {
      kept.add(edge);
      if (edge.producer.continuesLane() && seen.add(edge.producer)) {
        keepAll(edge.producer.inputs.get(0), seen);
      }
    }
  }
}
