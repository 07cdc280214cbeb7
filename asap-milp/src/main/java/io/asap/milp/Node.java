package io.asap.milp;

import io.asap.selection.Problem.Option;
import java.util.ArrayList;
import java.util.List;

/** An option in a {@link Graph}, with what the analyses know of it. */
final class Node {
  final int id;
  final Option option;

  /** Its price in the objective (w). */
  final double cost;

  /** The objective's price of a millisecond held (π). */
  final double costPerMilli;

  final List<Input> inputs = new ArrayList<>(1);

  // Kept by Graph.
  final List<Edge> readers = new ArrayList<>();
  int position = -1;
  boolean heldIndirectly;

  /** The nodes on a cycle with this one, itself included; empty if there is no cycle. */
  List<Node> cycle = List.of();

  /** Whether a selection could give it two readers. Kept by {@link Lanes}. */
  boolean shared = true;

  // Bounds on its errors in any selection. Kept by ErrorBounds.
  Errors least = Errors.NONE;
  Errors most = Errors.NONE;

  Node(int id, Option option, Objective objective) {
    this.id = id;
    this.option = option;
    this.cost = objective.of(option.price());
    this.costPerMilli = objective.of(option.pricePerMilliHeld());
  }

  double bytes() {
    return option.price().bytes();
  }

  double bytesPerMilli() {
    return option.pricePerMilliHeld().bytes();
  }

  boolean isCyclic() {
    return !cycle.isEmpty();
  }

  /** Returns whether no selection gives it two readers. */
  boolean isReadOnce() {
    return option.singleReader() || !shared;
  }

  /** Returns whether the lane of its reader goes on through its only input. */
  boolean continuesLane() {
    return !shared && inputs.size() == 1;
  }
}
