package io.asap.milp.graph;

import io.asap.selection.Problem.Price;

/** What a search minimises: a weighted sum of cost and memory. */
public record Objective(double perCost, double perByte) {
  public static final Objective COST = new Objective(1, 0);
  public static final Objective MEMORY = new Objective(0, 1);

  /** Any valid selection will do. */
  public static final Objective NOTHING = new Objective(0, 0);

  public double of(Price price) {
    return perCost * price.cost() + perByte * price.bytes();
  }
}
