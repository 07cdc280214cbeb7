package io.asap.milp;

import com.google.common.collect.TreeMultiset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A selection under construction, which knows what each change to it costs. */
final class Draft {
  private final double bytePrice;
  private final int[] readers;
  private final @Nullable Pick[] selected;
  private final Map<Node, TreeMultiset<Long>> needs = new HashMap<>();

  /** An edge, with the choices below its producer and the errors that they give the producer. */
  record Pick(Edge edge, List<Pick> inputs, Errors errors) {}

  /** Creates an empty draft, in which each byte adds {@code bytePrice} to the cost. */
  Draft(Graph graph, double bytePrice) {
    this.bytePrice = bytePrice;
    this.readers = new int[graph.nodes().size()];
    this.selected = new Pick[graph.nodes().size()];
  }

  /** Returns the pick that selected a node, or null if nothing reads it. */
  @Nullable Pick selected(Node node) {
    return selected[node.position];
  }

  long heldMillis(Node holder) {
    TreeMultiset<Long> held = needs.get(holder);
    return held == null || held.isEmpty() ? 0 : held.elementSet().last();
  }

  double price(Node node) {
    return node.cost + bytePrice * node.bytes();
  }

  private double perMilli(Node holder) {
    return holder.costPerMilli + bytePrice * holder.bytesPerMilli();
  }

  /** Returns an edge's cost, with the part of its need that is not held yet. */
  double price(Edge edge) {
    if (edge.need == null) {
      return edge.cost;
    }
    Node holder = edge.need.holder();
    return edge.cost + perMilli(holder) * Math.max(0, edge.need.millis() - heldMillis(holder));
  }

  /** Adds a pick and whatever it newly selects, and returns what that costs. */
  double add(Pick pick) {
    Edge edge = pick.edge();
    double cost = price(edge);
    if (edge.need != null) {
      needsOf(edge.need.holder()).add(edge.need.millis());
    }
    if (readers[edge.producer.position]++ == 0) {
      selected[edge.producer.position] = pick;
      cost += price(edge.producer);
      for (Pick input : pick.inputs()) {
        cost += add(input);
      }
    }
    return cost;
  }

  /** Removes a pick and whatever only it reads, and returns what that saves. */
  double remove(Pick pick) {
    Edge edge = pick.edge();
    if (edge.need != null) {
      needsOf(edge.need.holder()).remove(edge.need.millis());
    }
    double saving = price(edge);
    if (--readers[edge.producer.position] == 0) {
      selected[edge.producer.position] = null;
      saving += price(edge.producer);
      for (Pick input : pick.inputs()) {
        saving += remove(input);
      }
    }
    return saving;
  }

  private TreeMultiset<Long> needsOf(Node holder) {
    return needs.computeIfAbsent(holder, unused -> TreeMultiset.create());
  }
}
