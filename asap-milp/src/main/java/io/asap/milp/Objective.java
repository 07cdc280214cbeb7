package io.asap.milp;

import io.asap.selection.Problem.Price;

/** What a search minimises. */
enum Objective {
  COST,
  MEMORY,
  /** Any valid selection will do. */
  NOTHING;

  double of(double cost, double bytes) {
    return switch (this) {
      case COST -> cost;
      case MEMORY -> bytes;
      case NOTHING -> 0;
    };
  }

  double of(Price price) {
    return of(price.cost(), price.bytes());
  }
}
