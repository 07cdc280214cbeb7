package io.asap.runtime.operator;

import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.state.StateTable;
import io.asap.runtime.storage.TableSource;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds the states of an edge of a table's range, which moves little between two evaluations. It
 * keeps one merge of the whole strides in the edge, and reads only the rows beside that.
 *
 * <pre>
 *   window   |---|---|---|---|---|---|
 *   head           (-----------------]
 *   parts          raw      kept
 * </pre>
 *
 * <p>A tail's merge grows, so its strides are milliseconds. A head's must be made anew when it
 * loses a stride, which another of these with wider strides helps with.
 */
public final class EdgeStates {
  /** Builds the states of any part of the edge. */
  public interface Builder {
    StateTable states(Interval part, ExecutionContext context);
  }

  private record Kept(Interval times, long version, StateTable states, long bytes) {}

  private final Grid strides;
  private final TableSource table;
  private final Builder build;
  private final LongAdder heldBytes;
  private final AtomicReference<@Nullable Kept> kept = new AtomicReference<>();

  private EdgeStates(Grid strides, TableSource table, Builder build, LongAdder heldBytes) {
    this.strides = strides;
    this.table = table;
    this.build = build;
    this.heldBytes = heldBytes;
  }

  /**
   * Returns the operator that keeps a merge for each of some strides, of which the widest is first.
   */
  public static StateOperator of(
      Slice edge, List<Grid> strides, TableSource table, Builder ofRows, LongAdder heldBytes) {
    Builder nested = ofRows;
    for (Grid each : strides) {
      nested = new EdgeStates(each, table, nested, heldBytes)::states;
    }
    Builder finest = nested;
    return context -> finest.states(edge.resolve(context.evaluationTime()), context);
  }

  private StateTable states(Interval wanted, ExecutionContext context) {
    Interval settled = table.settled();
    Interval whole =
        new Interval(
            strides.ceiling(Math.max(wanted.start(), settled.start())),
            strides.floor(Math.min(wanted.end(), settled.end())));
    if (whole.isEmpty()) {
      return build.states(wanted, context);
    }
    context.reads().read(wanted.start(), wanted.end());
    StateTable states = keep(whole, context);
    context.snapshot().checkUnchanged(table.name, whole.end());
    return widened(states, whole, wanted, context);
  }

  private StateTable keep(Interval times, ExecutionContext context) {
    long version = table.versionThrough(times.end());
    Kept known = kept.get();
    StateTable states;
    if (known == null
        || known.version != version
        || known.times.start() < times.start()
        || known.times.end() > times.end()) {
      states = build.states(times, context);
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
      parts.add(0, build.states(new Interval(all.start(), within.start()), context));
    }
    if (within.end() < all.end()) {
      parts.add(build.states(new Interval(within.end(), all.end()), context));
    }
    parts.removeIf(part -> part.column().size() == 0);
    if (parts.isEmpty()) {
      return states;
    }
    return parts.size() == 1
        ? parts.get(0)
        : StateOperators.merge(
            parts, ImmutableBitSet.range(states.keyCount()), states.column().size());
  }
}
