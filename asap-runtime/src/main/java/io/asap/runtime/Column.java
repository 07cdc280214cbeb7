package io.asap.runtime;

import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.States;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

/**
 * A state for each of some slots. A key whose rows were all NULL is present, with an empty state.
 */
final class Column {
  /** Makes columns of one family and size, whose merges are counted. */
  record Factory(Family family, Parameters parameters, Counter merges) {
    Column create() {
      return new Column(this, family.create(parameters), new BitSet());
    }
  }

  private final Factory factory;
  private final States states;
  private final BitSet present;
  private int capacity;

  private Column(Factory factory, States states, BitSet present) {
    this.factory = factory;
    this.states = states;
    this.present = present;
  }

  Factory factory() {
    return factory;
  }

  States states() {
    return states;
  }

  /** Returns the first slot from one on that is present, or -1. */
  int next(int slot) {
    return present.nextSetBit(slot);
  }

  /** Returns how many slots are present. */
  int size() {
    return present.cardinality();
  }

  void reserve(int slots) {
    if (slots > capacity) {
      capacity = Math.max(slots, capacity + capacity / 2);
      states.ensureCapacity(capacity);
    }
  }

  /** Makes a slot present, and returns the states to add to. */
  States touch(int slot) {
    reserve(slot + 1);
    present.set(slot);
    return states;
  }

  void remove(int slot) {
    if (present.get(slot)) {
      states.clear(slot);
      present.clear(slot);
    }
  }

  /** Adds newer states, slot by slot. */
  void merge(Column newer) {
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

  void merge(int slot, Column newer, int newerSlot) {
    touch(slot).merge(slot, newer.states, newerSlot);
    factory.merges.add(1);
  }

  void subtract(int slot, Column merged) {
    states.subtract(slot, merged.states, slot);
    factory.merges.add(1);
  }

  /** Returns a view, not to be changed, of the slots that pass a test. */
  Column filter(IntPredicate test) {
    BitSet passing = new BitSet();
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      if (test.test(slot)) {
        passing.set(slot);
      }
    }
    return new Column(factory, states, passing);
  }

  /** Writes how many slots are present, and then each one's key and state. */
  void write(Encoder out, IntConsumer keyWriter) {
    out.writeLong(size());
    for (int slot = next(0); slot >= 0; slot = next(slot + 1)) {
      keyWriter.accept(slot);
      states.write(slot, out);
    }
  }

  long bytes() {
    return 4 * Sizes.OBJECT + present.size() / Byte.SIZE + states.bytes();
  }
}
