package io.asap.runtime.operator;

import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.StateTable;
import io.asap.runtime.storage.TableSource;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds the states of an edge of a table's range, which moves little between two evaluations. It
 * cuts the edge's window into strides, and keeps one merge of the whole strides in the edge.
 *
 * <pre>
 *   window   |---|---|---|---|---|---|
 *   head           (-----------------]
 *   parts          raw      kept
 * </pre>
 *
 * <p>With n evaluations in a window and about √n strides, an evaluation reads the rows of about √n
 * intervals on average, and not of n/2. It holds as much as one more window of the chain.
 */
public final class EdgeStates implements StateOperator {
  /** With fewer, merging the parts takes what they save. */
  private static final int FEWEST_STRIDES = 4;

  private record Kept(Interval times, long version, StateTable states, long bytes) {}

  private final Slice edge;
  private final Grid strides;
  private final TableSource table;
  private final Function<Interval, StateOperator> build;
  private final LongAdder heldBytes;
  private final AtomicReference<@Nullable Kept> kept = new AtomicReference<>();

  /** Creates the operator, given one that builds the states of any part of the edge. */
  public EdgeStates(
      Slice edge,
      Grid strides,
      TableSource table,
      Function<Interval, StateOperator> build,
      LongAdder heldBytes) {
    this.edge = edge;
    this.strides = strides;
    this.table = table;
    this.build = build;
    this.heldBytes = heldBytes;
  }

  /** Returns the strides of a slice, if it is an edge that is asked for many times in a window. */
  public static Optional<Grid> strides(Slice slice, @Nullable Schedule schedule) {
    Grid windows = slice.grid();
    if (windows == null || !slice.isEdge() || schedule == null || schedule.isOnce()) {
      return Optional.empty();
    }
    long width = windows.widthMillis();
    long best = (long) Math.sqrt((double) width / schedule.intervalMillis());
    long count = Math.min(Long.highestOneBit(best), Long.lowestOneBit(width));
    return count < FEWEST_STRIDES
        ? Optional.empty()
        : Optional.of(new Grid(width / count, windows.phaseMillis()));
  }

  @Override
  public StateTable read(ExecutionContext context) {
    Interval wanted = edge.resolve(context.evaluationTime());
    Interval settled = table.settled();
    Interval whole =
        new Interval(
            strides.ceiling(Math.max(wanted.start(), settled.start())),
            strides.floor(Math.min(wanted.end(), settled.end())));
    if (whole.isEmpty()) {
      return build.apply(wanted).read(context);
    }
    context.reads().read(wanted.start(), wanted.end());
    return widened(keep(whole, context), whole, wanted, context);
  }

  private StateTable keep(Interval times, ExecutionContext context) {
    long version = table.versionThrough(times.end());
    Kept known = kept.get();
    StateTable states;
    if (known == null
        || known.version != version
        || known.times.start() < times.start()
        || known.times.end() > times.end()) {
      states = build.apply(times).read(context);
    } else if (known.times.equals(times)) {
      return known.states;
    } else {
      states = widened(known.states, known.times, times, context);
    }
    Kept fresh = new Kept(times, version, states, states.bytes());
    Kept replaced = kept.getAndSet(fresh);
    heldBytes.add(fresh.bytes - (replaced == null ? 0 : replaced.bytes));
    return states;
  }

  /** Returns the states of an interval, given those of one within it. */
  private StateTable widened(
      StateTable states, Interval within, Interval all, ExecutionContext context) {
    List<StateTable> parts = new ArrayList<>(List.of(states));
    if (all.start() < within.start()) {
      parts.add(0, build.apply(new Interval(all.start(), within.start())).read(context));
    }
    if (within.end() < all.end()) {
      parts.add(build.apply(new Interval(within.end(), all.end())).read(context));
    }
    return StateOperators.merge(
        parts, ImmutableBitSet.range(states.keyCount()), states.column().size());
  }
}
