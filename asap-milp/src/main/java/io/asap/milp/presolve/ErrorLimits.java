package io.asap.milp.presolve;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.Input;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import java.util.Arrays;

/**
 * An error budget: the most that each slot of an {@link ErrorVector} may be. It errs on the
 * generous side, so whatever exceeds it is certainly invalid. A slot past the end is unlimited.
 */
public record ErrorLimits(DoubleList slots) {
  public static final ErrorLimits ANY = new ErrorLimits(DoubleList.of());

  /** Far above the audit's rounding, since subtraction magnifies a relative error. */
  private static final double SLACK = 1 + 1e-9;

  /** Returns the limits that just cover some errors, in so many slots. */
  public static ErrorLimits of(ErrorVector errors, int size) {
    double[] slots = new double[size];
    Arrays.setAll(slots, slot -> errors.get(slot) * SLACK);
    return new ErrorLimits(DoubleList.of(slots));
  }

  public ErrorLimits minus(ErrorVector spent) {
    double[] rest = new double[slots.size()];
    Arrays.setAll(rest, slot -> get(slot) - spent.get(slot));
    return new ErrorLimits(DoubleList.of(rest));
  }

  public boolean covers(ErrorVector errors) {
    for (int slot = 0; slot < errors.size(); slot++) {
      if (errors.get(slot) > get(slot)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether an edge is within these limits of its input, given its producer's errors. */
  public boolean fits(Arc arc, ErrorVector produced) {
    return arc.input.admits(produced) && (slots.isEmpty() || covers(arc.propagate(produced)));
  }

  /** Returns what these limits of an input leave for so many slots of an edge's producer. */
  public ErrorLimits below(Arc arc, int size) {
    double[] left = new double[size];
    Arrays.setAll(left, slot -> arc.input.limit(slot) * SLACK);
    for (Input.Link link : arc.input.links) {
      if (link.from() < size && link.weight() > 0) {
        double share = (get(link.to()) - arc.errors.get(link.to())) / link.weight();
        left[link.from()] = Math.min(left[link.from()], share);
      }
    }
    return new ErrorLimits(DoubleList.of(left));
  }

  private double get(int slot) {
    return slot < slots.size() ? slots.getDouble(slot) : Double.POSITIVE_INFINITY;
  }
}
