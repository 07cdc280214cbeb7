package io.asap.milp.graph;

import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Price;
import org.jspecify.annotations.Nullable;

/** An admissible edge from a producer to an input of an option, or to a query. */
public final class Arc implements Resource {
  public final Input input;
  public final Node producer;
  public final Price price;

  /** The errors that reading this producer adds. */
  public final ErrorVector errors;

  public final @Nullable HeldData retention;

  Arc(Input input, Node producer, Feed feed, @Nullable HeldData retention) {
    this.input = input;
    this.producer = producer;
    this.price = feed.cost() == 0 ? Price.FREE : new Price(feed.cost(), 0);
    this.errors = ErrorVector.of(feed.errors());
    this.retention = retention;
  }

  /** Returns what it adds to its reader's errors, given its producer's. */
  public ErrorVector propagate(ErrorVector produced) {
    ErrorVector sum = errors;
    if (!produced.isZero()) {
      for (Input.Link link : input.links) {
        sum = sum.plus(ErrorVector.of(link.to(), link.weight() * produced.get(link.from())));
      }
    }
    return sum;
  }

  @Override
  public int hashCode() {
    return 8191 * input.hashCode() + producer.id;
  }
}
