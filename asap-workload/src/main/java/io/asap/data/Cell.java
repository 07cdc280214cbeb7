package io.asap.data;

import java.util.Set;

/** The text of a cell, and its place as {@link Places} numbers it. */
record Cell(String text, long place) {
  private static final Set<String> MISSING =
      Set.of("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-");

  /** Returns whether a text means NULL among numbers, booleans and times. */
  static boolean isMissing(String text) {
    return text.isEmpty()
        || (text.length() <= 4 && !Character.isDigit(text.charAt(0)) && MISSING.contains(text));
  }
}
