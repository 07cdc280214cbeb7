package io.asap.runtime.window;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.States;
import io.asap.function.EvaluationException;
import io.asap.rel.Bucketing;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.disk.ChunkFormat;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.state.Feed;
import io.asap.runtime.state.StateColumn;
import io.asap.runtime.state.StateTable;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.StreamSink;
import io.asap.time.Interval;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A chain of states: one column per window that has rows, in which a key has the same slot. A long
 * chain seals each window as it closes, and reads it back if a straggler arrives.
 */
public final class StateChain extends Chain {
  /** Something derived from the windows, which are named by their index on the grid. */
  interface Listener {
    /** Learns that windows from one through another may have changed. */
    void changed(long first, long last);

    /** Learns that the oldest window is about to go. */
    void evicting(long index, HeldColumn window);

    default void forEachChunk(Consumer<SealedChunk<?>> action) {}

    long bytes();
  }

  /** Closed windows that stragglers have reopened wait for the next to close, up to this many. */
  private static final int MOST_REOPENED = 16;

  private final StateColumn.Factory factory;
  private final ChunkFormat<StateColumn> format;
  private final Feed feed;
  private final boolean boundariesOnly;
  private final ChainKeys keys;
  private final int keyCount;
  private final NavigableMap<Long, HeldColumn> windows = new TreeMap<>();
  private final Long2ObjectMap<HeldColumn> windowsByIndex = new Long2ObjectOpenHashMap<>();
  private final RecentMerges recent = new RecentMerges();
  private final Compaction compaction = new Compaction(this);
  private final List<Listener> listeners = new ArrayList<>(List.of(compaction, recent));

  /** The windows that are in memory, if it seals any. */
  private final NavigableSet<Long> unsealed = new TreeSet<>();

  private long sealedThrough = Long.MIN_VALUE;
  private long touches;

  /** The metric, if rows must be fed in time order. */
  private @Nullable MetricSource orderedSource;

  private @Nullable Levels levels;
  private boolean derivesEagerly;

  private long firstChanged = Long.MAX_VALUE;
  private long lastChanged = Long.MIN_VALUE;

  /** The window last written: its index, and its times {@code (start, end]}. */
  private long currentIndex;

  private long currentStart;
  private long currentEnd;

  private StateChain(
      SummaryTumblingWindowChain rel,
      EventStream input,
      StateColumn.Factory factory,
      long retainedMillis,
      Counter rowsIn) {
    super(input, rel.grid(), retainedMillis, rowsIn);
    this.factory = factory;
    this.format = HeldColumn.format(factory);
    this.feed = new Feed(factory.family(), rel.summary().arguments());
    this.boundariesOnly = rel.boundariesOnly();
    this.keys = new ChainKeys(rel.summary().keys());
    this.keyCount = rel.summary().keys().cardinality();
  }

  public static StateChain create(
      SummaryTumblingWindowChain rel,
      EventStream input,
      long retainedMillis,
      Counter rowsIn,
      Counter merges) {
    Traits traits = Traits.of(rel);
    Family family = rel.summary().family();
    StateChain chain =
        new StateChain(
            rel,
            input,
            new StateColumn.Factory(family, traits.parameters(), merges),
            retainedMillis,
            rowsIn);
    // A window of boundaries has one sample of a series, so it has no order to lose.
    if (family.merging() == Family.Merging.ORDERED && !rel.boundariesOnly()) {
      checkArgument(
          input.source() instanceof MetricSource, "a chain of %s needs series", family.name());
      chain.orderedSource = (MetricSource) input.source();
      chain.orderedSource.registerOrdered(chain::rebuild, rel.grid().widthMillis());
    }
    if (traits.layout() == Layout.LEVELS) {
      chain.levels = new Levels(chain);
      chain.listen(chain.levels);
      chain.derivesEagerly = traits.timing() == Timing.INGESTION_TIME;
    }
    return chain;
  }

  void listen(Listener listener) {
    listeners.add(listener);
  }

  StateColumn newColumn() {
    return factory.create();
  }

  /** Returns the windows from one through another that have rows. */
  NavigableMap<Long, HeldColumn> held(long first, long last) {
    return first > last ? Collections.emptyNavigableMap() : windows.subMap(first, true, last, true);
  }

  /** Returns their states. Those that are sealed are read one by one, as they are asked for. */
  NavigableMap<Long, StateColumn> windows(long first, long last) {
    return Maps.transformValues(held(first, last), HeldColumn::read);
  }

  @Override
  public void sealInto(ChunkStore store) {
    chunks = store;
  }

  /** Seals a column that covers windows up to one, if this chain seals any. */
  long seal(HeldColumn column, long lastWindow, boolean cached) {
    return chunks != null && seals()
        ? column.seal(chunks, grid.endOf(lastWindow), format, cached)
        : 0;
  }

  @Override
  long sealThrough(long time) {
    long freed = 0;
    Set<Long> due = unsealed.headSet(grid.windowOf(time), true);
    for (long index : due) {
      freed += seal(windowsByIndex.get(index), index, true);
    }
    due.clear();
    return freed;
  }

  @Override
  public void forEachChunk(Consumer<SealedChunk<?>> action) {
    synchronized (input.source()) {
      windows.values().forEach(window -> window.forEachChunk(action));
      listeners.forEach(listener -> listener.forEachChunk(action));
    }
  }

  /** Returns the way to merge the windows of a slice at a single step. */
  public Function<ExecutionContext, StateTable> merge(Slice slice, @Nullable Layout layout) {
    WindowMerge merge =
        switch (Objects.requireNonNullElse(layout, Layout.TUMBLING)) {
          case TUMBLING ->
              (first, last, result) -> windows(first, last).values().forEach(result::merge);
          case SLIDING -> IncrementalMerge.of(this, new TwoStacks(this));
          case SUBTRACTIVE -> IncrementalMerge.of(this, new RunningTotal(this));
          case LEVELS -> requireNonNull(levels, "the chain keeps no levels");
        };
    return context -> {
      synchronized (input.source()) {
        Interval interval = open(slice, context);
        publishChanges();
        compaction.advanceTo(interval.end());
        long first = grid.windowOf(interval.start() + 1);
        long last = grid.windowOf(interval.end());
        Supplier<StateColumn> merged =
            () -> {
              StateColumn states = newColumn();
              if (!interval.isEmpty()) {
                merge.mergeInto(first, last, states);
              }
              return states;
            };
        StateColumn result =
            seals() && !interval.isEmpty() ? recent.get(first, last, merged) : merged.get();
        return new StateTable(keys.snapshot(), keyCount, result);
      }
    };
  }

  /** Returns the way to merge the windows of a slice by bucket, at a single step. */
  public Function<ExecutionContext, StateTable> merge(
      Slice slice, Bucketing buckets, ExpressionCompiler compiler, LongAdder heldBytes) {
    BucketMerge merge = new BucketMerge(this, buckets, keyCount, compiler, heldBytes);
    return context -> {
      synchronized (input.source()) {
        Interval interval = open(slice, context);
        compaction.advanceTo(interval.end());
        return merge.of(
            grid.windowOf(interval.start() + 1),
            grid.windowOf(interval.end()),
            keys.snapshot(),
            context);
      }
    };
  }

  @Override
  boolean wants(long time) {
    return !boundariesOnly || grid.isBoundary(time);
  }

  @Override
  boolean fits(Interval interval) {
    return boundariesOnly ? grid.isBoundary(interval.end()) : super.fits(interval);
  }

  private boolean awaitsRebuild() {
    return orderedSource != null && orderedSource.isReordering();
  }

  @Override
  void take(long time, Object[] row) {
    rowsIn.add(1);
    if (!awaitsRebuild()) {
      int slot = keys.slotOf(row);
      try {
        feed.add(touch(time, slot), slot, row);
      } catch (EvaluationException e) {
        fail(time, e);
      } catch (UnavailableException e) {
        missed(time, e);
      }
    }
  }

  @Override
  void take(SampleRun run) {
    if (boundariesOnly || !keys.isConstantIn(run)) {
      for (int i = run.from; i < run.to; i++) {
        if (wants(run.times[i])) {
          take(run.times[i], run.row(i));
        }
      }
      return;
    }
    rowsIn.add(run.size());
    if (awaitsRebuild()) {
      return;
    }
    int slot = keys.slotOf(run);
    for (int from = run.from, to; from < run.to; from = to) {
      enter(run.times[from]);
      to = from + 1;
      while (to < run.to && run.times[to] <= currentEnd) {
        to++;
      }
      try {
        feed.add(touch(run.times[from], slot), slot, run, from, to);
      } catch (EvaluationException e) {
        fail(run.times[from], e);
      } catch (UnavailableException e) {
        missed(run.times[from], e);
      }
    }
  }

  /** Makes the window of a time the current one. */
  private void enter(long time) {
    if (time <= currentStart || time > currentEnd) {
      currentIndex = grid.windowOf(time);
      currentEnd = grid.endOf(currentIndex);
      currentStart = currentEnd - grid.widthMillis();
    }
  }

  /** Makes a slot present in the window of a time, and returns that window's states. */
  private States touch(long time, int slot) {
    enter(time);
    HeldColumn window = windowsByIndex.get(currentIndex);
    if (window == null) {
      StateColumn empty = newColumn();
      empty.reserve(keys.size());
      window = new HeldColumn(empty);
      add(currentIndex, window);
    } else if (window.isSealed() && seals()) {
      unsealed.add(currentIndex);
    }
    keys.seen(slot, currentIndex);
    firstChanged = Math.min(firstChanged, currentIndex);
    lastChanged = Math.max(lastChanged, currentIndex);
    window.version = ++touches;
    return window.edit(factory).touch(slot);
  }

  private void add(long index, HeldColumn window) {
    windows.put(index, window);
    windowsByIndex.put(index, window);
    if (seals() && !window.isSealed()) {
      unsealed.add(index);
    }
  }

  private void remove(long index) {
    windows.remove(index);
    windowsByIndex.remove(index).release();
    unsealed.remove(index);
  }

  /** Builds one series' state in the window of a time again, from the samples that it has there. */
  private void rebuild(long time, BiConsumer<Interval, StreamSink> samples) {
    if (!isOpen(time)) {
      return;
    }
    long end = grid.ceiling(time);
    StreamSink rebuilder =
        new StreamSink() {
          private boolean cleared;

          @Override
          public void row(long rowTime, Object[] row) {
            int slot = keys.slotOf(row);
            States states = touch(rowTime, slot);
            if (!cleared) {
              states.clear(slot);
              cleared = true;
            }
            feed.add(states, slot, row);
          }

          @Override
          public void fail(long rowTime, EvaluationException error) {
            StateChain.this.fail(rowTime, error);
          }
        };
    try {
      samples.accept(new Interval(end - grid.widthMillis(), end), input.view(rebuilder));
    } catch (UnavailableException e) {
      missed(time, e);
    }
  }

  @Override
  void refill(Interval times, Runnable fill) {
    long first = grid.windowOf(times.start() + 1);
    long last = grid.windowOf(times.end());
    List.copyOf(held(first, last).keySet()).forEach(this::remove);
    firstChanged = Math.min(firstChanged, first);
    lastChanged = Math.max(lastChanged, last);
    fill.run();
    publishChanges();
  }

  private void publishChanges() {
    if (firstChanged <= lastChanged) {
      for (Listener listener : listeners) {
        listener.changed(firstChanged, lastChanged);
      }
      firstChanged = Long.MAX_VALUE;
      lastChanged = Long.MIN_VALUE;
    }
  }

  @Override
  void evict(long eventTime, boolean sweep) {
    publishChanges();
    long newestGone = grid.windowOf(horizon());
    while (!windows.isEmpty() && windows.firstKey() <= newestGone) {
      long index = windows.firstKey();
      HeldColumn window = windowsByIndex.get(index);
      for (Listener listener : listeners) {
        listener.evicting(index, window);
      }
      if (!window.isSealed()) {
        StateColumn states = window.read();
        for (int slot = states.next(0); slot >= 0; slot = states.next(slot + 1)) {
          keys.releaseIfGone(slot, index);
        }
      }
      remove(index);
    }
    if (sweep) {
      // These keys were last seen in a window that was sealed, or rebuilt without them.
      keys.releaseAllGone(newestGone);
    }
    compaction.advanceTo(eventTime);
    if (levels != null && derivesEagerly) {
      levels.derive(newestGone + 1, grid.windowOf(eventTime + 1) - 1);
    }
    if (closed() > sealedThrough
        || unsealed.headSet(grid.windowOf(closed()), true).size() > MOST_REOPENED) {
      sealedThrough = closed();
      sealThrough(sealedThrough);
    }
  }

  @Override
  Consumer<Encoder> captureWindows() {
    publishChanges();
    Consumer<Encoder> slots = keys.capture();
    List<Map<Long, HeldColumn>> tiers = new ArrayList<>(List.of(windows));
    tiers.addAll(levels == null ? List.of() : levels.sealedBlocks());
    List<Map<Long, Consumer<Encoder>>> captured = tiers.stream().map(this::capture).toList();
    return out -> {
      slots.accept(out);
      out.writeEach(
          captured,
          tier ->
              out.writeEach(
                  tier.entrySet(),
                  column -> {
                    out.writeLong(column.getKey());
                    column.getValue().accept(out);
                  }));
    };
  }

  private Map<Long, Consumer<Encoder>> capture(Map<Long, HeldColumn> columns) {
    return ImmutableMap.copyOf(Maps.transformValues(columns, it -> it.capture(input.source())));
  }

  @Override
  void restoreWindows(Decoder in, boolean firstFormat) {
    if (firstFormat) {
      restoreFirstFormat(in);
      return;
    }
    keys.restore(in);
    for (int level = 0, tiers = in.readInt(); level < tiers; level++) {
      Map<Long, HeldColumn> columns = new HashMap<>();
      in.readEach(() -> columns.put(in.readLong(), HeldColumn.restore(in, factory, chunks)));
      if (level == 0) {
        columns.forEach(this::add);
      } else if (levels != null) {
        levels.restore(level, columns);
      }
    }
  }

  private void restoreFirstFormat(Decoder in) {
    Int2IntMap slots = new Int2IntOpenHashMap();
    in.readEach(() -> slots.put(in.readInt(), keys.slotOfValues(in.readRow())));
    in.readEach(
        () -> {
          long end = in.readLong();
          in.readEach(
              () -> {
                int slot = slots.get(in.readInt());
                touch(end, slot).restore(slot, in);
              });
          sealThrough(Math.min(closed(), end));
        });
  }

  @Override
  long heldBytes() {
    long bytes = keys.bytes();
    for (HeldColumn window : windows.values()) {
      bytes += 2 * HeapSizes.MAP_ENTRY + window.bytes();
    }
    for (Listener listener : listeners) {
      bytes += listener.bytes();
    }
    return bytes;
  }
}
