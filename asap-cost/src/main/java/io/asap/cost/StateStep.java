package io.asap.cost;

import io.asap.family.Family;
import io.asap.family.Parameters;
import java.util.Locale;

/**
 * Something done to a state, whose time depends on the family. A state is either a {@linkplain
 * #isList list}, which costs by the item, or is full, and costs by the byte.
 */
public enum StateStep {
  /** Creating a state. */
  OPEN,
  /** Adding a row that does not make a list longer. */
  ADD,
  /** Adding a row that does. */
  ADD_ITEM,
  MERGE,
  /** Merging an item of a list into another list. */
  MERGE_ITEM,
  /** Merging an item of a list into a full state. */
  ABSORB_ITEM,
  MERGE_BYTE,
  READ,
  READ_ITEM,
  READ_BYTE;

  /** Returns whether a state of some items has grown by as much with each as with its first few. */
  public static boolean isList(Family family, Parameters parameters, double items) {
    double few = 8;
    double some = Math.max(2 * few, items);
    double bytes = family.bytes(parameters, some);
    double first = (family.bytes(parameters, 2 * few) - family.bytes(parameters, few)) / few;
    double last = (bytes - family.bytes(parameters, 0.9 * some)) / (0.1 * some);
    return first > 0 && last > first / 2;
  }

  /** Returns its name in a file. */
  public String key(Family family) {
    return family.name() + "." + name().toLowerCase(Locale.ROOT) + "_nanos";
  }
}
