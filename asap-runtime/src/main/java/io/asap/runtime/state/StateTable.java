package io.asap.runtime.state;

import com.google.common.collect.ImmutableMap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.HeapSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** The states of one evaluation, by key. It never changes, so it can be kept as it is. */
public final class StateTable {
  private final Object[][] keys;
  private final int keyCount;
  private final StateColumn column;

  /** Creates a table, given for each slot a row that begins with the values of its key. */
  public StateTable(Object[][] keys, int keyCount, StateColumn column) {
    this.keys = keys;
    this.keyCount = keyCount;
    this.column = column;
  }

  public StateColumn column() {
    return column;
  }

  public int keyCount() {
    return keyCount;
  }

  /** Returns a row that begins with the key of a slot. */
  public Object[] key(int slot) {
    return keys[slot];
  }

  /** Returns the states of the slots that pass a test. */
  public StateTable filter(IntPredicate test) {
    return new StateTable(keys, keyCount, column.filter(test));
  }

  public void write(Encoder out) {
    out.writeString(column.factory().family().name());
    out.writeValue(column.factory().parameters().values());
    column.write(out, slot -> out.writeRow(Arrays.copyOf(keys[slot], keyCount)));
  }

  public static StateTable read(Decoder in, Counter merges) {
    Family family = Families.stored(in.readString());
    ImmutableMap.Builder<String, Number> size = ImmutableMap.builder();
    Map<?, ?> written = in.readValue(Map.class);
    written.forEach((name, value) -> size.put((String) name, (Number) value));
    StateColumn column =
        new StateColumn.Factory(family, new Parameters(size.buildOrThrow()), merges).create();
    List<Object[]> keys = new ArrayList<>();
    in.readEach(
        () -> {
          int slot = keys.size();
          keys.add(in.readRow());
          column.touch(slot).restore(slot, in);
        });
    return new StateTable(
        keys.toArray(Object[][]::new), keys.isEmpty() ? 0 : keys.get(0).length, column);
  }

  public long bytes() {
    return column.bytes() + (long) HeapSizes.REFERENCE * keys.length;
  }
}
