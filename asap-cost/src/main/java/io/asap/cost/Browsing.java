package io.asap.cost;

import io.asap.series.LabelMatcher;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import java.util.HashMap;
import java.util.Map;

/**
 * Predicts how many steps of a template are computed. The finished steps of a binding are cached,
 * so a refresh computes the newest, and a request with other values computes them all.
 */
final class Browsing {
  private final Statistics statistics;
  private final double browsedShare;

  Browsing(Statistics statistics, CostConstants constants) {
    this.statistics = statistics;
    this.browsedShare = constants.get(Constant.BROWSED_SHARE);
  }

  Schedule computed(Query query) {
    Schedule asked = query.schedule();
    if (query.varying().isEmpty() || !asked.repeatsResults()) {
      return asked;
    }
    double newest = asked.newestOnly().perSecond();
    double browsing = newest + browsedShare * asked.perSecond();
    return asked.withPerSecond(
        Math.min(asked.perSecond(), Math.min(browsing, bindings(query) * newest)));
  }

  /** A viewer may choose any set of a label's values. With none known there is no other choice. */
  private double bindings(Query query) {
    Map<String, Double> values = new HashMap<>();
    for (MetricFilter filter : MetricFilter.in(query)) {
      for (LabelMatcher parameter : filter.parameters(query)) {
        values.merge(
            parameter.name(),
            statistics.of(filter.metric()).distinct().getOrDefault(parameter.name(), 1.0),
            Math::max);
      }
    }
    return values.values().stream()
        .mapToDouble(count -> Math.max(1, Math.pow(2, count) - 1))
        .reduce(1, (a, b) -> a * b);
  }
}
