package io.asap.milp.graph;

import io.asap.selection.Problem.Price;

/** Past data that a chain or a scan holds for a reader. */
public record HeldData(Node holder, long millis) implements Resource {
  /** Returns the price of holding so much more than a shorter time. */
  public Price priceBeyond(long shorterMillis) {
    Price perMilli = holder.option.pricePerMilliHeld();
    long more = Math.max(0, millis - shorterMillis);
    return new Price(perMilli.cost() * more, perMilli.bytes() * more);
  }
}
