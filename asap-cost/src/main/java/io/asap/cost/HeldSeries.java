package io.asap.cost;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import io.asap.series.LabelMatcher;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/**
 * Predicts which series of a metric have their raw samples held: for each reader, those that pass
 * its fixed matchers. Narrow filters are taken not to overlap until they add up to the metric.
 */
final class HeldSeries {
  /** Two filters that each pass so many of the series surely overlap. */
  private static final double WIDE = 0.5;

  private final Statistics statistics;
  private final SetMultimap<MetricFilter, LabelMatcher> parameters = HashMultimap.create();
  private final Table<String, MetricFilter, Long> reachMillis = HashBasedTable.create();
  private final Map<MetricFilter, Double> shares = new HashMap<>();

  HeldSeries(Statistics statistics, Workload workload) {
    this.statistics = statistics;
    for (Query query : workload.queries()) {
      MetricFilter.reachMillis(query)
          .forEach(
              (filter, millis) -> {
                parameters.putAll(filter, filter.parameters(query));
                reachMillis.row(filter.metric()).merge(filter, millis, Math::max);
              });
    }
  }

  /** Returns the share of a metric's series that a filter pays for. */
  double share(MetricFilter filter) {
    return shares.computeIfAbsent(filter, first -> passed(filter) * split(filter));
  }

  /** Returns whether a filter and the others that reach as far hold less than all of a metric. */
  boolean isApart(MetricFilter filter, long millis) {
    if (passed(filter) >= WIDE) {
      return false;
    }
    double others =
        reachMillis.row(filter.metric()).entrySet().stream()
            .filter(other -> other.getValue() >= millis && !other.getKey().equals(filter))
            .map(Map.Entry::getKey)
            .filter(other -> passed(other) < WIDE)
            .mapToDouble(this::share)
            .sum();
    return share(filter) + others < 1;
  }

  /** Returns the share that passes under some binding, which is at least one series. */
  private double passed(MetricFilter filter) {
    SourceStatistics source = statistics.of(filter.metric());
    double share = 1;
    for (LabelMatcher matcher : fixed(filter)) {
      share *= Selectivity.matcherShare(source, matcher);
    }
    return Math.max(share, 1 / source.series());
  }

  /** Filters that differ only in their parameters hold the same samples, and split their price. */
  private double split(MetricFilter filter) {
    if (!parameters.containsKey(filter)) {
      return 1;
    }
    LongSummaryStatistics reaches =
        reachMillis.row(filter.metric()).entrySet().stream()
            .filter(other -> parameters.containsKey(other.getKey()))
            .filter(other -> fixed(other.getKey()).equals(fixed(filter)))
            .mapToLong(other -> Math.max(1, other.getValue()))
            .summaryStatistics();
    return (double) reaches.getMax() / reaches.getSum();
  }

  private Set<LabelMatcher> fixed(MetricFilter filter) {
    return Sets.difference(filter.matchers(), parameters.get(filter));
  }
}
