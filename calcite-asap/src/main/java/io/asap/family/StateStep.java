package io.asap.family;

import java.util.Locale;
import org.apiguardian.api.API;

/**
 * Something done to a state, whose time depends on the family. A state is either a list, which
 * grows with each item and costs by the item, or is full, and costs by the byte. {@link
 * Family#bytes} tells which it is.
 */
@API(status = API.Status.STABLE)
public enum StateStep {
  /** Creating a state. */
  OPEN,
  /** Adding a row that does not make a list longer. */
  ADD,
  /** Adding a row that does. */
  ADD_ITEM,
  /** Merging a state into another, whatever it holds. */
  MERGE,
  /** Merging an item of a list into another list. */
  MERGE_ITEM,
  /** Merging an item of a list into a full state. */
  ABSORB_ITEM,
  /** Merging a byte of a full state. */
  MERGE_BYTE,
  /** Reading a state, whatever it holds. */
  READ,
  /** Reading an item of a list. */
  READ_ITEM,
  /** Reading a byte of a full state. */
  READ_BYTE;

  /** Returns whether a state of some items has grown by as much with each as with its first few. */
  @API(status = API.Status.INTERNAL)
  public static boolean isList(Family family, Parameters parameters, double items) {
    double few = 8;
    double some = Math.max(2 * few, items);
    double bytes = family.bytes(parameters, some);
    double first = (family.bytes(parameters, 2 * few) - family.bytes(parameters, few)) / few;
    double last = (bytes - family.bytes(parameters, 0.9 * some)) / (0.1 * some);
    return first > 0 && last > first / 2;
  }

  /** Returns its name in a file. */
  @API(status = API.Status.INTERNAL)
  public String key(Family family) {
    return family.name() + "." + name().toLowerCase(Locale.ROOT) + "_nanos";
  }
}
