package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A column of states of one family and size, one per <em>slot</em>. Slots are small integers that
 * the caller assigns to keys. A new slot is empty. Not thread-safe.
 */
@API(status = API.Status.STABLE)
public interface States {
  /** Returns a column that keeps an object for each slot that has been given a value. */
  static <S extends SummaryState<S>> States of(Supplier<S> empty) {
    return new ObjectStates<>(empty);
  }

  /** Makes the slots below {@code slots} usable. Every other method takes only usable slots. */
  void ensureCapacity(int slots);

  /** Adds an argument that is a {@code double}. A family of numbers takes it without a box. */
  default void add(int slot, long time, double value) {
    addObject(slot, time, value);
  }

  /** Adds the values at some positions, of which there is at least one, as if one by one. */
  default void addAll(int slot, long[] times, double[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      add(slot, times[i], values[i]);
    }
  }

  /**
   * Adds a row's argument: null for NULL, a {@code List} if there are several besides the time, and
   * any non-null object if there are none. A family of numbers takes any {@code Number}.
   */
  void addObject(int slot, long time, @Nullable Object value);

  /**
   * Adds a column of each row to the slot at the row's position, as if one by one and at the time
   * 0. A family whose step takes less than a virtual call has a loop of its own.
   *
   * @param column negative if the family takes no argument
   */
  @API(status = API.Status.INTERNAL)
  default void addColumn(int[] slots, Object[][] rows, int column) {
    for (int i = 0; i < slots.length; i++) {
      addObject(slots[i], 0, column < 0 ? true : rows[i][column]);
    }
  }

  /** Adds a state of the same family and size, which is left unchanged and is not kept. */
  void merge(int slot, States source, int sourceSlot);

  /** Takes away a state that was merged before, if the family {@linkplain Family#subtracts can}. */
  default void subtract(int slot, States source, int sourceSlot) {
    throw new UnsupportedOperationException("this family cannot subtract");
  }

  void clear(int slot);

  /**
   * Gives up the room that states keep to take more rows, since few or none will come. It changes
   * no answer.
   *
   * @param shared returns equal text, which other columns may hold too
   */
  default void compact(UnaryOperator<String> shared) {}

  /**
   * Reads a statistic, from an empty state too. A number may be of any class; the caller converts
   * it to the column's type.
   */
  @Nullable Object read(int slot, Statistic statistic, ReadContext context);

  /** Writes a state, which may be empty, in its family's {@linkplain Family#version format}. */
  void write(int slot, Encoder out);

  /** Makes an empty state the one that a column of the same family, size and version wrote. */
  void restore(int slot, Decoder in);

  /** Returns about how many bytes the column holds now. */
  long bytes();
}
