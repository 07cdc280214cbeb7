package io.asap.time;

import java.util.Locale;

/** How the windows of a chain are combined. The width is that of the operator's grid. */
public enum Layout {
  /** Every window in range is merged at each evaluation. */
  TUMBLING,
  /** Partial merges are kept on two stacks, so an evaluation takes a constant number. */
  SLIDING,
  /** A running state gains the new windows and loses the expired ones. */
  SUBTRACTIVE,
  /** The chain keeps wider windows above the finest, so any range takes few merges. */
  LEVELS;

  /** How many windows of one level make a window of the next. */
  public static final int LEVEL_FAN_OUT = 16;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
