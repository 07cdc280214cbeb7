package io.asap.runtime.window;

import static java.util.Objects.requireNonNull;

import io.asap.rel.Bucketing;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Merges a chain's windows by bucket. The windows of one bucket are merged slot by slot, and that
 * is kept until one of them changes. So a refresh of a graph merges only its first and its last
 * bucket.
 */
final class BucketMerge {
  private final StateChain chain;
  private final int boundaryKey;
  private final int chainKeys;

  /** Per key, its bucket of the time; or null, and then the chain's key that it copies. */
  private final @Nullable Expression[] buckets;

  private final int[] copied;
  private final LongAdder heldBytes;

  /** The keys of each window that was last read, by its index. */
  private final Long2ObjectMap<Times> times = new Long2ObjectOpenHashMap<>();

  /** The merges of several windows that were last read, by the index of the first. */
  private Long2ObjectMap<Merged> merged = new Long2ObjectOpenHashMap<>();

  private long bytes;

  /** The buckets of a window's rows, and of those at its very end if they are kept apart. */
  private record Times(List<@Nullable Object> within, List<@Nullable Object> atEnd) {}

  /** Versions only grow, so the same windows have the same sum just if none has changed. */
  private record Merged(
      int windows, HeldColumn last, long versions, StateColumn states, long bytes) {}

  BucketMerge(
      StateChain chain,
      Bucketing bucketing,
      int chainKeys,
      ExpressionCompiler compiler,
      LongAdder heldBytes) {
    this.chain = chain;
    this.boundaryKey = bucketing.boundaryKey();
    this.chainKeys = chainKeys;
    this.heldBytes = heldBytes;
    List<RexNode> keys = bucketing.keys();
    buckets =
        keys.stream()
            .map(key -> key instanceof RexInputRef ? null : compiler.compile(key))
            .toArray(Expression[]::new);
    copied =
        keys.stream()
            .mapToInt(key -> key instanceof RexInputRef column ? column.getIndex() : -1)
            .toArray();
  }

  /**
   * Returns the states of the windows from one through another, given the chain's key in each slot.
   */
  StateTable of(long first, long last, Object[][] keys, ExecutionContext context) {
    KeyIndex index = new KeyIndex(IntStream.range(0, buckets.length).toArray(), 0);
    StateColumn result = chain.newColumn();
    Long2ObjectMap<Merged> used = new Long2ObjectOpenHashMap<>();
    Object[] key = new Object[buckets.length];
    List<HeldColumn> run = new ArrayList<>();
    int windows = 0;
    Deque<Map.Entry<Long, HeldColumn>> rest = new ArrayDeque<>(chain.held(first, last).entrySet());
    while (!rest.isEmpty()) {
      long start = rest.getFirst().getKey();
      Times bucket = timesOf(start, context);
      run.clear();
      do {
        run.add(rest.removeFirst().getValue());
      } while (!rest.isEmpty() && timesOf(rest.getFirst().getKey(), context).equals(bucket));
      windows += run.size();
      StateColumn states = run.size() == 1 ? run.get(0).read() : merge(start, run, used);
      for (int slot = states.next(0); slot >= 0; slot = states.next(slot + 1)) {
        List<@Nullable Object> own =
            boundaryKey >= 0 && (Boolean) keys[slot][boundaryKey] ? bucket.atEnd : bucket.within;
        for (int i = 0; i < key.length; i++) {
          key[i] = copied[i] < 0 ? own.get(i) : keys[slot][copied[i]];
        }
        result.merge(index.slotOf(key), states, slot);
      }
    }
    if (times.size() > windows + windows / 8) {
      times.keySet().removeIf(window -> window < first || window > last);
    }
    merged = used;
    long now =
        used.values().stream().mapToLong(Merged::bytes).sum()
            + 3L * HeapSizes.MAP_ENTRY * times.size();
    heldBytes.add(now - bytes);
    bytes = now;
    return new StateTable(index.snapshot(), buckets.length, result);
  }

  private StateColumn merge(long start, List<HeldColumn> run, Long2ObjectMap<Merged> used) {
    long versions = 0;
    for (HeldColumn window : run) {
      versions += window.version;
    }
    Merged known = merged.get(start);
    if (known == null
        || known.windows != run.size()
        || !known.last.equals(Util.last(run))
        || known.versions != versions) {
      // The newest bucket mostly just gains windows.
      boolean grows =
          known != null
              && known.windows < run.size()
              && known.last.equals(run.get(known.windows - 1))
              && run.subList(0, known.windows).stream().mapToLong(window -> window.version).sum()
                  == known.versions;
      StateColumn states = chain.newColumn();
      if (grows) {
        states.merge(requireNonNull(known).states);
      }
      run.subList(grows ? requireNonNull(known).windows : 0, run.size())
          .forEach(window -> states.merge(window.read()));
      known = new Merged(run.size(), Util.last(run), versions, states, states.bytes());
    }
    used.put(start, known);
    return known.states;
  }

  private Times timesOf(long window, ExecutionContext context) {
    Times known = times.get(window);
    if (known == null) {
      long end = chain.grid.endOf(window);
      List<@Nullable Object> within = bucketsAt(end - chain.grid.widthMillis() + 1, context);
      known = new Times(within, boundaryKey < 0 ? within : bucketsAt(end, context));
      // Grids are only promised from 1980 on.
      if (!within.equals(bucketsAt(boundaryKey < 0 ? end : end - 1, context))) {
        throw new UnavailableException(
            "a bucket ends within the plan's window at %s; ask for a later time"
                .formatted(TimeLimits.format(end)));
      }
      times.put(window, known);
    }
    return known;
  }

  private List<@Nullable Object> bucketsAt(long time, ExecutionContext context) {
    Object[] row = new Object[chainKeys + 2];
    row[chainKeys + 1] = time;
    List<@Nullable Object> values = new ArrayList<>(buckets.length);
    for (Expression bucket : buckets) {
      values.add(bucket == null ? null : bucket.evaluate(row, context));
    }
    return values;
  }
}
