package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column that keeps an object for each slot that is not empty.
 *
 * @param <S> the state of one slot
 */
final class ObjectStates<S extends SummaryState<S>> implements States {
  private final Supplier<S> empty;
  private final List<@Nullable S> states = new ArrayList<>();

  ObjectStates(Supplier<S> empty) {
    this.empty = empty;
  }

  @Override
  public void ensureCapacity(int slots) {
    while (states.size() < slots) {
      states.add(null);
    }
  }

  @Override
  public void add(int slot, long time, double value) {
    open(slot).add(value);
  }

  @Override
  public void addObject(int slot, long time, @Nullable Object value) {
    if (value != null) {
      open(slot).addObject(value);
    }
  }

  @Override
  public void merge(int slot, States source, int sourceSlot) {
    S state = stateOf(source, sourceSlot);
    if (state != null) {
      open(slot).merge(state);
    }
  }

  @Override
  public void subtract(int slot, States source, int sourceSlot) {
    S state = stateOf(source, sourceSlot);
    if (state != null) {
      open(slot).subtract(state);
    }
  }

  @Override
  public void clear(int slot) {
    states.set(slot, null);
  }

  @Override
  public void compact(UnaryOperator<String> shared) {
    for (S state : states) {
      if (state != null) {
        state.compact(shared);
      }
    }
  }

  @Override
  public @Nullable Object read(int slot, Statistic statistic, ReadContext context) {
    S state = states.get(slot);
    return (state == null ? empty.get() : state).read(statistic, context);
  }

  @Override
  public void write(int slot, Encoder out) {
    S state = states.get(slot);
    out.writeBoolean(state != null);
    if (state != null) {
      state.write(out);
    }
  }

  @Override
  public void restore(int slot, Decoder in) {
    if (in.readBoolean()) {
      open(slot).restore(in);
    }
  }

  @Override
  public long bytes() {
    long bytes = 2L * Footprint.OBJECT + Footprint.array(states.size(), Footprint.REFERENCE);
    for (S state : states) {
      bytes += state == null ? 0 : state.bytes();
    }
    return bytes;
  }

  private S open(int slot) {
    S state = states.get(slot);
    if (state == null) {
      state = empty.get();
      states.set(slot, state);
    }
    return state;
  }

  @SuppressWarnings("unchecked") // A source is of the same family.
  private @Nullable S stateOf(States source, int slot) {
    return ((ObjectStates<S>) source).states.get(slot);
  }
}
