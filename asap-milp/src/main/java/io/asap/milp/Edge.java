package io.asap.milp;

import org.jspecify.annotations.Nullable;

/** A feed of an input, or an answer to a query. */
final class Edge {
  final Input input;
  final Node producer;
  final double cost;
  final Errors errors;
  final @Nullable Need need;

  /** Past data that must be held, at a price. */
  record Need(Node holder, long millis) {
    double cost() {
      return holder.costPerMilli * millis;
    }

    double bytes() {
      return holder.bytesPerMilli() * millis;
    }
  }

  Edge(Input input, Node producer, double cost, Errors errors, @Nullable Need need) {
    this.input = input;
    this.producer = producer;
    this.cost = cost;
    this.errors = errors;
    this.need = need;
  }

  /** Returns what this edge adds to its reader's errors, given its producer's. */
  Errors pass(Errors produced) {
    if (produced.isNone() || input.links.isEmpty()) {
      return errors;
    }
    int size = 0;
    for (Input.Link link : input.links) {
      size = Math.max(size, link.to() + 1);
    }
    double[] passed = new double[size];
    for (Input.Link link : input.links) {
      passed[link.to()] += link.weight() * produced.get(link.from());
    }
    return errors.plus(Errors.of(passed));
  }

  /** Returns whether no other chosen edge can have a need of the same holder. */
  boolean holdsAlone() {
    return need != null
        && need.holder() == producer
        && !producer.shared
        && !producer.heldIndirectly;
  }

  /** Returns whether its producer leads straight to its holder, with no other need on the way. */
  boolean needsLast() {
    Node node = producer;
    while (need != null && node != need.holder()) {
      if (node.isCyclic() || node.inputs.size() != 1 || node.inputs.get(0).edges.size() != 1) {
        return false;
      }
      Edge below = node.inputs.get(0).edges.get(0);
      if (below.need != null) {
        return false;
      }
      node = below.producer;
    }
    return true;
  }

  /** Returns its cost if other edges pay for as much of its need as they can. */
  double leastCost() {
    return holdsAlone() ? mostCost() : cost;
  }

  /** Returns its cost if it pays for all of its need. */
  double mostCost() {
    return need == null ? cost : cost + need.cost();
  }
}
