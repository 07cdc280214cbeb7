package io.asap.milp.graph;

import io.asap.selection.Problem.Price;

/** Something that is paid for once, however many queries use it. */
public abstract sealed class Resource permits Node, Arc, HeldData {
  public final Price price;
  private final int number;

  Resource(int number, Price price) {
    this.number = number;
    this.price = price;
  }

  /** Resources key most maps of the search, and an identity hash is slow to get. */
  @Override
  public int hashCode() {
    return number;
  }
}
