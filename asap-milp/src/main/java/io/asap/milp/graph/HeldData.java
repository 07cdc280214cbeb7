package io.asap.milp.graph;

import io.asap.selection.Problem.Price;
import org.jspecify.annotations.Nullable;

/**
 * Past data that a chain or a scan holds for a reader. The needs of one holder form a ladder: each
 * takes the next shorter one, and has the price of the difference.
 */
public final class HeldData extends Resource {
  public final int holder;
  public final @Nullable HeldData shorter;

  HeldData(int number, Price price, int holder, @Nullable HeldData shorter) {
    super(number, price);
    this.holder = holder;
    this.shorter = shorter;
  }
}
