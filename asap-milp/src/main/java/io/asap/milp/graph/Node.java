package io.asap.milp.graph;

import io.asap.selection.Problem.Option;
import java.util.ArrayList;
import java.util.List;

/** An option of the problem. Only {@link GraphBuilder} changes one. */
public final class Node extends Resource {
  public final int id;
  public final Option option;
  public final List<Input> inputs = new ArrayList<>(1);

  /** Its strongly connected component, or nothing if it is on no cycle. */
  public List<Node> cycle = List.of();

  Node(int id, Option option) {
    super(id, option.price());
    this.id = id;
    this.option = option;
  }
}
