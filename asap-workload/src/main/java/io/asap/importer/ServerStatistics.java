package io.asap.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import io.asap.cost.SourceStatistics;
import io.asap.input.ServerAccess;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Measures metrics on a running Prometheus, with a few light requests for each. */
public final class ServerStatistics {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Beyond this many series, the server counts label values instead of listing the series. */
  private static final int MAX_LISTED = 5000;

  /** How many series are tried for one that has two samples; the index also lists ended ones. */
  private static final int MAX_TRIED = 5;

  private static final int LOOKBACK_SECONDS = 300;

  private final PrometheusApi api;

  public ServerStatistics(ServerAccess server) {
    this(server, TIMEOUT);
  }

  public ServerStatistics(ServerAccess server, Duration timeout) {
    this.api = new PrometheusApi(server, timeout);
  }

  /**
   * Returns the statistics of those metrics of which the server has current series.
   *
   * @throws InputException if the server does not answer as Prometheus does
   */
  public Map<String, SourceStatistics> of(List<String> metrics, Consumer<String> warnings) {
    Map<String, SourceStatistics> found = new LinkedHashMap<>();
    List<String> missing = new ArrayList<>();
    for (String metric : metrics) {
      if (!metric.equals(MetricTable.ALL.name())) {
        of(metric).ifPresentOrElse(known -> found.put(metric, known), () -> missing.add(metric));
      }
    }
    if (!missing.isEmpty()) {
      warnings.accept(
          "the server has no current series of %s (such metrics: %d)"
              .formatted(missing.get(0), missing.size()));
    }
    return found;
  }

  public Optional<SourceStatistics> of(String metric) {
    String selector = selector(Map.of(Labels.NAME, metric));
    JsonNode count = api.query("count(" + selector + ")").path(0).path("value");
    double series = count.path(1).asDouble();
    if (!(series >= 1) || Double.isInfinite(series)) {
      return Optional.empty();
    }
    // The server's clock, not ours, says which series are current.
    long now = count.path(0).asLong();
    List<Map<String, String>> listed = list(selector, now);
    SetMultimap<String, String> values = TreeMultimap.create();
    listed.forEach(labels -> labels.forEach(values::put));
    Map<String, Double> distinct = new LinkedHashMap<>();
    for (String label : values.keySet()) {
      double known =
          listed.size() < MAX_LISTED ? values.get(label).size() : countValues(selector, label);
      distinct.put(label, Math.min(series, known));
    }
    return Optional.of(
        SourceStatistics.ofMetric(
            SourceStatistics.Origin.FETCHED, series, scrapeMillis(listed), distinct));
  }

  private List<Map<String, String>> list(String selector, long now) {
    Map<String, String> parameters =
        Map.of(
            "match[]", selector,
            "start", String.valueOf(now - LOOKBACK_SECONDS),
            "end", String.valueOf(now + 1),
            "limit", String.valueOf(MAX_LISTED));
    List<Map<String, String>> series = new ArrayList<>();
    for (JsonNode listed : api.get("series", parameters)) {
      Map<String, String> labels = new TreeMap<>();
      listed.properties().forEach(label -> labels.put(label.getKey(), label.getValue().asText()));
      series.add(labels);
    }
    return series;
  }

  private double countValues(String selector, String label) {
    return api.query("count(count by (%s) (%s))".formatted(name(label), selector))
        .path(0)
        .path("value")
        .path(1)
        .asDouble(1);
  }

  /** Returns the median time between the recent samples of one series. */
  private double scrapeMillis(List<Map<String, String>> series) {
    for (int i = 0; i < series.size(); i += series.size() / MAX_TRIED + 1) {
      JsonNode samples = api.query(selector(series.get(i)) + "[15m]").path(0).path("values");
      double[] gaps =
          IntStream.range(1, samples.size())
              .mapToDouble(
                  n -> samples.path(n).path(0).asDouble() - samples.path(n - 1).path(0).asDouble())
              .sorted()
              .toArray();
      if (gaps.length > 0) {
        return (double) Math.max(1, Math.round(1000 * gaps[gaps.length / 2]));
      }
    }
    return (double) SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS;
  }

  private static String selector(Map<String, String> labels) {
    Set<LabelMatcher> matchers = new LinkedHashSet<>();
    labels.forEach((name, value) -> matchers.add(new LabelMatcher(name, "=", value)));
    return new SeriesSelector(MetricTable.ALL.name(), matchers).toString();
  }

  /** Prometheus 2 knows no quoted names, so only those that need quotes get them. */
  private static String name(String label) {
    return label.matches("[a-zA-Z_]\\w*") ? label : TextNode.valueOf(label).toString();
  }
}
