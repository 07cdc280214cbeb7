package io.asap.milp;

import java.util.ArrayList;
import java.util.List;

/** Numbers the nodes that some queries reach, and finds their cycles, by Tarjan's algorithm. */
final class TopologicalOrder {
  private static final int UNSEEN = -1;

  private final List<Node> order = new ArrayList<>();

  /** The nodes seen but not placed. Meanwhile the position of the one at depth d is -2 - d. */
  private final List<Node> stack = new ArrayList<>();

  private TopologicalOrder() {}

  /** Returns the nodes, producers first. Each must come with a position of -1. */
  static List<Node> of(List<Input> goals) {
    TopologicalOrder search = new TopologicalOrder();
    search.lowestDepth(goals);
    return search.order;
  }

  /** Returns the lowest depth of the stack that these inputs lead back to. */
  private int lowestDepth(List<Input> inputs) {
    int lowest = Integer.MAX_VALUE;
    for (Input input : inputs) {
      for (Edge edge : input.edges) {
        int position = edge.producer.position;
        if (position < 0) {
          lowest = Math.min(lowest, position == UNSEEN ? visit(edge.producer) : -2 - position);
        }
      }
    }
    return lowest;
  }

  private int visit(Node node) {
    int depth = stack.size();
    node.position = -2 - depth;
    stack.add(node);
    int lowest = lowestDepth(node.inputs);
    if (lowest < depth) {
      return lowest;
    }
    List<Node> members = stack.subList(depth, stack.size());
    List<Node> cycle = members.size() > 1 ? List.copyOf(members) : List.of();
    for (Node member : members) {
      member.position = order.size();
      member.cycle = cycle;
      order.add(member);
    }
    members.clear();
    return Integer.MAX_VALUE;
  }
}
