package io.asap.milp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The binary variables of a graph: x (an option runs), y (an edge feeds an input) and z (an edge
 * answers a query). Two that must be equal are one variable, so a private chain has just one.
 */
final class Variables {
  final int one;
  private final int[] runs;
  private final Map<Edge, Integer> chosen = new HashMap<>();

  Variables(Graph graph, Program program) {
    one = program.one();
    runs = new int[graph.nodes().size()];
    graph.goals().forEach(goal -> admissibleEdges(goal, program));
    for (Node node : Lists.reverse(graph.nodes())) {
      boolean oneReader = node.readers.size() == 1 && !node.isCyclic();
      runs[node.position] = oneReader ? chosen(node.readers.get(0)) : program.binary();
      node.inputs.forEach(input -> admissibleEdges(input, program));
    }
  }

  /** G and H: only an edge that is logically and physically admissible has a variable. */
  private void admissibleEdges(Input input, Program program) {
    for (Edge edge : input.edges) {
      chosen.put(edge, input.edges.size() == 1 ? used(input) : program.binary());
    }
  }

  int runs(Node node) {
    return runs[node.position];
  }

  int used(Input input) {
    return input.reader == null ? one : runs(input.reader);
  }

  int chosen(Edge edge) {
    return requireNonNull(chosen.get(edge));
  }

  /** Returns the number of these edges that are chosen. */
  Sum count(Collection<Edge> edges) {
    Sum sum = new Sum();
    edges.forEach(edge -> sum.plus(1, chosen(edge)));
    return sum;
  }
}
