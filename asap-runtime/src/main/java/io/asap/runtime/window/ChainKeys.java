package io.asap.runtime.window;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.SampleRun;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The keys of a chain. A key has the same slot in every window, also in those that are sealed, and
 * gives it up once the last of them has gone.
 */
final class ChainKeys {
  private static final long UNUSED = Long.MIN_VALUE;

  private final KeyIndex index;
  private final SeriesCache<KeyIndex.Key> bySeries = new SeriesCache<>();

  /** Per slot, a window after which it is not present. */
  private long[] newestWindows = {};

  ChainKeys(ImmutableBitSet columns) {
    index = new KeyIndex(columns);
  }

  int size() {
    return index.size();
  }

  /** Returns the values of the key in each slot. Those of the slots now in use never change. */
  Object[][] snapshot() {
    return index.snapshot();
  }

  /** Returns whether all the rows of a run have one key. */
  boolean isConstantIn(SampleRun run) {
    return index.isConstantIn(run);
  }

  int slotOf(Object[] row) {
    return reserve(index.keyOf(row).slot());
  }

  int slotOfValues(Object[] values) {
    return reserve(index.keyOfValues(values).slot());
  }

  /** Returns the slot of a run that has one key. */
  int slotOf(SampleRun run) {
    KeyIndex.Key key = bySeries.get(run);
    if (key == null || key.isReleased()) {
      key = index.keyOf(run.template);
      bySeries.put(run, key);
    }
    return reserve(key.slot());
  }

  private int reserve(int slot) {
    int known = newestWindows.length;
    if (slot >= known) {
      newestWindows = Arrays.copyOf(newestWindows, 2 * slot + 1);
      Arrays.fill(newestWindows, known, newestWindows.length, UNUSED);
    }
    return slot;
  }

  void seen(int slot, long window) {
    newestWindows[slot] = Math.max(newestWindows[slot], window);
  }

  /** Frees a slot unless a window after some that are gone may have it. */
  void releaseIfGone(int slot, long newestGone) {
    if (newestWindows[slot] != UNUSED && newestWindows[slot] <= newestGone) {
      index.release(slot);
      newestWindows[slot] = UNUSED;
    }
  }

  void releaseAllGone(long newestGone) {
    for (int slot = 0; slot < newestWindows.length; slot++) {
      releaseIfGone(slot, newestGone);
    }
  }

  /** Returns a writer, for any thread, of the keys and their slots as they are now. */
  Consumer<Encoder> capture() {
    Object[][] values = index.snapshot();
    long[] newest = newestWindows.clone();
    return out -> {
      int[] slots = IntStream.range(0, newest.length).filter(it -> newest[it] != UNUSED).toArray();
      out.writeLong(slots.length);
      for (int i = 0; i < slots.length; i++) {
        out.writeLong(slots[i] - (i == 0 ? 0 : slots[i - 1]));
        out.writeLong(newest[slots[i]]);
        out.writeRow(values[slots[i]]);
      }
    };
  }

  /** Takes the keys that were captured. It must have none yet. */
  void restore(Decoder in) {
    for (int left = in.readInt(), slot = 0; left > 0; left--) {
      slot = reserve(slot + in.readInt());
      newestWindows[slot] = in.readLong();
      index.restore(slot, in.readRow());
    }
  }

  long bytes() {
    return index.bytes() + bySeries.bytes() + (long) Long.BYTES * newestWindows.length;
  }
}
