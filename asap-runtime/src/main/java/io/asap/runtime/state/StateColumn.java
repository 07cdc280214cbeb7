package io.asap.runtime.state;

import static com.google.common.base.Preconditions.checkState;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.HeapSizes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A state for each of some slots. A key whose rows were all NULL is present, with an empty state.
 */
public final class StateColumn {
  /** Makes columns of one family and size, whose merges are counted. */
  public record Factory(Family family, Parameters parameters, Counter merges) {
    public StateColumn create() {
      return new StateColumn(this, family.create(parameters), new BitSet(), false);
    }

    /** Reads a column that was {@linkplain #writeBySlot written by slot}. */
    public StateColumn read(Decoder in) {
      return read(in, false);
    }

    /**
     * Reads it with no room for absent slots. Such a column can only be merged into another, or
     * subtracted.
     */
    public StateColumn readPacked(Decoder in) {
      StateColumn column = read(in, true);
      column.states.compact(UnaryOperator.identity());
      return column;
    }

    private StateColumn read(Decoder in, boolean packed) {
      BitSet present = new BitSet();
      for (int to = 0, length; (length = in.readInt()) > 0; ) {
        int from = to + in.readInt();
        to = from + length;
        present.set(from, to);
      }
      StateColumn column = new StateColumn(this, family.create(parameters), present, packed);
      column.reserve(packed ? present.cardinality() : present.length());
      for (int rank = 0, slot = column.next(0); slot >= 0; rank++, slot = column.next(slot + 1)) {
        column.states.restore(packed ? rank : slot, in);
      }
      return column;
    }
  }

  private final Factory factory;
  private final States states;
  private final BitSet present;
  private int capacity;

  /** If it is packed, the slots that are present. Each one's state lies at its position here. */
  private final int @Nullable [] packed;

  private StateColumn(Factory factory, States states, BitSet present, boolean packed) {
    this.packed = packed ? present.stream().toArray() : null;
    this.factory = factory;
    this.states = states;
    this.present = present;
  }

  public Factory factory() {
    return factory;
  }

  public States states() {
    checkState(packed == null, "a packed column can only be merged or subtracted");
    return states;
  }

  /** Returns the first slot from one on that is present, or -1. */
  public int next(int slot) {
    return present.nextSetBit(slot);
  }

  /** Returns the slot after the last that is present. */
  public int length() {
    return present.length();
  }

  /** Returns how many slots are present. */
  public int size() {
    return present.cardinality();
  }

  /** Returns whether at least half of its room is in use. */
  public boolean isDense() {
    return 2 * size() >= capacity;
  }

  public void reserve(int slots) {
    if (slots > capacity) {
      capacity = Math.max(slots, capacity + capacity / 2);
      states.ensureCapacity(capacity);
    }
  }

  /** Makes a slot present, and returns the states to add to. */
  public States touch(int slot) {
    reserve(slot + 1);
    present.set(slot);
    return states;
  }

  public void remove(int slot) {
    if (present.get(slot)) {
      states.clear(slot);
      present.clear(slot);
    }
  }

  /** Adds newer states, slot by slot. */
  public void merge(StateColumn newer) {
    reserve(newer.present.length());
    BitSet slots = newer.present;
    for (int rank = 0, from = slots.nextSetBit(0); from >= 0; ) {
      int to = slots.nextClearBit(from);
      int shift = newer.packed == null ? 0 : rank - from;
      for (int slot = from; slot < to; slot++) {
        states.merge(slot, newer.states, slot + shift);
      }
      rank += to - from;
      factory.merges.add(to - from);
      from = slots.nextSetBit(to);
    }
    present.or(slots);
  }

  public void merge(int slot, StateColumn newer, int newerSlot) {
    touch(slot).merge(slot, newer.states, newer.positionOf(newerSlot));
    factory.merges.add(1);
  }

  private int positionOf(int slot) {
    return packed == null ? slot : Arrays.binarySearch(packed, slot);
  }

  public void subtract(int slot, StateColumn merged) {
    states.subtract(slot, merged.states, merged.positionOf(slot));
    factory.merges.add(1);
  }

  /** Returns a view, not to be changed, of the slots that pass a test. */
  StateColumn filter(IntPredicate test) {
    BitSet passing = new BitSet();
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      if (test.test(slot)) {
        passing.set(slot);
      }
    }
    return new StateColumn(factory, states, passing, false);
  }

  /** Writes how many slots are present, and then each one's key and state. */
  public void write(Encoder out, IntConsumer keyWriter) {
    out.writeLong(size());
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      keyWriter.accept(slot);
      states.write(slot, out);
    }
  }

  /** Writes the stretches of slots that are present, and then their states. */
  public void writeBySlot(Encoder out) {
    for (int to = 0, from = next(0); from >= 0; from = next(to)) {
      out.writeLong(present.nextClearBit(from) - from);
      out.writeLong(from - to);
      to = present.nextClearBit(from);
    }
    out.writeLong(0);
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      states.write(slot, out);
    }
  }

  public long bytes() {
    return 4 * HeapSizes.OBJECT
        + present.size() / Byte.SIZE
        + (packed == null ? 0 : (long) Integer.BYTES * packed.length)
        + states.bytes();
  }
}
