package io.asap.runtime.window;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.storage.Retention;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.StreamSink;
import io.asap.series.LabelMatcher;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stream kept in the windows of a grid. It takes an arriving row if the row's window is held and
 * built. At ingestion time every window counts as built; at query time windows are built from the
 * raw store when they are first read, or before the store drops their rows. The monitor of its
 * source guards it.
 */
public abstract sealed class Chain implements StreamSink, Source.Windows
    permits StateChain, RawChain {
  /** A long build takes at most this many windows at a time, or else this many steps. */
  private static final int MOST_WINDOWS_AT_ONCE = 256;

  /** What is built or derived may take this share of the cache's size before it is sealed. */
  private static final int CACHE_SHARE = 4;

  final EventStream input;
  final Grid grid;
  final Counter rowsIn;
  private final Retention retention = new Retention();
  private final NavigableMap<Long, EvaluationException> failuresByWindow = new TreeMap<>();
  private final SampleRun part = new SampleRun();

  /**
   * The times of windows that lack rows, since the disk could not be read or their build was cut
   * short. They are built again while the raw store has their rows, and are refused until then.
   */
  private final RangeSet<Long> incomplete = TreeRangeSet.create();

  private String whyIncomplete = "they could not be built";

  /** The matchers that all its rows are known to pass. */
  private List<LabelMatcher> matchers = List.of();

  /** The raw rows after this time stay for as long as a query has the monitor. */
  private long rawKeptAfter = TimeLimits.NEVER;

  /** The end of the newest window that is gone. */
  private volatile long horizon = TimeLimits.NEVER;

  /** The end of the newest window that is built. */
  private long built = TimeLimits.NEVER;

  /** The end of the newest window that takes only stragglers. */
  private long closed = TimeLimits.NEVER;

  @Nullable ChunkStore chunks;

  Chain(EventStream input, Grid grid, long retainedMillis, Counter rowsIn) {
    this.input = input;
    this.grid = grid;
    this.rowsIn = rowsIn;
    retain(retainedMillis);
  }

  abstract void take(long time, Object[] row);

  abstract void take(SampleRun run);

  /**
   * Drops the windows behind the horizon.
   *
   * @param sweep whether enough has expired to be worth a pass over every series
   */
  abstract void evict(long eventTime, boolean sweep);

  /** Empties the windows of an interval, and has them filled again. */
  abstract void refill(Interval windows, Runnable fill);

  abstract long heldBytes();

  public final long bytes() {
    synchronized (input.source()) {
      return heldBytes();
    }
  }

  /** Holds its windows for longer. It must come before the first row. */
  public final void retain(long millis) {
    retention.extendTo(TimeLimits.plus(millis, input.source().latenessMillis));
  }

  /** Returns a writer, for any thread, of the windows as they are now. */
  abstract Consumer<Encoder> captureWindows();

  abstract void restoreWindows(Decoder in, boolean firstFormat);

  /** Lets it seal windows on a disk. It must come before the first row. */
  public void sealInto(ChunkStore store) {}

  /** Returns whether its closed windows go to the disk. Those of a short chain are not worth it. */
  final boolean seals() {
    return chunks != null
        && retention.heldMillis() - input.source().latenessMillis >= chunks.sizes().longMillis();
  }

  /** Returns how much memory it may take for what could be sealed. */
  final long spareBytes() {
    return chunks != null && seals() ? chunks.sizes().cacheBytes() / CACHE_SHARE : Long.MAX_VALUE;
  }

  /** Seals the windows that end by a time, and returns how many bytes that frees. */
  long sealThrough(long time) {
    return 0;
  }

  final long closed() {
    return closed;
  }

  public void forEachChunk(Consumer<SealedChunk<?>> action) {}

  /** Starts to take rows. */
  public final void connect(boolean atIngestion) {
    input.source().register(this);
    input.subscribe(this);
    if (atIngestion) {
      built = Long.MAX_VALUE;
      input.want(built);
    }
  }

  @Override
  public final long horizon() {
    return horizon;
  }

  /** Returns whether a row at a time belongs in a window now. */
  final boolean isOpen(long time) {
    return horizon < time && time <= built;
  }

  /** Returns whether it has a use for rows at a time. */
  boolean wants(long time) {
    return true;
  }

  @Override
  public final void row(long time, Object[] row) {
    if (isOpen(time) && wants(time)) {
      take(time, row);
    }
  }

  @Override
  public final void run(SampleRun run) {
    int from = run.times[run.from] > horizon ? run.from : run.after(horizon);
    int to = run.after(built);
    if (to - from == run.size()) {
      take(run);
    } else if (from < to) {
      take(part.view(run, from, to));
    }
  }

  @Override
  public final void fail(long time, EvaluationException error) {
    if (isOpen(time) && wants(time)) {
      failuresByWindow.putIfAbsent(grid.windowOf(time), error);
    }
  }

  /** Returns whether an interval is made of what the windows hold. */
  boolean fits(Interval interval) {
    return grid.isBoundary(interval.start()) && grid.isBoundary(interval.end());
  }

  /** Makes the windows of a slice ready to be read, and returns its times. */
  final Interval open(Slice slice, ExecutionContext context) {
    Interval interval = slice.resolve(context.evaluationTime());
    if (!fits(interval)) {
      throw new UnavailableException(
          "%s is not made of the plan's windows of %s; ask on the query's schedule, or set any_time"
              .formatted(TimeLimits.format(interval), grid));
    }
    check(interval, context);
    context.reads().read(interval.start(), interval.end());
    complete(Math.max(rawKeptAfter, grid.floor(interval.start())), interval.end());
    buildThrough(interval.end());
    check(interval, context);
    if (!incomplete.isEmpty() && !interval.isEmpty() && incomplete.intersects(rangeOf(interval))) {
      throw new UnavailableException(
          "the windows of %s for %s lack rows, since %s"
              .formatted(source().name, TimeLimits.format(interval), whyIncomplete));
    }
    if (!failuresByWindow.isEmpty()) {
      Map.Entry<Long, EvaluationException> failure =
          failuresByWindow.ceilingEntry(grid.windowOf(interval.start() + 1));
      if (failure != null && failure.getKey() <= grid.windowOf(interval.end())) {
        throw failure.getValue();
      }
    }
    return interval;
  }

  /** Ends a read of windows that have expired, or have changed since the query began. */
  final void check(Interval interval, ExecutionContext context) {
    context.snapshot().checkUnchanged(input.source().name, interval.end());
    input.source().checkHeld(interval, horizon);
  }

  private void buildThrough(long end) {
    long start = Math.max(built, horizon);
    if (start < end) {
      Interval windows = new Interval(start, end);
      incomplete.add(rangeOf(windows));
      input.want(end);
      built = end;
      build(windows);
    }
  }

  private static Range<Long> rangeOf(Interval interval) {
    return Range.openClosed(interval.start(), interval.end());
  }

  /** Notes that the window of a time has not taken a row. */
  final void missed(long time, UnavailableException cause) {
    incomplete.add(Range.openClosed(grid.floor(time - 1), grid.ceiling(time)));
    whyIncomplete = String.valueOf(cause.getMessage());
  }

  /** Builds the incomplete windows between two boundaries again, if their raw rows are there. */
  private void complete(long start, long end) {
    if (incomplete.isEmpty()) {
      return;
    }
    long after = Math.max(start, grid.ceiling(source().droppedThrough(matchers)));
    if (after < end) {
      for (Range<Long> times :
          List.copyOf(incomplete.subRangeSet(Range.openClosed(after, end)).asRanges())) {
        buildAgain(new Interval(times.lowerEndpoint(), times.upperEndpoint()));
      }
    }
  }

  private void buildAgain(Interval windows) {
    incomplete.add(rangeOf(windows));
    failuresByWindow
        .subMap(grid.windowOf(windows.start() + 1), true, grid.windowOf(windows.end()), true)
        .clear();
    refill(windows, () -> build(windows));
  }

  /**
   * Fills empty windows from the raw store, after which they are no longer incomplete. A chain that
   * seals holds only a few at a time.
   */
  private void build(Interval windows) {
    Source source = input.source();
    List<Range<Long>> unread = new ArrayList<>(0);
    if (!seals()) {
      fill(windows, unread);
    } else if (source.firstTime() <= source.lastTime()) {
      long start = Math.max(windows.start(), grid.floor(source.firstTime() - 1));
      long end = Math.min(windows.end(), grid.ceiling(source.lastTime()));
      long most =
          Math.max(MOST_WINDOWS_AT_ONCE, (end - start) / grid.widthMillis() / MOST_WINDOWS_AT_ONCE);
      for (long count = 1; start < end; ) {
        Interval some = new Interval(start, Math.min(end, start + count * grid.widthMillis()));
        fill(some, unread);
        boolean hasRoom = 2 * sealThrough(Math.min(closed, some.end())) < spareBytes();
        count = hasRoom ? Math.min(most, 2 * count) : count;
        start = some.end();
      }
    }
    RangeSet<Long> whole = TreeRangeSet.create(List.of(rangeOf(windows)));
    whole.removeAll(unread);
    incomplete.removeAll(whole);
  }

  private void fill(Interval windows, List<Range<Long>> unread) {
    try {
      input.source().read(windows, input.view(this));
    } catch (UnavailableException e) {
      long end = Math.min(windows.end(), grid.ceiling(source().lastTime()));
      unread.add(Range.openClosed(windows.start(), Math.max(windows.start(), end)));
      whyIncomplete = String.valueOf(e.getMessage());
    }
  }

  private void closeAt(long eventTime) {
    closed = Math.max(closed, grid.floor(eventTime - input.source().latenessMillis));
  }

  /** Moves on to an event time, at which the raw store drops the rows up to {@code rawHorizon}. */
  @Override
  public final void advanceTo(long eventTime, long rawHorizon) {
    boolean sweep = retention.advanceTo(eventTime);
    horizon = grid.floor(retention.horizon());
    closeAt(eventTime);
    incomplete.remove(Range.atMost(horizon));
    if (grid.ceiling(rawHorizon) != rawKeptAfter) {
      rawKeptAfter = grid.ceiling(rawHorizon);
      complete(horizon, built);
    }
    buildThrough(rawKeptAfter);
    if (chunks != null && seals()) {
      // The first reader would otherwise wait while the whole history is read from the disk.
      buildThrough(grid.floor(closed - chunks.sizes().longMillis()));
    }
    failuresByWindow.headMap(grid.windowOf(horizon), true).clear();
    evict(eventTime, sweep);
  }

  public final Source source() {
    return input.source();
  }

  public final Grid grid() {
    return grid;
  }

  /** Returns the latest time that it should hold at an event time and does not. */
  public final long lackingThrough(long eventTime) {
    return retention.lackingThrough(eventTime);
  }

  /** Builds some windows again from the raw store, which must have all their rows. */
  public final void rebuild(Interval windows, long eventTime) {
    synchronized (input.source()) {
      retention.regain(windows);
      horizon = Math.min(horizon, grid.floor(retention.horizonAt(eventTime)));
      Interval held =
          new Interval(Math.max(windows.start(), horizon), Math.min(windows.end(), built));
      if (!held.isEmpty()) {
        buildAgain(held);
      }
    }
  }

  /** Gives up the windows through a time, since they are known to be wrong. */
  public final void lose(long time) {
    synchronized (input.source()) {
      retention.lose(grid.ceiling(time));
      horizon = Math.max(horizon, grid.ceiling(time));
    }
  }

  /** Holds no window that ends by a time, if its windows take room on the disk. */
  public final void giveUp(long time) {
    synchronized (input.source()) {
      if (seals()) {
        retention.giveUp(grid.floor(time));
        source().gaveUp(time);
      }
    }
  }

  /** Returns a writer, for any thread, of what it holds now. */
  public final Consumer<Encoder> capture() {
    synchronized (input.source()) {
      long after = horizon;
      // Later windows have no rows, so a chain of either timing may take them as not built.
      long through = Math.max(horizon, Math.min(built, grid.ceiling(input.source().lastTime())));
      Map<Long, EvaluationException> failures = ImmutableMap.copyOf(failuresByWindow);
      List<Range<Long>> lacking = List.copyOf(incomplete.asRanges());
      Consumer<Encoder> windows = captureWindows();
      return out -> {
        out.writeLong(after);
        out.writeLong(through);
        out.writeEach(
            failures.entrySet(),
            failure -> {
              out.writeLong(failure.getKey());
              out.writeString(String.valueOf(failure.getValue().getMessage()));
            });
        out.writeEach(
            lacking,
            times -> {
              out.writeLong(times.lowerEndpoint());
              out.writeLong(times.upperEndpoint());
            });
        windows.accept(out);
      };
    }
  }

  /**
   * Takes the windows that a chain of its identity wrote, if one did, and builds from the restored
   * raw rows the others that it would hold at an event time. Windows that neither has whole are
   * gone.
   *
   * @param firstFormat whether the first release wrote it
   * @param matchers those that all its rows pass
   */
  public final void restore(
      @Nullable Decoder in, boolean firstFormat, long eventTime, List<LabelMatcher> matchers) {
    this.matchers = matchers;
    boolean atIngestion = built == Long.MAX_VALUE;
    long rawAfter = grid.ceiling(input.source().droppedThrough(matchers));
    long savedAfter = in == null ? rawAfter : in.readLong();
    retention.lose(Math.min(rawAfter, savedAfter));
    horizon = grid.floor(retention.horizonAt(eventTime));
    closeAt(eventTime);
    built = TimeLimits.NEVER;
    if (in != null) {
      built = in.readLong();
      input.want(built);
      in.readEach(
          () -> failuresByWindow.put(in.readLong(), new EvaluationException(in.readString())));
      if (!firstFormat) {
        in.readEach(() -> incomplete.add(Range.openClosed(in.readLong(), in.readLong())));
        // Later windows count as not built.
        incomplete.remove(Range.greaterThan(built));
      }
      restoreWindows(in, firstFormat);
      if (horizon < savedAfter) {
        Interval older = new Interval(horizon, savedAfter);
        incomplete.add(rangeOf(older));
        build(older);
      }
    }
    if (atIngestion) {
      buildThrough(Long.MAX_VALUE);
    }
  }
}
