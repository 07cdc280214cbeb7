package io.asap.selection;

import com.google.common.collect.ImmutableSortedMap;
import io.asap.accuracy.Guarantee;
import java.util.Map;

/**
 * What a valid selection costs and promises, worked out in plain Java. No solver is trusted: its
 * tolerances can let an invalid selection through.
 *
 * @param entries per selected option, its share of the selection
 */
public record Audit(double cost, double bytes, Map<Integer, Entry> entries) {
  /** The share by which a sum may pass its limit, since doubles round. */
  public static final double ROUNDING = 1e-12;

  public Audit {
    entries = ImmutableSortedMap.copyOf(entries);
  }

  /** One selected option. */
  public record Entry(Problem.Price price, long heldMillis, Map<Integer, Guarantee> errors) {
    public Entry {
      errors = ImmutableSortedMap.copyOf(errors);
    }
  }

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

  /** Returns an option's own price, plus the costs of its feeds and the price of what it holds. */
  public Problem.Price price(int option) {
    return entry(option).price();
  }

  /** Returns the largest need that a chosen feed puts on an option. */
  public long heldMillis(int option) {
    return entry(option).heldMillis();
  }

  /** Returns the composed guarantee of each approximate column. Exact columns are absent. */
  public Map<Integer, Guarantee> errors(int option) {
    return entry(option).errors();
  }

  private Entry entry(int option) {
    Entry entry = entries.get(option);
    if (entry == null) {
      throw new IllegalArgumentException("option " + option + " is not selected");
    }
    return entry;
  }
}
