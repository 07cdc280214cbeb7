package io.asap.runtime.window;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.asap.function.EvaluationException;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.state.StateColumn;
import io.asap.time.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The wider windows of a chain. A block of level {@code k} is {@code LEVEL_FAN_OUT^k} windows,
 * starting at a multiple of that. It is derived from the level below, and dropped when a window in
 * it changes.
 */
final class Levels implements WindowMerge, StateChain.Listener {
  private final StateChain chain;

  /** Per level from 1 on, the blocks by their first window. */
  private final List<NavigableMap<Long, HeldColumn>> blocks = new ArrayList<>();

  /** The newest window that {@link #derive} has covered and that has not changed since. */
  private long derivedThrough = Long.MIN_VALUE;

  Levels(StateChain chain) {
    this.chain = chain;
  }

  @Override
  public void mergeInto(long first, long last, StateColumn result) {
    cover(first, last, Integer.MAX_VALUE, block -> result.merge(block.read()));
  }

  /** Derives the blocks within a range of windows before they are asked for. */
  void derive(long first, long last) {
    if (startOf(last + 1, 1) - 1 > derivedThrough) {
      derivedThrough = startOf(last + 1, 1) - 1;
      try {
        cover(first, derivedThrough, Integer.MAX_VALUE, block -> {});
      } catch (EvaluationException | UnavailableException e) {
        // The reader that needs the block derives it again, and gets the error.
      }
    }
  }

  /** Visits the fewest blocks that make up a range, oldest first, passing over empty ones. */
  private void cover(long first, long last, int highestLevel, Consumer<HeldColumn> visitor) {
    NavigableMap<Long, HeldColumn> windows = chain.held(first, last);
    for (Map.Entry<Long, HeldColumn> window = windows.firstEntry(); window != null; ) {
      long index = window.getKey();
      int level = 0;
      while (level < highestLevel
          && widthOf(level) <= (last - first + 1) / Layout.LEVEL_FAN_OUT
          && startOf(index, level + 1) >= first
          && endOf(index, level + 1) <= last) {
        level++;
      }
      visitor.accept(level == 0 ? window.getValue() : block(startOf(index, level), level));
      window = windows.higherEntry(endOf(index, level));
    }
  }

  private HeldColumn block(long start, int level) {
    HeldColumn block = blocksOf(level).get(start);
    if (block == null) {
      List<HeldColumn> parts = new ArrayList<>();
      cover(start, endOf(start, level), level - 1, parts::add);
      if (parts.size() == 1) {
        return parts.get(0);
      }
      StateColumn merged = chain.newColumn();
      parts.forEach(part -> merged.merge(part.read()));
      block = new HeldColumn(merged);
      chain.seal(block, endOf(start, level), true);
      blocksOf(level).put(start, block);
    }
    return block;
  }

  private NavigableMap<Long, HeldColumn> blocksOf(int level) {
    while (blocks.size() < level) {
      blocks.add(new TreeMap<>());
    }
    return blocks.get(level - 1);
  }

  /** Returns the sealed blocks of each level, which a checkpoint can keep at no cost. */
  List<Map<Long, HeldColumn>> sealedBlocks() {
    return blocks.stream()
        .<Map<Long, HeldColumn>>map(level -> Maps.filterValues(level, HeldColumn::isSealed))
        .toList();
  }

  void restore(int level, Map<Long, HeldColumn> sealed) {
    blocksOf(level).putAll(sealed);
  }

  private static long widthOf(int level) {
    return LongMath.pow(Layout.LEVEL_FAN_OUT, level);
  }

  private static long startOf(long window, int level) {
    return window - Math.floorMod(window, widthOf(level));
  }

  private static long endOf(long window, int level) {
    return startOf(window, level) + widthOf(level) - 1;
  }

  @Override
  public void changed(long first, long last) {
    derivedThrough = Math.min(derivedThrough, first - 1);
    for (int level = 1; level <= blocks.size(); level++) {
      blocks.get(level - 1).subMap(startOf(first, level), true, last, true).clear();
    }
  }

  @Override
  public void evicting(long index, HeldColumn window) {
    blocks.forEach(level -> level.headMap(index, true).clear());
  }

  @Override
  public void forEachChunk(Consumer<SealedChunk<?>> action) {
    blocks.forEach(level -> level.values().forEach(block -> block.forEachChunk(action)));
  }

  @Override
  public long bytes() {
    return blocks.stream()
        .flatMap(level -> level.values().stream())
        .mapToLong(block -> HeapSizes.MAP_ENTRY + block.bytes())
        .sum();
  }
}
