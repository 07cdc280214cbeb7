package io.asap.milp.graph;

import io.asap.selection.Problem.Option;
import java.util.ArrayList;
import java.util.List;

/** An option of the problem. Only {@link GraphBuilder} changes one. */
public final class Node implements Resource {
  public final int id;
  public final Option option;
  public final List<Input> inputs = new ArrayList<>();

  /** Its place in an order with producers before readers, and each cycle in one run. */
  int position;

  List<Node> cycle = List.of();

  Node(int id, Option option) {
    this.id = id;
    this.option = option;
  }

  /** Returns its strongly connected component, or nothing if it is on no cycle. */
  public List<Node> cycle() {
    return cycle;
  }

  /** Nodes key most maps of the search, and an identity hash is slow to get. */
  @Override
  public int hashCode() {
    return id;
  }
}
