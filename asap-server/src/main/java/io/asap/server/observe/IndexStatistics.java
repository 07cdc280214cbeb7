package io.asap.server.observe;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.math.Quantiles;
import io.asap.cost.SourceStatistics;
import io.asap.engine.LiveWorkload;
import io.asap.series.Labels;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Measures metrics on the series that a server holds. */
public final class IndexStatistics {
  /** A series that has been silent for longer is gone. */
  private static final long LIVE_MILLIS = 300_000;

  private IndexStatistics() {}

  /** Returns the statistics of those of some metrics that have series at an event time. */
  public static Map<String, SourceStatistics> of(
      LiveWorkload live, Set<String> metrics, long eventTime) {
    ListMultimap<String, Labels> series = ArrayListMultimap.create();
    ListMultimap<String, Long> intervals = ArrayListMultimap.create();
    live.write(
        runtime -> {
          runtime.forEachPace(
              (labels, pace) -> {
                String metric = requireNonNull(labels.get(Labels.NAME));
                if (pace.newest() > eventTime - LIVE_MILLIS && metrics.contains(metric)) {
                  series.put(metric, labels);
                  if (pace.intervalMillis() > 0) {
                    intervals.put(metric, pace.intervalMillis());
                  }
                }
              });
          return runtime;
        });
    Map<String, SourceStatistics> found = new TreeMap<>();
    for (String metric : intervals.keySet()) {
      SetMultimap<String, String> values = HashMultimap.create();
      series.get(metric).forEach(labels -> labels.forEach(values::put));
      values.removeAll(Labels.NAME);
      Map<String, Double> distinct = new TreeMap<>();
      values.asMap().forEach((label, all) -> distinct.put(label, (double) all.size()));
      found.put(
          metric,
          SourceStatistics.ofMetric(
              SourceStatistics.Origin.FETCHED,
              series.get(metric).size(),
              Math.rint(Quantiles.median().compute(intervals.get(metric))),
              distinct));
    }
    return found;
  }
}
