package io.asap.runtime.window;

import io.asap.runtime.UnavailableException;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.state.StateColumn;
import java.util.function.Consumer;

/**
 * Keeps {@link Partials} right whatever is asked and whatever arrives, by starting over when time
 * goes back or jumps, or a window changes that they have merged.
 *
 * <p>Rows that keep arriving late would make every evaluation start over. So the newest windows, as
 * many as have lately been seen to change, are left out of the partials and merged one by one.
 */
final class IncrementalMerge implements WindowMerge, StateChain.Listener {
  private final StateChain chain;
  private final Partials partials;

  /** The windows in the partials; none if the first is after the last. */
  private long first = Long.MAX_VALUE;

  private long last = Long.MIN_VALUE;

  /** The newest window of the last range asked for, and the number of its windows. */
  private long newestRead = Long.MIN_VALUE;

  private long count;

  /** How many of the newest windows are left out. */
  private long unsettled;

  /** The most windows that changed, and the plain merges done, since that was last reviewed. */
  private long deepestChange;

  private long plainMerges;

  private IncrementalMerge(StateChain chain, Partials partials) {
    this.chain = chain;
    this.partials = partials;
  }

  static WindowMerge of(StateChain chain, Partials partials) {
    IncrementalMerge merge = new IncrementalMerge(chain, partials);
    chain.listen(merge);
    return merge;
  }

  @Override
  public void mergeInto(long from, long through, StateColumn result) {
    newestRead = through;
    count = through - from + 1;
    plainMerges += unsettled;
    if (plainMerges > count) {
      // They have now cost as much as starting over would.
      unsettled = deepestChange;
      deepestChange = 0;
      plainMerges = 0;
    }
    if (from < first || from > last || through < last) {
      clear();
    }
    long settled = Math.max(Math.max(from, last), through - unsettled);
    long firstNew = first > last ? from : last + 1;
    // If a merge fails, the partials are half moved and must not be used again.
    first = Long.MAX_VALUE;
    partials.slide(from, firstNew, settled, result);
    first = from;
    last = settled;
    chain.windows(settled + 1, through).values().forEach(result::merge);
  }

  @Override
  public void changed(long from, long through) {
    if (from <= newestRead && newestRead - from < count / 2) {
      deepestChange = Math.max(deepestChange, newestRead - from + 1);
      unsettled = Math.max(unsettled, deepestChange);
    }
    if (from <= last && first <= through) {
      clear();
    }
  }

  @Override
  public void evicting(long index, HeldColumn window) {
    if (index >= last) {
      clear();
    } else if (index >= first) {
      try {
        partials.evicting(index, window);
        first = index + 1;
      } catch (UnavailableException e) {
        // The disk has failed, which must not stop the writer.
        clear();
      }
    }
  }

  @Override
  public void forEachChunk(Consumer<SealedChunk<?>> action) {
    partials.forEachChunk(action);
  }

  private void clear() {
    partials.clear();
    first = Long.MAX_VALUE;
    last = Long.MIN_VALUE;
  }

  @Override
  public long bytes() {
    return partials.bytes();
  }
}
