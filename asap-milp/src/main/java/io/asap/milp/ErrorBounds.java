package io.asap.milp;

/** Bounds each option's errors from both sides, over all selections. */
final class ErrorBounds {
  private ErrorBounds() {}

  static void assign(Graph graph) {
    for (Node node : graph.nodes()) {
      node.least = Errors.NONE;
      node.most = Errors.NONE;
    }
    for (Node node : graph.nodes()) {
      if (!node.isCyclic()) {
        raise(node);
      } else if (node == node.cycle.get(0)) {
        // A selection passes each member once at most, so that many rounds bound it.
        boolean rising = true;
        for (int round = 0; rising && round < node.cycle.size(); round++) {
          rising = false;
          for (Node member : node.cycle) {
            rising |= raise(member);
          }
        }
      }
    }
  }

  /** Returns the least that an input adds to its reader's errors. */
  static Errors least(Input input) {
    Errors least = null;
    for (Edge edge : input.edges) {
      Errors passed = edge.pass(edge.producer.least);
      least = least == null ? passed : least.min(passed);
      if (least.isNone()) {
        break;
      }
    }
    return least == null ? Errors.NONE : least;
  }

  /** Recomputes both bounds, and returns whether the upper one rose. */
  private static boolean raise(Node node) {
    Errors least = Errors.NONE;
    Errors most = Errors.NONE;
    for (Input input : node.inputs) {
      Errors worst = Errors.NONE;
      for (Edge edge : input.edges) {
        worst = worst.max(edge.pass(edge.producer.most));
      }
      least = least.plus(least(input));
      most = most.plus(worst);
    }
    boolean rose = !most.isAtMost(node.most);
    node.least = least;
    node.most = most;
    return rose;
  }
}
