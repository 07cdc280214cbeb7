package io.asap.server.ingest;

import com.google.common.collect.ImmutableSet;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/**
 * The samples that a query reads.
 *
 * @param spans their times, relative to the evaluation
 * @param subquery whether one evaluation is many
 */
public record SamplesRead(Set<String> metrics, Set<Span> spans, boolean subquery) {
  public static SamplesRead of(RelNode rel) {
    Walk walk = new Walk();
    walk.visit(rel, new Span(0, 0, null));
    return new SamplesRead(
        ImmutableSet.copyOf(walk.metrics), ImmutableSet.copyOf(walk.spans), walk.subquery);
  }

  /** Returns the times that the evaluations from one time through another read. */
  List<Interval> intervals(long first, long last) {
    return spans.stream()
        .map(span -> new Interval(span.resolve(first).start(), span.resolve(last).end()))
        .toList();
  }

  /** Returns how far the sliding windows reach before the evaluation. */
  long reachMillis() {
    return spans.stream()
        .filter(Span::slides)
        .mapToLong(span -> -span.startMillis())
        .max()
        .orElse(0);
  }

  private static final class Walk {
    private final Set<String> metrics = new HashSet<>();
    private final Set<Span> spans = new HashSet<>();
    private final Set<Map.Entry<RelNode, Span>> seen = new HashSet<>();
    private boolean subquery;

    void visit(RelNode rel, Span outer) {
      if (!seen.add(Map.entry(rel, outer))) {
        return;
      }
      Span span = outer;
      if (rel instanceof TimeRange range) {
        span = within(outer, range.slice().span());
      } else if (rel instanceof Subquery steps) {
        span = within(outer, steps.span());
        subquery = true;
      } else if (rel instanceof TableScan scan
          && EventTable.of(scan).orElse(null) instanceof MetricTable metric) {
        metrics.add(metric.name());
        spans.add(span);
      }
      for (RelNode input : rel.getInputs()) {
        visit(input, span);
      }
    }

    private static Span within(Span outer, Span inner) {
      return inner.at() != null
          ? inner
          : new Span(
              outer.startMillis() + inner.startMillis(),
              outer.endMillis() + inner.endMillis(),
              outer.at());
    }
  }
}
