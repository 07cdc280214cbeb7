package io.asap.server.observe;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.asap.accuracy.ErrorMetric;
import io.asap.cost.SourceStatistics;
import io.asap.promql.PromqlOptions;
import io.asap.time.Durations;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Writes queries and statistics as a workload file. Users' text is quoted as in JSON. */
public final class WorkloadText {
  private WorkloadText() {}

  public static String of(
      List<LearnedQuery> queries, Map<String, SourceStatistics> statistics, PromqlOptions options) {
    StringBuilder text = new StringBuilder();
    text.append(
        "deployment: {lookback: %s, evaluation_interval: %s}\n"
            .formatted(
                Durations.format(options.lookbackMillis()),
                Durations.format(options.subqueryStepMillis())));
    text.append(statistics.isEmpty() ? "" : "statistics:\n");
    statistics.forEach(
        (metric, known) ->
            text.append(
                "  %s: {series: %d, scrape_interval: %s, distinct: %s}\n"
                    .formatted(
                        quote(metric),
                        Math.round(known.series()),
                        Durations.format(Math.round(1000 * known.series() / known.rowsPerSecond())),
                        known.distinct().entrySet().stream()
                            .map(
                                label ->
                                    quote(label.getKey()) + ": " + Math.round(label.getValue()))
                            .collect(joining(", ", "{", "}")))));
    text.append(queries.isEmpty() ? "queries: []\n" : "queries:\n");
    for (LearnedQuery query : queries) {
      text.append("  - name: ").append(query.name());
      text.append("\n    promql: ").append(quote(query.text()));
      if (!query.parameters().isEmpty()) {
        text.append("\n    parameters: ")
            .append(
                query.parameters().stream()
                    .map(WorkloadText::quote)
                    .collect(joining(", ", "[", "]")));
      }
      text.append("\n    every: ").append(Durations.format(query.everyMillis()));
      if (query.historyMillis() > 0) {
        text.append("\n    history: ").append(Durations.format(query.historyMillis()));
      }
      text.append("\n    any_time: true\n");
      if (query.metric() != ErrorMetric.EXACT) {
        text.append(
            "    accuracy: {%s: %s, confidence: %s%s}\n"
                .formatted(
                    query.metric(),
                    query.error(),
                    1 - query.failureProbability(),
                    query.exactMembership() ? ", membership: exact" : ""));
      }
    }
    return text.toString();
  }

  /** YAML takes some characters only as escapes, which JSON would write as they are. */
  private static String quote(String text) {
    return Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]")
        .matcher(TextNode.valueOf(text).toString())
        .replaceAll(odd -> "\\\\u%04x".formatted((int) odd.group().charAt(0)));
  }
}
