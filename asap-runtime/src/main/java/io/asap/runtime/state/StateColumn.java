package io.asap.runtime.state;

import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.HeapSizes;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

/**
 * A state for each of some slots. A key whose rows were all NULL is present, with an empty state.
 */
public final class StateColumn {
  /** Makes columns of one family and size, whose merges are counted. */
  public record Factory(Family family, Parameters parameters, Counter merges) {
    public StateColumn create() {
      return new StateColumn(this, family.create(parameters), new BitSet());
    }
  }

  private final Factory factory;
  private final States states;
  private final BitSet present;
  private int capacity;

  private StateColumn(Factory factory, States states, BitSet present) {
    this.factory = factory;
    this.states = states;
    this.present = present;
  }

  public Factory factory() {
    return factory;
  }

  public States states() {
    return states;
  }

  /** Returns the first slot from one on that is present, or -1. */
  public int next(int slot) {
    return present.nextSetBit(slot);
  }

  /** Returns how many slots are present. */
  public int size() {
    return present.cardinality();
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
    for (int from = slots.nextSetBit(0); from >= 0; ) {
      int to = slots.nextClearBit(from);
      for (int slot = from; slot < to; slot++) {
        states.merge(slot, newer.states, slot);
      }
      factory.merges.add(to - from);
      from = slots.nextSetBit(to);
    }
    present.or(slots);
  }

  public void merge(int slot, StateColumn newer, int newerSlot) {
    touch(slot).merge(slot, newer.states, newerSlot);
    factory.merges.add(1);
  }

  public void subtract(int slot, StateColumn merged) {
    states.subtract(slot, merged.states, slot);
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
    return new StateColumn(factory, states, passing);
  }

  /** Writes how many slots are present, and then each one's key and state. */
  public void write(Encoder out, IntConsumer keyWriter) {
    out.writeLong(size());
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      keyWriter.accept(slot);
      states.write(slot, out);
    }
  }

  public long bytes() {
    return 4 * HeapSizes.OBJECT + present.size() / Byte.SIZE + states.bytes();
  }
}
