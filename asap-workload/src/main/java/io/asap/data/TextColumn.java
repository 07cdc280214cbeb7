package io.asap.data;

import io.asap.workload.InputException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One column of text, and what its cells have shown about its type. It keeps none of them. */
final class TextColumn {
  /** How a file sets its cells apart, which hints at how it writes numbers. */
  enum Hint {
    /** The file is split by commas, so a decimal comma is unlikely. */
    COMMAS,
    /** The file is split by semicolons, as where the decimal mark is a comma. */
    SEMICOLONS,
    /** A cell was a JSON string, so it is no number even if it looks like one. */
    STRINGS,
    /** A cell was a JSON number, so it is one even if it looks like a code. */
    NUMBERS
  }

  private final String name;
  private final int index;
  private final Places places;
  private final Notation notation;
  private final Set<Hint> hints = EnumSet.noneOf(Hint.class);
  private final NumberSurvey numbers = new NumberSurvey();
  private @Nullable Cell first;
  private boolean hasValues;
  private boolean onlyTruths = true;
  private boolean onlyTimes;

  /** Creates a column. Times are slow to read, so it tests for them only if its type is open. */
  TextColumn(String name, int index, Places places, Notation notation, boolean typeIsOpen) {
    this.name = name;
    this.index = index;
    this.places = places;
    this.notation = notation;
    this.onlyTimes = typeIsOpen;
  }

  String name() {
    return name;
  }

  int index() {
    return index;
  }

  Notation notation() {
    return notation;
  }

  void hint(Hint hint) {
    hints.add(hint);
  }

  boolean has(Hint hint) {
    return hints.contains(hint);
  }

  void observe(String text, long place) {
    if (first == null && !text.isEmpty()) {
      first = new Cell(text, place);
    }
    if (!Cell.isMissing(text)) {
      hasValues = true;
      onlyTruths = onlyTruths && truth(text) != null;
      onlyTimes = onlyTimes && notation.writtenTime(text) != null;
      numbers.observe(text, place);
    }
  }

  /** Returns the first cell that is not empty. */
  Optional<Cell> first() {
    return Optional.ofNullable(first);
  }

  /** Returns whether a cell is neither empty nor a word for NULL. */
  boolean hasValues() {
    return hasValues;
  }

  boolean hasOnlyTruths() {
    return onlyTruths;
  }

  boolean hasOnlyTimes() {
    return onlyTimes;
  }

  NumberSurvey numbers() {
    return numbers;
  }

  String place(long place) {
    return places.name(place) + ": column '" + name + "'";
  }

  InputException fault(long place, String message) {
    return new InputException(message).at(place(place));
  }

  static @Nullable Boolean truth(String text) {
    return (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))
        ? Boolean.valueOf(text)
        : null;
  }
}
