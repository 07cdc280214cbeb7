package io.asap.milp;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Some queries and the options that could serve them. Reductions only ever delete edges, so a
 * selection in the graph is a selection of the problem.
 *
 * <p>A graph is mutable and belongs to one thread at a time.
 */
final class Graph {
  private final List<Input> goals;
  private List<Node> nodes;

  private Graph(List<Input> goals, List<Node> nodes) {
    this.goals = goals;
    this.nodes = nodes;
  }

  static Graph of(List<Input> goals) {
    Graph graph = new Graph(goals, List.of());
    graph.trim();
    return graph;
  }

  List<Input> goals() {
    return goals;
  }

  /** Returns the nodes by position: producers before readers, and each cycle in one run. */
  List<Node> nodes() {
    return nodes;
  }

  /** Returns the queries, and then the inputs of the nodes, readers before producers. */
  List<Input> inputs() {
    List<Input> inputs = new ArrayList<>(goals);
    Lists.reverse(nodes).forEach(node -> inputs.addAll(node.inputs));
    return inputs;
  }

  int edgeCount() {
    return nodes.stream().mapToInt(node -> node.readers.size()).sum();
  }

  /** Drops the options that no query reaches or that cannot be computed, and their edges. */
  void trim() {
    do {
      nodes.forEach(node -> node.position = -1);
      nodes = TopologicalOrder.of(goals);
    } while (dropUncomputable());
    for (Node node : nodes) {
      node.readers.clear();
      node.heldIndirectly = false;
    }
    for (Input input : inputs()) {
      for (Edge edge : input.edges) {
        edge.producer.readers.add(edge);
        if (edge.need != null && edge.need.holder() != edge.producer) {
          edge.need.holder().heldIndirectly = true;
        }
      }
    }
  }

  private boolean dropUncomputable() {
    boolean[] computable = new boolean[nodes.size()];
    Predicate<Edge> usable =
        edge ->
            computable[edge.producer.position]
                && (edge.need == null || edge.need.holder().position >= 0);
    // Only on a cycle can a node wait for a later one.
    for (boolean again = true; again; ) {
      again = false;
      for (Node node : nodes) {
        if (!computable[node.position]
            && node.inputs.stream().allMatch(input -> input.edges.stream().anyMatch(usable))) {
          computable[node.position] = true;
          again |= node.isCyclic();
        }
      }
    }
    return retain(usable);
  }

  /** Deletes the edges that fail a test, and returns whether there were any. Trim afterwards. */
  boolean retain(Predicate<Edge> test) {
    boolean changed = false;
    for (Input input : inputs()) {
      changed |= input.edges.removeIf(test.negate());
    }
    return changed;
  }

  /** Returns the parts that share no option, in query order. They replace this graph. */
  List<Graph> split() {
    int[] parents = IntStream.range(0, nodes.size() + goals.size()).toArray();
    for (int goal = 0; goal < goals.size(); goal++) {
      join(parents, nodes.size() + goal, goals.get(goal));
    }
    nodes.forEach(node -> node.inputs.forEach(input -> join(parents, node.position, input)));
    Map<Integer, Graph> parts = new LinkedHashMap<>();
    IntFunction<Graph> partOf =
        member ->
            parts.computeIfAbsent(
                root(parents, member), root -> new Graph(new ArrayList<>(), new ArrayList<>()));
    for (int goal = 0; goal < goals.size(); goal++) {
      partOf.apply(nodes.size() + goal).goals.add(goals.get(goal));
    }
    for (Node node : nodes) {
      List<Node> part = partOf.apply(node.position).nodes;
      node.position = part.size();
      part.add(node);
    }
    return List.copyOf(parts.values());
  }

  private static void join(int[] parents, int reader, Input input) {
    int root = root(parents, reader);
    for (Edge edge : input.edges) {
      parents[root(parents, edge.producer.position)] = root;
      if (edge.need != null) {
        parents[root(parents, edge.need.holder().position)] = root;
      }
    }
  }

  private static int root(int[] parents, int member) {
    int at = member;
    while (parents[at] != at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }
}
