package io.asap.export.prometheus;

import com.google.common.collect.Maps;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.Promql;
import io.asap.workload.Query;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Weights panels by how often a query log saw them asked, with any values of their variables. */
final class LoggedViews {
  private LoggedViews() {}

  /** Returns the queries, in their order. A panel that the log lacks is drawn once a day. */
  static List<EditableQuery> weigh(List<EditableQuery> queries, List<Query> logged) {
    if (logged.isEmpty()) {
      return queries;
    }
    Map<String, Pattern> panels = new HashMap<>();
    queries.stream()
        .filter(query -> !query.isRule())
        .forEach(panel -> panels.put(panel.name(), panel.template().bindings(panel.printed())));
    Map<String, Double> perSecond = new HashMap<>();
    for (Query entry : logged) {
      String printed = Promql.PRINTER.print(Promql.algebra(entry.text())).orElse("");
      Set<String> askers =
          Set.copyOf(Maps.filterValues(panels, it -> it.matcher(printed).matches()).keySet());
      askers.forEach(
          name -> perSecond.merge(name, entry.schedule().perSecond() / askers.size(), Double::sum));
    }
    return queries.stream()
        .map(
            query ->
                query.isRule()
                    ? query
                    : query.withPerSecond(
                        perSecond.getOrDefault(
                            query.name(),
                            PrometheusCosts.steps(query.schedule())
                                / Duration.ofDays(1).toSeconds())))
        .toList();
  }
}
