package io.asap.runtime.storage;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.disk.ChunkFormat;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The {@linkplain Chunks packed samples} of some series in one array. Each series has a slot, and
 * its chunks lie side by side, oldest first. A page never changes.
 */
final class Page {
  static final ChunkFormat<Page> FORMAT = new ChunkFormat<>(Page::write, Page::read, Page::bytes);

  /** Per slot, where its chunks begin; and last, where they all end. */
  private final int[] starts;

  private final long[] words;

  private Page(int[] starts, long[] words) {
    this.starts = starts;
    this.words = words;
  }

  static Page of(List<List<long[]>> chunksBySlot) {
    int[] starts = new int[chunksBySlot.size() + 1];
    for (int slot = 0; slot < chunksBySlot.size(); slot++) {
      starts[slot + 1] = starts[slot];
      for (long[] chunk : chunksBySlot.get(slot)) {
        starts[slot + 1] += chunk.length;
      }
    }
    long[] words = new long[starts[chunksBySlot.size()]];
    int at = 0;
    for (List<long[]> chunks : chunksBySlot) {
      for (long[] chunk : chunks) {
        System.arraycopy(chunk, 0, words, at, chunk.length);
        at += chunk.length;
      }
    }
    return new Page(starts, words);
  }

  int slots() {
    return starts.length - 1;
  }

  /** Adds to a run a slot's samples in {@code (start, end]}, and those that share their chunks. */
  void unpack(int slot, long start, long end, SampleRun into) {
    if (slot >= slots()) {
      return;
    }
    int last = starts[slot + 1];
    for (int at = starts[slot], next; at < last && Chunks.firstTime(words, at) <= end; at = next) {
      next = at + Chunks.length(words[at]);
      if (next == last || Chunks.firstTime(words, next) - 1 > start) {
        Chunks.unpack(words, at, into);
      }
    }
  }

  List<long[]> chunks(int slot) {
    List<long[]> chunks = new ArrayList<>();
    for (int at = starts[slot]; at < starts[slot + 1]; at += Chunks.length(words[at])) {
      chunks.add(Arrays.copyOfRange(words, at, at + Chunks.length(words[at])));
    }
    return chunks;
  }

  /**
   * Each field of the chunks' headers is written as a column of differences, which the disk
   * compresses to little. The packed steps follow as they are.
   */
  void write(Encoder out) {
    out.writeLong(slots());
    for (int slot = 0; slot < slots(); slot++) {
      out.writeLong(starts[slot + 1] - starts[slot]);
    }
    IntArrayList chunks = new IntArrayList();
    long previous = 0;
    for (int at = 0; at < words.length; at += Chunks.length(words[at])) {
      chunks.add(at);
      out.writeLong(words[at] - previous);
      previous = words[at];
    }
    for (int field = 0; field < Chunks.FIELDS; field++) {
      previous = 0;
      for (int i = 0; i < chunks.size(); i++) {
        long word = words[Chunks.fieldAt(words, chunks.getInt(i), field)];
        out.writeLong(word - previous);
        previous = word;
      }
    }
    chunks.forEach((int at) -> Chunks.forEachPacked(words, at, i -> out.writeWord(words[i])));
  }

  static Page read(Decoder in) {
    int[] starts = new int[in.readInt() + 1];
    for (int slot = 1; slot < starts.length; slot++) {
      starts[slot] = starts[slot - 1] + in.readInt();
    }
    long[] words = new long[starts[starts.length - 1]];
    IntArrayList chunks = new IntArrayList();
    long word = 0;
    for (int at = 0; at < words.length; at += Chunks.length(word)) {
      chunks.add(at);
      word += in.readLong();
      words[at] = word;
    }
    for (int field = 0; field < Chunks.FIELDS; field++) {
      word = 0;
      for (int i = 0; i < chunks.size(); i++) {
        word += in.readLong();
        words[Chunks.fieldAt(words, chunks.getInt(i), field)] = word;
      }
    }
    chunks.forEach((int at) -> Chunks.forEachPacked(words, at, i -> words[i] = in.readWord()));
    return new Page(starts, words);
  }

  long bytes() {
    return 3L * HeapSizes.OBJECT
        + (long) Integer.BYTES * starts.length
        + (long) Long.BYTES * words.length;
  }
}
