package io.asap.runtime.window;

import com.google.common.collect.Lists;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.state.StateColumn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * The sliding layout: a constant amortised number of merges per window, for any mergeable state.
 *
 * <pre>
 *   windows   first . . . | . . . | . . . middle | . . . last
 *   front       [-------------------------------]
 *                 [-----------------------------]    each window of the oldest block
 *                         [---------------------]    only the start of the others
 *                                 [-------------]
 *   back                                         [----------]
 * </pre>
 *
 * <p>With blocks of √n windows, the front holds about 2√n columns. Only the oldest is read, so the
 * others of a large front are sealed.
 */
final class TwoStacks implements Partials {
  /** The merge of the windows from {@code start} through the middle. */
  private record Suffix(long start, HeldColumn merged) {}

  private final StateChain chain;

  /** The oldest is on top. */
  private final Deque<Suffix> front = new ArrayDeque<>();

  private StateColumn back;
  private long middle = Long.MIN_VALUE;

  TwoStacks(StateChain chain) {
    this.chain = chain;
    this.back = chain.newColumn();
  }

  @Override
  public void slide(long first, long firstNew, long last, StateColumn result) {
    if (first > middle) {
      flip(first, last);
    } else {
      chain.windows(firstNew, last).values().forEach(back::merge);
    }
    dropBefore(first);
    long unexpanded = front.isEmpty() ? middle : front.getFirst().start - 1;
    chain
        .windows(first, unexpanded)
        .descendingMap()
        .forEach((index, window) -> push(index, List.of(window)));
    if (!front.isEmpty()) {
      result.merge(front.getFirst().merged.read());
    }
    result.merge(back);
  }

  /** Moves every window to the front. The oldest block is left to be expanded. */
  private void flip(long first, long last) {
    clear();
    middle = last;
    List<Long> indexes = new ArrayList<>(chain.windows(first, last).keySet());
    List<List<Long>> blocks = Lists.partition(indexes, (int) Math.sqrt(indexes.size()) + 1);
    for (int i = blocks.size() - 1; i > 0; i--) {
      long start = blocks.get(i).get(0);
      push(start, chain.windows(start, Collections.max(blocks.get(i))).values());
    }
  }

  private void push(long start, Collection<StateColumn> windows) {
    StateColumn merged = chain.newColumn();
    windows.forEach(merged::merge);
    if (!front.isEmpty()) {
      HeldColumn newer = front.getFirst().merged;
      merged.merge(newer.read());
      if (front.size() * merged.bytes() > chain.spareBytes()) {
        chain.seal(newer, middle, false);
      }
    }
    front.push(new Suffix(start, new HeldColumn(merged)));
  }

  private void dropBefore(long index) {
    while (!front.isEmpty() && front.getFirst().start < index) {
      front.pop().merged.release();
    }
  }

  @Override
  public void evicting(long index, HeldColumn window) {
    dropBefore(index + 1);
  }

  @Override
  public void clear() {
    if (middle != Long.MIN_VALUE) {
      dropBefore(Long.MAX_VALUE);
      back = chain.newColumn();
      middle = Long.MIN_VALUE;
    }
  }

  @Override
  public void forEachChunk(Consumer<SealedChunk<?>> action) {
    front.forEach(suffix -> suffix.merged.forEachChunk(action));
  }

  @Override
  public long bytes() {
    return back.bytes() + front.stream().mapToLong(suffix -> suffix.merged.bytes()).sum();
  }
}
