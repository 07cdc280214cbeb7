package io.asap.milp;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The most error that an output may have, per slot of {@link Errors}. It errs on the generous side,
 * so whatever exceeds it is certainly invalid. A slot past the end is unlimited.
 */
final class Allowance {
  static final Allowance ANY = new Allowance(new double[0]);

  /** Far above the audit's rounding, since subtraction magnifies a relative error. */
  private static final double SLACK = 1 + 1e-9;

  private final double[] slots;

  private Allowance(double[] slots) {
    this.slots = slots;
  }

  /** Returns what is left once {@code spent} is taken. */
  Allowance minus(Errors spent) {
    if (spent.isNone()) {
      return this;
    }
    double[] rest = new double[slots.length];
    Arrays.setAll(rest, slot -> slots[slot] - spent.get(slot));
    return new Allowance(rest);
  }

  /** Returns what this allowance of an option leaves for one input, if the others err least. */
  Allowance leftFor(Input input, Node reader) {
    Allowance rest = this;
    for (Input other : reader.inputs) {
      if (other != input && slots.length > 0) {
        rest = rest.minus(ErrorBounds.least(other));
      }
    }
    return rest;
  }

  /** Returns the allowance that just covers some errors, and nothing in the other slots. */
  static Allowance of(Errors errors, int size) {
    double[] slots = new double[size];
    Arrays.setAll(slots, slot -> errors.get(slot) * SLACK);
    return new Allowance(slots);
  }

  Allowance max(Allowance other) {
    double[] wider = new double[Math.min(slots.length, other.slots.length)];
    Arrays.setAll(wider, slot -> Math.max(slots[slot], other.slots[slot]));
    return new Allowance(wider);
  }

  boolean covers(Errors errors) {
    for (int slot = 0; slot < errors.size(); slot++) {
      if (errors.get(slot) > get(slot)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether an edge fits in this allowance of its input, given its producer's errors. */
  boolean fits(Edge edge, Errors produced) {
    return edge.input.admits(produced) && covers(edge.pass(produced));
  }

  /** Returns what this allowance of an input leaves for the producer of one of its edges. */
  Allowance below(Edge edge) {
    if (edge.producer.most.isNone()) {
      return ANY;
    }
    double[] left = new double[edge.producer.most.size()];
    Arrays.setAll(left, slot -> edge.input.limit(slot) * SLACK);
    for (Input.Link link : edge.input.links) {
      if (link.from() < left.length && link.weight() > 0) {
        double share = (get(link.to()) - edge.errors.get(link.to())) / link.weight();
        left[link.from()] = Math.min(left[link.from()], share);
      }
    }
    return new Allowance(left);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Allowance that && Arrays.equals(slots, that.slots);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(slots);
  }

  private double get(int slot) {
    return slot < slots.length ? slots[slot] : Double.POSITIVE_INFINITY;
  }
}
