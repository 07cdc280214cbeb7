package io.asap.data;

import io.asap.workload.InputException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One column of text. Each distinct text is kept, and later parsed, once. */
final class TextColumn {
  /** How a file sets its cells apart, which hints at how it writes numbers. */
  enum Hint {
    /** The file is split by commas, so a decimal comma is unlikely. */
    COMMAS,
    /** The file is split by semicolons, as where the decimal mark is a comma. */
    SEMICOLONS,
    /** A cell was a JSON string, so it is no number even if it looks like one. */
    STRINGS
  }

  private static final int EMPTY = 0;

  private final String name;
  private final IntFunction<String> places;
  private final Set<Hint> hints = EnumSet.noneOf(Hint.class);
  private final List<String> texts = new ArrayList<>(List.of(""));
  private final Object2IntMap<String> codes = new Object2IntOpenHashMap<>();
  private final IntArrayList rows = new IntArrayList();

  TextColumn(String name, IntFunction<String> places) {
    this.name = name;
    this.places = places;
  }

  String name() {
    return name;
  }

  void hint(Hint hint) {
    hints.add(hint);
  }

  boolean has(Hint hint) {
    return hints.contains(hint);
  }

  /** Sets the cell of the newest row. */
  void set(int row, String text) {
    int code = codes.getOrDefault(text, EMPTY);
    if (code == EMPTY && !text.isEmpty()) {
      code = texts.size();
      texts.add(text);
      codes.put(text, code);
    }
    while (rows.size() < row) {
      rows.add(EMPTY);
    }
    rows.add(code);
  }

  /** Returns the distinct texts that are not empty, in the order of their first rows. */
  List<String> distinct() {
    return texts.subList(1, texts.size());
  }

  String text(int row) {
    return texts.get(code(row));
  }

  /** Returns the share of the cells that are not empty whose text passes a test. */
  double share(Predicate<String> test) {
    BitSet passing = new BitSet();
    distinct().stream().filter(test).forEach(text -> passing.set(codes.getInt(text)));
    return (double) rows.intStream().filter(passing::get).count()
        / Math.max(1, rows.intStream().filter(code -> code != EMPTY).count());
  }

  /** Parses every text, and returns the value by row. An empty cell is null. */
  <T> IntFunction<@Nullable T> parse(Function<String, @Nullable T> parser) {
    List<@Nullable T> values = new ArrayList<>(texts.size());
    values.add(null);
    for (String text : distinct()) {
      try {
        values.add(parser.apply(text));
      } catch (InputException e) {
        throw e.at(place(text));
      }
    }
    return row -> values.get(code(row));
  }

  /** Names the first cell that holds a text. */
  String place(String text) {
    return place(rows.indexOf(codes.getInt(text)));
  }

  String place(int row) {
    return places.apply(row) + ": column '" + name + "'";
  }

  private int code(int row) {
    return row < rows.size() ? rows.getInt(row) : EMPTY;
  }
}
