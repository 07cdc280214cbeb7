package io.asap.runtime;

import com.google.common.collect.ImmutableMap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Families;
import io.asap.family.Family;
import io.asap.family.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The states of one evaluation, by key. It never changes, so it can be kept as it is. */
final class StateTable {
  private final Object[][] keys;
  private final Column column;

  /** Creates a table, given the values of the key in each slot. */
  StateTable(Object[][] keys, Column column) {
    this.keys = keys;
    this.column = column;
  }

  Column column() {
    return column;
  }

  Object[] key(int slot) {
    return keys[slot];
  }

  StateTable filter(Predicate<Object[]> keyTest) {
    return new StateTable(keys, column.filter(slot -> keyTest.test(keys[slot])));
  }

  void write(Encoder out) {
    out.writeString(column.factory().family().name());
    out.writeValue(column.factory().parameters().values());
    column.write(out, slot -> out.writeRow(keys[slot]));
  }

  static StateTable read(Decoder in, Counter merges) {
    Family family = Families.named(in.readString()).orElseThrow();
    ImmutableMap.Builder<String, Number> size = ImmutableMap.builder();
    Map<?, ?> written = in.readValue(Map.class);
    written.forEach((name, value) -> size.put((String) name, (Number) value));
    Column column =
        new Column.Factory(family, new Parameters(size.buildOrThrow()), merges).create();
    List<Object[]> keys = new ArrayList<>();
    in.readEach(
        () -> {
          int slot = keys.size();
          keys.add(in.readRow());
          column.touch(slot).restore(slot, in);
        });
    return new StateTable(keys.toArray(Object[][]::new), column);
  }

  long bytes() {
    return column.bytes() + (long) Sizes.REFERENCE * keys.length;
  }
}
