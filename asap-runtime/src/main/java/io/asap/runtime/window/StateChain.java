package io.asap.runtime.window;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Family;
import io.asap.family.States;
import io.asap.function.EvaluationException;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.execution.ExecutionContext;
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
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A chain of states: one column per window that has rows, in which a key has the same slot. */
public final class StateChain extends Chain {
  /** Something derived from the windows, which are named by their index on the grid. */
  interface Listener {
    /** Learns that windows from one through another may have changed. */
    void changed(long first, long last);

    /** Learns that the oldest window is about to go. */
    void evicting(long index, StateColumn window);

    long bytes();
  }

  private final StateColumn.Factory factory;
  private final Feed feed;
  private final boolean boundariesOnly;
  private final KeyIndex keys;
  private final int keyCount;
  private final SeriesCache<KeyIndex.Key> keysBySeries = new SeriesCache<>();
  private final NavigableMap<Long, StateColumn> windows = new TreeMap<>();
  private final Long2ObjectMap<StateColumn> windowsByIndex = new Long2ObjectOpenHashMap<>();
  private final Compaction compaction = new Compaction(this);
  private final List<Listener> listeners = new ArrayList<>(List.of(compaction));

  /** The metric, if rows must be fed in time order. */
  private @Nullable MetricSource orderedSource;

  private @Nullable Levels levels;
  private boolean derivesEagerly;

  /** Per slot, the newest window in which it is present. */
  private long[] newestWindows = {};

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
    this.feed = new Feed(factory.family(), rel.summary().arguments());
    this.boundariesOnly = rel.boundariesOnly();
    this.keys = new KeyIndex(rel.summary().keys());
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
  NavigableMap<Long, StateColumn> windows(long first, long last) {
    return first > last ? Collections.emptyNavigableMap() : windows.subMap(first, true, last, true);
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
        StateColumn result = newColumn();
        if (!interval.isEmpty()) {
          merge.mergeInto(
              grid.windowOf(interval.start() + 1), grid.windowOf(interval.end()), result);
        }
        return new StateTable(keys.snapshot(), keyCount, result);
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
      int slot = slotOf(keys.keyOf(row));
      try {
        feed.add(touch(time, slot), slot, row);
      } catch (EvaluationException e) {
        fail(time, e);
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
    KeyIndex.Key key = keysBySeries.get(run);
    if (key == null || key.isReleased()) {
      key = keys.keyOf(run.template);
      keysBySeries.put(run, key);
    }
    int slot = slotOf(key);
    for (int from = run.from, to; from < run.to; from = to) {
      States states = touch(run.times[from], slot);
      to = from + 1;
      while (to < run.to && run.times[to] <= currentEnd) {
        to++;
      }
      try {
        feed.add(states, slot, run, from, to);
      } catch (EvaluationException e) {
        fail(run.times[from], e);
      }
    }
  }

  private int slotOf(KeyIndex.Key key) {
    int known = newestWindows.length;
    if (key.slot() >= known) {
      newestWindows = Arrays.copyOf(newestWindows, 2 * key.slot() + 1);
      Arrays.fill(newestWindows, known, newestWindows.length, Long.MIN_VALUE);
    }
    return key.slot();
  }

  /** Makes a slot present in the window of a time, and returns that window's states. */
  private States touch(long time, int slot) {
    if (time <= currentStart || time > currentEnd) {
      currentIndex = grid.windowOf(time);
      currentEnd = grid.endOf(currentIndex);
      currentStart = currentEnd - grid.widthMillis();
    }
    StateColumn window = windowsByIndex.get(currentIndex);
    if (window == null) {
      window = newColumn();
      window.reserve(keys.size());
      windows.put(currentIndex, window);
      windowsByIndex.put(currentIndex, window);
    }
    newestWindows[slot] = Math.max(newestWindows[slot], currentIndex);
    firstChanged = Math.min(firstChanged, currentIndex);
    lastChanged = Math.max(lastChanged, currentIndex);
    return window.touch(slot);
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
            int slot = slotOf(keys.keyOf(row));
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
    samples.accept(new Interval(end - grid.widthMillis(), end), input.view(rebuilder));
  }

  @Override
  void refill(Interval times, Runnable fill) {
    long first = grid.windowOf(times.start() + 1);
    long last = grid.windowOf(times.end());
    windows(first, last).keySet().forEach(index -> windowsByIndex.remove((long) index));
    windows(first, last).clear();
    firstChanged = Math.min(firstChanged, first);
    lastChanged = Math.max(lastChanged, last);
    BitSet unplaced = new BitSet();
    for (int slot = 0; slot < newestWindows.length; slot++) {
      if (first <= newestWindows[slot] && newestWindows[slot] <= last) {
        newestWindows[slot] = Long.MIN_VALUE;
        unplaced.set(slot);
      }
    }
    fill.run();

    // A key that these windows no longer have lives on in an older one, or not at all.
    for (Map.Entry<Long, StateColumn> window :
        windows.headMap(last, true).descendingMap().entrySet()) {
      for (int slot = unplaced.nextSetBit(0); slot >= 0; slot = unplaced.nextSetBit(slot + 1)) {
        if (window.getValue().next(slot) == slot) {
          newestWindows[slot] = window.getKey();
          unplaced.clear(slot);
        }
      }
    }
    unplaced.stream().forEach(keys::release);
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
      StateColumn window = windowsByIndex.remove(index);
      for (Listener listener : listeners) {
        listener.evicting(index, window);
      }
      windows.remove(index);
      for (int slot = window.next(0); slot >= 0; slot = window.next(slot + 1)) {
        if (newestWindows[slot] == index) {
          keys.release(slot);
          newestWindows[slot] = Long.MIN_VALUE;
        }
      }
    }
    compaction.advanceTo(eventTime);
    if (levels != null && derivesEagerly) {
      levels.derive(newestGone + 1, grid.windowOf(eventTime + 1) - 1);
    }
  }

  @Override
  void writeWindows(Encoder out) {
    Object[][] values = keys.snapshot();
    out.writeLong(keys.size());
    for (int slot = 0; slot < values.length; slot++) {
      if (values[slot] != null) {
        out.writeLong(slot);
        out.writeRow(values[slot]);
      }
    }
    out.writeEach(
        windows.entrySet(),
        window -> {
          out.writeLong(grid.endOf(window.getKey()));
          window.getValue().write(out, out::writeLong);
        });
  }

  @Override
  void restoreWindows(Decoder in) {
    Int2IntMap slots = new Int2IntOpenHashMap();
    in.readEach(() -> slots.put(in.readInt(), slotOf(keys.keyOfValues(in.readRow()))));
    in.readEach(
        () -> {
          long end = in.readLong();
          in.readEach(
              () -> {
                int slot = slots.get(in.readInt());
                touch(end, slot).restore(slot, in);
              });
        });
  }

  @Override
  long heldBytes() {
    long bytes = keys.bytes() + keysBySeries.bytes() + (long) Long.BYTES * newestWindows.length;
    for (StateColumn window : windows.values()) {
      bytes += 2 * HeapSizes.MAP_ENTRY + window.bytes();
    }
    for (Listener listener : listeners) {
      bytes += listener.bytes();
    }
    return bytes;
  }
}
