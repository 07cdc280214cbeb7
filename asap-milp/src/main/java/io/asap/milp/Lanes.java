package io.asap.milp;

import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the private options: those that no selection can give two readers.
 *
 * <p>A lane is a set of inputs of which any selection uses one unbroken path at most. Each query
 * starts a lane, and so does each input of a shared option. An option whose possible readers all
 * lie in one lane is private. If it has one input, the lane goes on through it. If it has several,
 * the lane ends there and forks by input number, so that the variants of a join have the same lanes
 * below them.
 *
 * <pre>
 * query ─ round ─ divide ┬ estimate ─ merge ─ chain ─ filter ─ scan
 *    lane 0              │       lane 1      (shared)  lane 3
 *                        └ sum ─ ...  lane 2
 * </pre>
 */
final class Lanes {
  private Lanes() {}

  private record Fork(int lane, int input) {}

  static void assign(Graph graph) {
    int lanes = 0;
    for (Input input : graph.inputs()) {
      input.lane = lanes++;
    }
    Map<Fork, Integer> forks = new HashMap<>();
    for (Node node : Lists.reverse(graph.nodes())) {
      int lane = node.readers.get(0).input.lane;
      node.shared =
          node.isCyclic() || node.readers.stream().anyMatch(edge -> edge.input.lane != lane);
      if (node.continuesLane()) {
        node.inputs.get(0).lane = lane;
      } else if (!node.shared) {
        for (Input input : node.inputs) {
          input.lane = forks.computeIfAbsent(new Fork(lane, input.index), fork -> input.lane);
        }
      }
    }
  }

  /** Groups the edges out of a node so that a selection has at most one of each group. */
  static Collection<List<Edge>> exclusiveReaders(Node node) {
    return node.isReadOnce() ? List.of(node.readers) : group(node.readers, edge -> edge.input.lane);
  }

  private static Collection<List<Edge>> group(List<Edge> edges, Function<Edge, Object> key) {
    return edges.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
