package io.asap.memo;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.SelectProject;
import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.ArchivedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** What a physical operator asks of its inputs in time: when, and how far back. */
public final class Demands {
  /** A window has so many of the widest strides, and each stride so many of the next. */
  public static final int STRIDE_FAN_OUT = 4;

  private Demands() {}

  /** Returns the schedule on which a scheduled operator is really computed. */
  public static Schedule workSchedule(Traits traits) {
    Schedule schedule = requireNonNull(traits.schedule());
    if (traits.lifetime() != Lifetime.ACROSS_EVALUATIONS) {
      return schedule;
    }
    return traits.timing() == Timing.INGESTION_TIME ? schedule.ticks() : schedule.newestOnly();
  }

  /** Returns the schedule of an operator's inputs, given the one on which it is computed. */
  public static Schedule inputSchedule(RelNode rel, Schedule work) {
    return rel instanceof Subquery subquery ? subquery.inputSchedule(work) : work;
  }

  /**
   * Returns how far before the newest evaluation an operator with these properties reaches into a
   * chain or into raw rows, or nothing if it reads neither.
   */
  public static OptionalLong reachMillis(RelNode rel, Traits traits) {
    if (rel instanceof WindowChain chain) {
      return traits.timing() == Timing.QUERY_TIME
          ? OptionalLong.of(chain.grid().widthMillis())
          : OptionalLong.empty();
    }
    Slice slice = rel instanceof Sliced sliced ? sliced.slice() : null;
    if (slice == null) {
      return OptionalLong.empty();
    }
    if (slice.isEmptyOn(workSchedule(traits))) {
      return OptionalLong.of(0);
    }
    Span span = slice.span();
    long end = span.endShift() == null ? span.closed().endMillis() : span.endShift().leastMillis();
    long reach =
        slice.part() == Slice.Part.TAIL
            ? requireNonNull(slice.grid()).widthMillis() - end
            : -span.startMillis();
    long history = workSchedule(traits).historyMillis();
    return OptionalLong.of(
        span.at() != null ? Span.FOREVER : Math.min(Span.FOREVER, Math.max(0, reach + history)));
  }

  /** Returns how much of that reach must be held, which is none if the table itself is read. */
  public static OptionalLong heldMillis(RelNode rel, Traits traits) {
    return archiveOf(rel).isPresent() ? OptionalLong.of(0) : reachMillis(rel, traits);
  }

  /**
   * Returns the strides, widest first, for each of which an edge that is read from its table keeps
   * a merge. There are none unless it is asked for many times in a window.
   */
  public static List<Grid> strides(Slice slice, @Nullable Schedule schedule) {
    Grid windows = slice.grid();
    if (windows == null || !slice.isEdge() || schedule == null || schedule.isOnce()) {
      return List.of();
    }
    List<Grid> strides = new ArrayList<>();
    for (long width = windows.widthMillis();
        width % STRIDE_FAN_OUT == 0 && width / STRIDE_FAN_OUT >= 2 * schedule.intervalMillis();
        width /= STRIDE_FAN_OUT) {
      strides.add(new Grid(width / STRIDE_FAN_OUT, windows.phaseMillis()));
    }
    return slice.part() == Slice.Part.TAIL && !strides.isEmpty()
        ? List.of(new Grid(1, 0))
        : strides;
  }

  /** Returns the table, if an operator is an edge that is read from its file or database. */
  public static Optional<ArchivedTable> archiveOf(RelNode rel) {
    return rel instanceof TimeRange range && range.slice().isEdge()
        ? SelectProject.of(range)
            .table()
            .filter(ArchivedTable.class::isInstance)
            .map(ArchivedTable.class::cast)
        : Optional.empty();
  }
}
