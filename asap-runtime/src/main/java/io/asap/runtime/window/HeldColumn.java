package io.asap.runtime.window;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.disk.ChunkFormat;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.state.StateColumn;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The states of a window, or of a merge of windows: either in memory or sealed. The monitor of the
 * chain's source guards it.
 */
final class HeldColumn {
  private @Nullable StateColumn column;
  private @Nullable SealedChunk<StateColumn> sealed;

  /** Encodes the column for a checkpoint that has yet to write it. */
  private @Nullable Supplier<byte[]> captured;

  /** When it was last changed, on a count that only grows in its chain. */
  long version;

  HeldColumn(StateColumn column) {
    this.column = column;
  }

  private HeldColumn(SealedChunk<StateColumn> sealed) {
    this.sealed = sealed;
  }

  static ChunkFormat<StateColumn> format(StateColumn.Factory factory) {
    return new ChunkFormat<>(StateColumn::writeBySlot, factory::readPacked, StateColumn::bytes);
  }

  boolean isSealed() {
    return column == null;
  }

  /** Returns the states, to be merged or subtracted. */
  StateColumn read() {
    return column != null ? column : requireNonNull(sealed).get();
  }

  /** Returns the states, to be changed. They stay in memory until they are sealed again. */
  StateColumn edit(StateColumn.Factory factory) {
    if (captured != null) {
      // The checkpoint finds the bytes memoized.
      byte[] unused = captured.get();
      captured = null;
    }
    if (column == null) {
      column = factory.read(requireNonNull(sealed).open());
      release();
      sealed = null;
    }
    return column;
  }

  /**
   * Moves the states to the disk, and returns how many bytes that frees.
   *
   * @param cached whether they are likely to be read soon
   */
  long seal(ChunkStore store, long time, ChunkFormat<StateColumn> format, boolean cached) {
    StateColumn states = column;
    if (states == null) {
      return 0;
    }
    sealed = store.seal(time, states, format);
    column = null;
    captured = null;
    // A column with many unused slots takes less room once it is read back.
    if (cached && states.isDense()) {
      sealed.cache(states);
    }
    return states.bytes();
  }

  /** Learns that nothing will read it again. */
  void release() {
    forEachChunk(SealedChunk::release);
  }

  void forEachChunk(Consumer<SealedChunk<?>> action) {
    if (sealed != null) {
      action.accept(sealed);
    }
  }

  /**
   * Returns a writer of the states as they are now, for any thread. They are encoded when it runs,
   * or else just before they change.
   */
  Consumer<Encoder> capture(Object monitor) {
    StateColumn states = column;
    if (states == null) {
      SealedChunk<StateColumn> chunk = requireNonNull(sealed);
      return out -> {
        out.writeBoolean(true);
        chunk.write(out);
      };
    }
    if (captured == null) {
      captured = Suppliers.memoize(() -> Bytes.of(states::writeBySlot));
    }
    Supplier<byte[]> encoding = captured;
    return out -> {
      byte[] bytes;
      synchronized (monitor) {
        bytes = encoding.get();
        captured = encoding.equals(captured) ? null : captured;
      }
      out.writeBoolean(false);
      out.writeBytes(bytes);
    };
  }

  static HeldColumn restore(Decoder in, StateColumn.Factory factory, @Nullable ChunkStore store) {
    return in.readBoolean()
        ? new HeldColumn(
            requireNonNull(store, "the checkpoint refers to sealed chunks")
                .restore(in, format(factory)))
        : new HeldColumn(factory.read(Bytes.open(in.readBytes())));
  }

  long bytes() {
    return column == null ? SealedChunk.HEAP_BYTES : column.bytes();
  }
}
