package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import io.asap.family.States;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A column of states that are each a fixed number of 64-bit cells, all zero when the state is
 * empty. They lie side by side in one array, so an update touches one place and allocates nothing.
 * Cell {@code c} of a slot is at {@code start(slot) + c}.
 */
abstract class FlatStates implements States {
  final int width;
  long[] cells = {};

  FlatStates(int width) {
    this.width = width;
  }

  final int start(int slot) {
    return slot * width;
  }

  final double get(int cell) {
    return Double.longBitsToDouble(cells[cell]);
  }

  final void set(int cell, double value) {
    cells[cell] = Double.doubleToRawLongBits(value);
  }

  final void copy(int at, FlatStates source, int from) {
    System.arraycopy(source.cells, from, cells, at, width);
  }

  /** Adds to the sum in a cell, and keeps what rounding loses in the next one (Neumaier). */
  final void addCompensated(int cell, double value) {
    double sum = get(cell);
    double next = sum + value;
    set(cell, next);
    if (Double.isFinite(next)) {
      double taken = next - sum;
      set(cell + 1, get(cell + 1) + ((sum - (next - taken)) + (value - taken)));
    }
  }

  final double getCompensated(int cell) {
    return get(cell) + get(cell + 1);
  }

  /** Merges two states, given by their first cells. Neither is empty. */
  abstract void combine(int at, FlatStates source, int from);

  /** Relies on the first cell of a state being zero only when the state is empty. */
  @Override
  public final void merge(int slot, States source, int sourceSlot) {
    FlatStates other = (FlatStates) source;
    int at = start(slot);
    int from = start(sourceSlot);
    if (cells[at] == 0) {
      copy(at, other, from);
    } else if (other.cells[from] != 0) {
      combine(at, other, from);
    }
  }

  @Override
  public void addObject(int slot, long time, @Nullable Object value) {
    if (value != null) {
      add(slot, time, ((Number) value).doubleValue());
    }
  }

  @Override
  public final void ensureCapacity(int slots) {
    int length = Math.multiplyExact(slots, width);
    if (length > cells.length) {
      cells = Arrays.copyOf(cells, Footprint.grow(cells.length, length));
    }
  }

  @Override
  public final void clear(int slot) {
    Arrays.fill(cells, start(slot), start(slot + 1), 0);
  }

  @Override
  public final void write(int slot, Encoder out) {
    for (int cell = start(slot); cell < start(slot + 1); cell++) {
      out.writeLong(cells[cell]);
    }
  }

  @Override
  public final void restore(int slot, Decoder in) {
    for (int cell = start(slot); cell < start(slot + 1); cell++) {
      cells[cell] = in.readLong();
    }
  }

  @Override
  public final long bytes() {
    return Footprint.OBJECT + Footprint.array(cells.length, Long.BYTES);
  }
}
