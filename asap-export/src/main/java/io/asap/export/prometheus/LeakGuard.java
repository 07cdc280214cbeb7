package io.asap.export.prometheus;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Multimap;
import io.asap.export.prometheus.query.Promql;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Keeps new series out of the results of selectors that name no metric, such as {@code {job="a"}}.
 */
final class LeakGuard {
  private record Open(String query, List<LabelMatcher> matchers) {}

  private final List<Open> open = new ArrayList<>();
  private final Set<String> blockers = new TreeSet<>();

  LeakGuard(List<Query> queries, Multimap<String, List<LabelMatcher>> unplanned) {
    unplanned.forEach((query, matchers) -> open.add(new Open(query, matchers)));
    for (Query query : queries) {
      Set<LabelMatcher> varying =
          query.varying().stream()
              .flatMap(it -> LabelMatcher.of(it).stream())
              .collect(toImmutableSet());
      for (SeriesSelector selector : Promql.selectors(query.rel())) {
        if (!selector.isNamed()) {
          // A viewer can make a pattern match anything, but means it when choosing a metric.
          open.add(
              new Open(
                  query.name(),
                  selector.matchers().stream()
                      .filter(
                          it ->
                              !varying.contains(it)
                                  || it.operator().equals("=")
                                  || it.name().equals(Labels.NAME))
                      .toList()));
        }
      }
    }
  }

  /** Returns whether no selector can match a rule's series. */
  boolean allows(RecordingRule rule) {
    if (open.isEmpty()) {
      return true;
    }
    Predicate<String> mayHave = Promql.FRONTEND.possibleLabels(rule.expression());
    Labels bare = Labels.of(Labels.NAME, rule.name());
    List<String> matching =
        open.stream()
            .filter(
                selector ->
                    selector.matchers.stream()
                        .allMatch(it -> mayHave.test(it.name()) || it.compile().test(bare)))
            .map(Open::query)
            .toList();
    blockers.addAll(matching);
    return matching.isEmpty();
  }

  /** Returns the queries for whose sake some rule was not offered. */
  List<String> blockers() {
    return List.copyOf(blockers);
  }
}
