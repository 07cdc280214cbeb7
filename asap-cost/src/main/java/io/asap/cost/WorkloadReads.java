package io.asap.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import io.asap.rel.Members;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/**
 * What the queries of a workload read, as they are written. Some prices need that before a plan
 * says who reads what.
 */
final class WorkloadReads {
  /** Two selectors that each pass so many of the series surely overlap. */
  private static final double WIDE = 0.5;

  private final Statistics statistics;
  private final Map<String, Long> tableReach = new HashMap<>();

  /** By metric, how many milliseconds back each selector is read. */
  private final Table<String, SeriesSelector, Long> selectorReach = HashBasedTable.create();

  private final SetMultimap<SeriesSelector, LabelMatcher> parameters = HashMultimap.create();
  private final Map<SeriesSelector, Double> shares = new HashMap<>();

  WorkloadReads(Statistics statistics, List<Query> queries) {
    this.statistics = statistics;
    for (Query query : queries) {
      reachOf(query).forEach((rel, millis) -> note(query, rel, millis));
    }
  }

  private void note(Query query, RelNode rel, long millis) {
    if (rel instanceof TableScan scan) {
      EventTable.of(scan).ifPresent(table -> tableReach.merge(table.name(), millis, Math::max));
    }
    SeriesSelector selector = selector(rel);
    if (selector != null) {
      parameters.putAll(selector, Sets.intersection(selector.matchers(), parametersOf(query)));
      selectorReach.row(selector.metric()).merge(selector, millis, Math::max);
    }
  }

  /** Returns how many milliseconds back a query reads each of its operators. */
  private static Map<RelNode, Long> reachOf(Query query) {
    Map<RelNode, Long> reach = new LinkedHashMap<>();
    visit(query.rel(), SizeEstimator.bounded(query.schedule().historyMillis()), reach);
    return reach;
  }

  private static void visit(RelNode rel, long millis, Map<RelNode, Long> reach) {
    if (millis > reach.getOrDefault(rel, -1L)) {
      reach.put(rel, millis);
      long start =
          rel instanceof TimeRange range
              ? range.slice().span().startMillis()
              : rel instanceof Subquery subquery ? subquery.span().startMillis() : 0;
      long further = millis + Math.max(0, SizeEstimator.bounded(-start));
      rel.getInputs().forEach(input -> visit(input, further, reach));
    }
  }

  /** Returns the matchers of a filter that lies directly on a metric, which an index answers. */
  static @Nullable SeriesSelector selector(RelNode rel) {
    return rel instanceof Filter filter
            && Members.definition(filter.getInput()) instanceof TableScan scan
            && EventTable.of(scan).orElse(null) instanceof MetricTable metric
        ? new SeriesSelector(
            metric.name(), ImmutableSet.copyOf(LabelMatcher.in(filter.getCondition())))
        : null;
  }

  static Set<LabelMatcher> parametersOf(Query query) {
    return query.varying().stream()
        .flatMap(condition -> LabelMatcher.of(condition).stream())
        .collect(toImmutableSet());
  }

  /** Returns how far back any query reads the table of a stream or a chain. */
  long reachMillis(RelNode stream) {
    RelNode rel = Members.definition(stream);
    return rel instanceof TableScan scan
        ? tableReach.getOrDefault(EventTable.of(scan).orElseThrow().name(), 0L)
        : reachMillis(rel.getInput(0));
  }

  /** A viewer may choose any set of a label's values. With none known there is no other choice. */
  double bindings(Query query) {
    Map<String, Double> values = new HashMap<>();
    for (RelNode rel : reachOf(query).keySet()) {
      SeriesSelector selector = selector(rel);
      if (selector != null) {
        Map<String, Double> known = statistics.of(selector.metric()).distinct();
        for (LabelMatcher each : Sets.intersection(selector.matchers(), parametersOf(query))) {
          values.merge(each.name(), known.getOrDefault(each.name(), 1.0), Math::max);
        }
      }
    }
    return values.values().stream()
        .mapToDouble(count -> Math.max(1, Math.pow(2, count) - 1))
        .reduce(1, (a, b) -> a * b);
  }

  /** Returns the share of a metric's series whose raw samples a selector pays for. */
  double share(SeriesSelector selector) {
    return shares.computeIfAbsent(selector, first -> passed(selector) * split(selector));
  }

  /**
   * Returns whether a selector and the others that reach as far hold less than all of a metric.
   * Narrow ones are taken not to overlap until they add up to it.
   */
  boolean isApart(SeriesSelector selector, long millis) {
    if (passed(selector) >= WIDE) {
      return false;
    }
    double others =
        Maps.filterValues(selectorReach.row(selector.metric()), reach -> reach >= millis)
            .keySet()
            .stream()
            .filter(other -> !other.equals(selector) && passed(other) < WIDE)
            .mapToDouble(this::share)
            .sum();
    return share(selector) + others < 1;
  }

  /** Returns the share that passes under some binding, which is at least one series. */
  private double passed(SeriesSelector selector) {
    SourceStatistics source = statistics.of(selector.metric());
    double share = 1;
    for (LabelMatcher matcher : fixed(selector)) {
      share *= Selectivity.matcherShare(source, matcher);
    }
    return Math.max(share, 1 / source.series());
  }

  /** Selectors that differ only in parameters hold the same samples, and split their price. */
  private double split(SeriesSelector selector) {
    if (!parameters.containsKey(selector)) {
      return 1;
    }
    LongSummaryStatistics reaches =
        selectorReach.row(selector.metric()).entrySet().stream()
            .filter(other -> parameters.containsKey(other.getKey()))
            .filter(other -> fixed(other.getKey()).equals(fixed(selector)))
            .mapToLong(other -> Math.max(1, other.getValue()))
            .summaryStatistics();
    return (double) reaches.getMax() / reaches.getSum();
  }

  private Set<LabelMatcher> fixed(SeriesSelector selector) {
    return Sets.difference(selector.matchers(), parameters.get(selector));
  }
}
