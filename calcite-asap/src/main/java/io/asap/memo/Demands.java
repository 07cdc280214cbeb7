package io.asap.memo;

import static java.util.Objects.requireNonNull;

import io.asap.coverage.SelectProject;
import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.ArchivedTable;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.calcite.rel.RelNode;

/** What a physical operator asks of its inputs in time: when, and how far back. */
public final class Demands {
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
