package io.asap.plan;

import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** The times at which a query reads an event table. */
public record TableRead(EventTable table, Interval times) {
  /** Returns what a query reads when it is evaluated at any time from one through another. */
  public static Set<TableRead> of(RelNode query, long earliest, long latest) {
    Set<Visit> visits = new LinkedHashSet<>();
    visit(new Visit(query, earliest, latest, Span.ALL), visits);
    Set<TableRead> reads = new LinkedHashSet<>();
    for (Visit visit : visits) {
      if (visit.rel instanceof TableScan scan) {
        EventTable.of(scan)
            .ifPresent(table -> reads.add(new TableRead(table, visit.times(visit.span))));
      }
    }
    return reads;
  }

  /** An operator, the times at which it is evaluated, and the nearest range above it. */
  private record Visit(RelNode rel, long earliest, long latest, Span span) {
    Interval times(Span of) {
      return new Interval(of.resolve(earliest).start(), of.resolve(latest).end());
    }
  }

  private static void visit(Visit visit, Set<Visit> visits) {
    if (!visits.add(visit)) {
      return;
    }
    for (RelNode input : visit.rel.getInputs()) {
      if (visit.rel instanceof Subquery subquery) {
        Interval steps = visit.times(subquery.span());
        visit(new Visit(input, steps.start(), steps.end(), Span.ALL), visits);
      } else {
        Span span = visit.rel instanceof TimeRange range ? range.slice().span() : visit.span;
        visit(new Visit(input, visit.earliest, visit.latest, span), visits);
      }
    }
  }
}
