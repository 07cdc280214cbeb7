package io.asap.cost;

import java.util.Locale;

/** A price that does not depend on a family. Its name ends in its unit. */
public enum Constant {
  CORES_PER_GIB("The price of memory. It is a choice, and is not measured."),
  DISK_SHARE("The price of a sealed byte, as a share of that of memory. It is a choice too."),
  BROWSED_SHARE(
      "The share of a panel's requests that choose new values. It is a guess, and is not measured."),
  TAKE_SAMPLE_NANOS("To find an arriving sample's series, store it, and free it later"),
  COLD_SERIES_NANOS("What that takes besides if the series has left the processor's cache"),
  TAKE_ROW_NANOS("To check an arriving row of a table, store it if need be, and free it later"),
  PUSH_NANOS("To find the state of an arriving sample or row in a chain"),
  CHAIN_KEY_NANOS("To give a new key a place in a chain, and release it later"),
  SAMPLE_NANOS("To unpack a stored sample"),
  SEALED_SAMPLE_NANOS("To fetch it from a data folder first. Calibration leaves this as it is."),
  ROW_NANOS("To pass a row or a series through an operator, or to compute an expression on it"),
  LOOKUP_NANOS("To look up the key of a table's row"),
  KEY_COLUMN_NANOS("What each column takes besides, if the key has several"),
  GROUP_NANOS("To add such a key to a grouping"),
  COMPARE_NANOS("To compare two rows in a sort"),
  OPERATOR_NANOS("To run an operator, whatever its input"),
  OPEN_WINDOW_NANOS("To open a window of a chain, and evict it later"),
  VISIT_WINDOW_NANOS("To merge a window, whatever it holds"),
  STATE_STEP_FACTOR("How many times as long a step of a family takes in a plan as on its own"),
  SERIES_BYTES("A series with its labels"),
  SAMPLE_BYTES("A packed sample"),
  ROW_BYTES("A stored row without its values"),
  NUMBER_BYTES("A number in a row"),
  TEXT_BYTES("A text in a row"),
  KEY_BYTES("A key of a chain"),
  WINDOW_BYTES("An empty window");

  private final String key = name().toLowerCase(Locale.ROOT);
  private final String description;

  Constant(String description) {
    this.description = description;
  }

  /** Returns its name in a file. */
  public String key() {
    return key;
  }

  String description() {
    return description;
  }
}
