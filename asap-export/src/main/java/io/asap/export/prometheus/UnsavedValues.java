package io.asap.export.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;

/**
 * Gives {@code job="$job"} a value that the server has, if the dashboard has saved none. A viewer
 * sees one job at a time, and neither a rewrite nor its error need be the same for all at once.
 */
final class UnsavedValues {
  private UnsavedValues() {}

  /** Returns what stands for a label's value until a server is asked. */
  static String mark(String label) {
    return "asapany" + HexFormat.of().formatHex(label.getBytes(UTF_8));
  }

  static RuleManifest.Reader choose(RuleManifest.Reader reader, PacedServer server, long time) {
    if (!reader.texts().original().contains(mark(""))) {
      return reader;
    }
    Map<String, String> chosen = new HashMap<>();
    for (SeriesSelector selector : Promql.selectors(Promql.algebra(reader.texts().original()))) {
      Set<LabelMatcher> marked =
          Sets.filter(selector.matchers(), it -> it.text().equals(mark(it.name())));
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
                filled.replace(Promql.quote(mark(value.getKey())), Promql.quote(value.getValue()));
          }
          return filled;
        });
  }

  private static String written(String label) {
    return label.matches("[a-zA-Z_]\\w*") ? label : Promql.quote(label);
  }
}
