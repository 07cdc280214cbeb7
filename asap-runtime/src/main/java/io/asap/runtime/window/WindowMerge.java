package io.asap.runtime.window;

import io.asap.runtime.state.StateColumn;

/** A layout's way to merge a range of a chain's windows. */
@FunctionalInterface
interface WindowMerge {
  /** Merges the windows from one through another, which are all held, oldest first. */
  void mergeInto(long first, long last, StateColumn result);
}
