package io.asap.family.topk;

import io.asap.family.ColumnValues;
import io.asap.family.Footprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The columns of a row that a top-k ranks. Items are equal if GROUP BY holds them equal. */
final class Item {
  /** About what an item of one short column takes. */
  static final int TYPICAL_BYTES = 4 * Footprint.OBJECT;

  /** About what the {@linkplain #keyOf key} of such an item takes, if nothing shares it. */
  static final int TYPICAL_KEY_BYTES = 3 * Footprint.OBJECT / 2;

  private final List<@Nullable Object> columns;
  private final @Nullable Object identity;
  private final int hash;

  Item(List<?> columns) {
    this.columns = Collections.unmodifiableList(new ArrayList<>(columns));
    this.identity = ColumnValues.canonical(columns.size() == 1 ? columns.get(0) : this.columns);
    this.hash = Objects.hashCode(identity);
  }

  /** Returns the item of a row's first columns, or just the one if that has the same equality. */
  static Object keyOf(List<?> row, int columns) {
    Object only = columns == 1 ? row.get(0) : null;
    return only instanceof String || only instanceof Long || only instanceof Integer
        ? only
        : new Item(row.subList(0, columns));
  }

  static List<? extends @Nullable Object> columnsOf(Object key) {
    return key instanceof Item item ? item.columns : List.of(key);
  }

  List<@Nullable Object> columns() {
    return columns;
  }

  /** Returns a hash of its content. Java's own is too easily the same for two short strings. */
  long fingerprint() {
    return ColumnValues.fingerprint(columns);
  }

  long bytes() {
    return 2L * Footprint.OBJECT + Footprint.of(columns);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Item item && Objects.equals(identity, item.identity);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
