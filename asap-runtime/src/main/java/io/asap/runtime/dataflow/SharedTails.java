package io.asap.runtime.dataflow;

import static java.util.Objects.requireNonNull;

import io.asap.rel.Summary;
import io.asap.rel.SummaryAgg;
import io.asap.rel.TimeRange;
import io.asap.runtime.batch.Remembered;
import io.asap.runtime.operator.StateOperator;
import io.asap.runtime.state.StateTable;
import io.asap.runtime.storage.EventClock;
import io.asap.runtime.storage.MetricSource;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import io.asap.trait.Traits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;

/**
 * The newest states of the raw edges with which a metric's ranges end. A ruler asks all the rules
 * of a group for one time, so ranges of any length have the same tail, and the first builds it.
 *
 * <pre>
 *   windows   |-----|-----|-----|-----|-----|
 *   1d          (-----------------------====]
 *   6h                      (-----------====]
 * </pre>
 */
final class SharedTails {
  private record Kind(
      String metric, List<String> conditions, Summary summary, Object size, Grid grid) {}

  private record Built(Interval times, long version, StateTable states) {}

  private final class Tail {
    final Remembered<Built> newest = new Remembered<>(heldBytes);
    int builds;
  }

  private final EventClock clock;
  private final Map<Kind, Tail> tails = new HashMap<>();
  private final LongAdder heldBytes = new LongAdder();

  SharedTails(EventClock clock) {
    this.clock = clock;
  }

  /**
   * Returns a node that shares its states with those like it, if it builds a tail.
   *
   * @param demand what its rows pass besides the conditions of its stream
   */
  FlowNode of(FlowNode node, SummaryAgg build, RexNode demand) {
    FlowNode rows = node.inputs().get(0);
    if (!(rows.rel() instanceof TimeRange range)
        || range.slice().part() != Slice.Part.TAIL
        || rows.inputs().isEmpty()
        || node.dependencies().unsteady()) {
      return node;
    }
    List<String> conditions = new ArrayList<>(List.of(demand.toString()));
    FlowNode stream = rows.inputs().get(0);
    for (; stream.rel() instanceof Filter filter; stream = stream.inputs().get(0)) {
      conditions.add(filter.getCondition().toString());
    }
    if (!(stream.rel() instanceof TableScan && stream.source() instanceof MetricSource metric)) {
      return node;
    }
    Slice slice = range.slice();
    Tail tail =
        tails.computeIfAbsent(
            new Kind(
                metric.name,
                conditions,
                build.summary(),
                Traits.of(build).parameters(),
                requireNonNull(slice.grid())),
            kind -> new Tail());
    tail.builds++;
    StateOperator own = node.states();
    StateOperator shared =
        context -> {
          if (tail.builds == 1) {
            return own.read(context);
          }
          Interval times = slice.resolve(context.evaluationTime());
          long version = clock.version(context.snapshot());
          Built known = tail.newest.get();
          if (known != null
              && known.times.equals(times)
              && clock.oldestChangeSince(Math.min(known.version, version)) > times.end()) {
            context.reads().read(times.start(), times.end());
            return known.states;
          }
          StateTable states = own.read(context);
          tail.newest.set(new Built(times, version, states), states.bytes());
          return states;
        };
    return node.with(shared);
  }

  long bytes() {
    return heldBytes.sum();
  }
}
