package io.asap.milp.graph;

import io.asap.selection.Audit;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Price;
import org.jspecify.annotations.Nullable;

/** An admissible edge from a producer to an input of an option, or to a query. */
public final class Arc extends Resource {
  public final Input input;
  public final Node producer;

  /** The errors that reading this producer adds. */
  public final ErrorVector errors;

  public final @Nullable HeldData retention;

  Arc(int number, Input input, Node producer, Feed feed, @Nullable HeldData retention) {
    super(number, feed.cost() == 0 ? Price.FREE : new Price(feed.cost(), 0));
    this.input = input;
    this.producer = producer;
    this.errors = ErrorVector.of(feed.errors());
    this.retention = retention;
  }

  /** Returns what it adds to its reader's errors, given its producer's. */
  public ErrorVector propagate(ErrorVector produced) {
    ErrorVector sum = errors;
    if (!produced.isZero()) {
      for (Input.Link link : input.links) {
        sum = sum.plus(ErrorVector.single(link.to(), link.weight() * produced.get(link.from())));
      }
    }
    return sum;
  }

  /** Returns whether its producer may have some errors, if the edge may add a budget at most. */
  public boolean admits(ErrorVector produced, ErrorVector budget) {
    for (int slot = 0; slot < produced.size(); slot++) {
      if (!Audit.isWithin(produced.get(slot), input.limit(slot))) {
        return false;
      }
    }
    return propagate(produced).isAtMost(budget);
  }
}
