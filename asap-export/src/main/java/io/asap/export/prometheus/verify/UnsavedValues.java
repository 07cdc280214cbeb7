package io.asap.export.prometheus.verify;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.asap.export.prometheus.query.PanelTemplate;
import io.asap.export.prometheus.query.Promql;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Gives {@code job="$job"} a value that the server has, if the dashboard has saved none. A viewer
 * sees one job at a time, and neither a rewrite nor its error need be the same for all at once.
 */
public final class UnsavedValues {
  private UnsavedValues() {}

  public static RuleManifest.Reader choose(
      RuleManifest.Reader reader, PacedServer server, long time) {
    if (!reader.texts().original().contains(PanelTemplate.unsavedValue(""))) {
      return reader;
    }
    Map<String, String> chosen = new HashMap<>();
    for (SeriesSelector selector : Promql.selectors(Promql.algebra(reader.texts().original()))) {
      Set<LabelMatcher> marked =
          Sets.filter(
              selector.matchers(), it -> it.text().equals(PanelTemplate.unsavedValue(it.name())));
      if (marked.stream().anyMatch(it -> !chosen.containsKey(it.name()))) {
        String query =
            "group by (%s) (%s)"
                .formatted(
                    marked.stream().map(it -> written(it.name())).collect(joining(", ")),
                    new SeriesSelector(
                        selector.metric(), Sets.difference(selector.matchers(), marked)));
        server.firstLabels(query, time).forEach(chosen::putIfAbsent);
      }
    }
    return reader.map(
        text -> {
          String filled = text;
          for (Map.Entry<String, String> value : chosen.entrySet()) {
            filled =
                filled.replace(
                    Promql.quote(PanelTemplate.unsavedValue(value.getKey())),
                    Promql.quote(value.getValue()));
          }
          return filled;
        });
  }

  private static String written(String label) {
    return label.matches("[a-zA-Z_]\\w*") ? label : Promql.quote(label);
  }
}
