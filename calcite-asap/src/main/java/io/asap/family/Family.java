package io.asap.family;

import java.util.List;
import java.util.Optional;
import org.apiguardian.api.API;

/**
 * A kind of mergeable state, such as a sum or a KLL sketch. A family is immutable, and its name
 * identifies it. To add one, implement {@link SketchFamily}.
 */
@API(status = API.Status.STABLE)
public interface Family {
  /** What must hold of two states for their merge to be the state of their rows together. */
  enum Merging {
    /** No row is in both. */
    DISJOINT,
    /** Nothing: a row that is in both counts once. */
    OVERLAPPING,
    /** They are of one series, and the second's rows all come after the first's. */
    ORDERED,
    /** No condition is enough: a state is built from all of its rows at once. */
    NEVER
  }

  /** Returns the name in workload files and plans, such as {@code kll}. */
  String name();

  Merging merging();

  /** Returns whether its states implement {@link States#subtract} with no loss. */
  default boolean subtracts() {
    return false;
  }

  /** Returns whether a state stays small however many rows it is given. */
  default boolean isBounded() {
    return true;
  }

  /**
   * Returns the version of what {@link States#write} writes. It goes up with any change in those
   * bytes or their meaning, so that a stored state is never read as something else.
   */
  default int version() {
    return 1;
  }

  /**
   * Returns the arguments that make up an item, if a state holds each item once and so grows with
   * their distinct values rather than with its rows.
   */
  default Optional<List<Integer>> itemOf(List<Integer> arguments) {
    return Optional.empty();
  }

  /** Creates an empty column of states. An exact family takes {@link Parameters#NONE}. */
  States create(Parameters parameters);

  /**
   * Returns about how many bytes one state takes once it has been given {@code rows} rows, each
   * with an {@linkplain #itemOf item} of its own.
   */
  double bytes(Parameters parameters, double rows);

  /**
   * Returns about how many nanoseconds a step takes, or 0 if it does not apply. {@code asap
   * calibrate} measures these, and a costs file overrides them.
   */
  double nanos(StateStep step);
}
