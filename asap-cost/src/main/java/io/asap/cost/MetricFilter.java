package io.asap.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import io.asap.rel.Members;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;

/** The label matchers that lie directly on the scan of a metric, which an index answers. */
record MetricFilter(String metric, Set<LabelMatcher> matchers) {
  static Optional<MetricFilter> of(RelNode rel) {
    if (!(rel instanceof Filter filter)) {
      return Optional.empty();
    }
    return Members.find(filter.getInput(), TableScan.class)
        .flatMap(EventTable::of)
        .filter(MetricTable.class::isInstance)
        .map(
            metric ->
                new MetricFilter(
                    metric.name(), ImmutableSet.copyOf(LabelMatcher.in(filter.getCondition()))));
  }

  static Set<MetricFilter> in(Query query) {
    return reachMillis(query).keySet();
  }

  /** Returns the filters of a query as it is written, and how far back it reads each. */
  static Map<MetricFilter, Long> reachMillis(Query query) {
    Map<MetricFilter, Long> reach = new LinkedHashMap<>();
    visit(
        new Visit(query.rel(), SizeEstimator.bounded(query.schedule().historyMillis())),
        new HashSet<>(),
        reach);
    return reach;
  }

  private record Visit(RelNode rel, long millis) {}

  private static void visit(Visit visit, Set<Visit> visited, Map<MetricFilter, Long> reach) {
    if (!visited.add(visit)) {
      return;
    }
    of(visit.rel).ifPresent(filter -> reach.merge(filter, visit.millis, Math::max));
    long start =
        visit.rel instanceof TimeRange range
            ? range.slice().span().startMillis()
            : visit.rel instanceof Subquery subquery ? subquery.span().startMillis() : 0;
    long millis = visit.millis + Math.max(0, SizeEstimator.bounded(-start));
    visit.rel.getInputs().forEach(input -> visit(new Visit(input, millis), visited, reach));
  }

  /** Returns the matchers that are parameters of a query. */
  Set<LabelMatcher> parameters(Query query) {
    return query.varying().stream()
        .flatMap(condition -> LabelMatcher.of(condition).stream())
        .filter(matchers::contains)
        .collect(toImmutableSet());
  }
}
