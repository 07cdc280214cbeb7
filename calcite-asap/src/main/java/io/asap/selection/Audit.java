package io.asap.selection;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Guarantee;
import java.util.Map;

/**
 * What a valid selection costs and promises, worked out in plain Java. No solver is trusted: its
 * tolerances can let an invalid selection through.
 *
 * @param prices per selected option, its own price, plus the costs of its feeds and the price of
 *     what it holds
 * @param errors per selected option, the composed guarantee of each approximate column
 */
public record Audit(
    double cost,
    double bytes,
    Map<Integer, Problem.Price> prices,
    Map<Integer, Map<Integer, Guarantee>> errors) {
  /** The share by which a sum may pass its limit, since doubles round. */
  public static final double ROUNDING = 1e-12;

  /**
   * Rechecks a selection's structure, accuracy and memory.
   *
   * @throws IllegalStateException naming the fault, if it is not valid
   */
  public static Audit of(Problem problem, Selection selection) {
    return new SelectionChecker(problem, selection).audit();
  }

  /** Returns whether a selection is valid. */
  public static boolean passes(Problem problem, Selection selection) {
    try {
      of(problem, selection);
      return true;
    } catch (IllegalStateException fault) {
      return false;
    }
  }

  /** Returns whether an error, a probability or a size is within its limit, but for rounding. */
  public static boolean isWithin(double value, double limit) {
    return value <= limit * (1 + ROUNDING);
  }

  /** Returns the errors of a selected option. Exact columns are absent. */
  public Map<Integer, Guarantee> errors(int option) {
    return requireNonNull(errors.get(option), () -> "option " + option + " is not selected");
  }
}
